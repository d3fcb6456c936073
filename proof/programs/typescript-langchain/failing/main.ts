// The agent has no checkpointer.

import { setTimeout as sleep } from "node:timers/promises";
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
  const agent = createAgent({ model: "openai:gpt-5", tools: [readInvoice] });
  const result = await agent.invoke({ messages: [{ role: "user", content: task }] });
  console.log("done:", result.messages.at(-1)?.text);
}

await main("Add up the invoices.");
