// The checkpointer is a SQLite file, and an unfinished thread is continued with an input of null.

import { setTimeout as sleep } from "node:timers/promises";
import { SqliteSaver } from "@langchain/langgraph-checkpoint-sqlite";
import { createAgent, tool } from "langchain";
import { z } from "zod";

async function read({ number }: { number: number }) {
  console.log(`reading invoice ${number}`);
  await sleep(300);
  return String(number);
}

const readInvoice = tool(read, {
  name: "read_invoice",
  description: "Return the amount of an invoice.",
  schema: z.object({ number: z.number() }),
});

async function main(task: string) {
  const checkpointer = SqliteSaver.fromConnString("checkpoints.db");
  const agent = createAgent({ model: "openai:gpt-5", tools: [readInvoice], checkpointer });
  const config = { configurable: { thread_id: "march-invoices" }, durability: "sync" as const };
  const { tasks } = await agent.graph.getState(config);
  const result = await agent.invoke(tasks.length ? null : { messages: [{ role: "user", content: task }] }, config);
  console.log("done:", result.messages.at(-1)?.text);
}

await main("Add up the invoices.");
