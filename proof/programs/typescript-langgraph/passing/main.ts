// The checkpointer is a SQLite file, and an unfinished thread is continued with an input of null.

import { setTimeout as sleep } from "node:timers/promises";
import { MessagesAnnotation, START, StateGraph } from "@langchain/langgraph";
import { SqliteSaver } from "@langchain/langgraph-checkpoint-sqlite";
import { ToolNode, toolsCondition } from "@langchain/langgraph/prebuilt";
import { ChatOpenAI } from "@langchain/openai";
import { tool } from "langchain";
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
const model = new ChatOpenAI({ model: "gpt-5" }).bindTools([readInvoice]);

async function main(task: string) {
  const builder = new StateGraph(MessagesAnnotation)
    .addNode("think", async ({ messages }) => ({ messages: [await model.invoke(messages)] }))
    .addNode("tools", new ToolNode([readInvoice]))
    .addEdge(START, "think")
    .addConditionalEdges("think", toolsCondition)
    .addEdge("tools", "think");
  const graph = builder.compile({ checkpointer: SqliteSaver.fromConnString("checkpoints.db") });
  const config = { configurable: { thread_id: "march-invoices" }, durability: "sync" as const };
  const { tasks } = await graph.getState(config);
  const result = await graph.invoke(tasks.length ? null : { messages: [{ role: "user", content: task }] }, config);
  console.log("done:", result.messages.at(-1)?.text);
}

await main("Add up the invoices.");
