// The agent's memory is on a file, and is written after each step.

import { setTimeout as sleep } from "node:timers/promises";
import { openai } from "@ai-sdk/openai";
import { Agent } from "@mastra/core/agent";
import { createTool } from "@mastra/core/tools";
import { LibSQLStore } from "@mastra/libsql";
import { Memory } from "@mastra/memory";
import { z } from "zod";

async function read({ number }: { number: number }) {
  console.log(`reading invoice ${number}`);
  await sleep(300);
  return String(number);
}

const readInvoice = createTool({
  id: "read_invoice",
  description: "Return the amount of an invoice.",
  inputSchema: z.object({ number: z.number() }),
  execute: read,
});
const bookkeeper = { id: "bookkeeper", name: "Bookkeeper", instructions: "Keep the books.", model: openai("gpt-5") };

async function main(task: string) {
  const memory = new Memory({ storage: new LibSQLStore({ id: "memory", url: "file:memory.db" }) });
  const agent = new Agent({ ...bookkeeper, tools: { readInvoice }, memory });
  const result = await agent.generate(task, {
    memory: { thread: "march-invoices", resource: "accounts" },
    savePerStep: true,
    maxSteps: 20,
  });
  console.log("done:", result.text);
}

await main("Add up the invoices.");
