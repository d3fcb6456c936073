// The history is only in memory.

import { setTimeout as sleep } from "node:timers/promises";
import { Agent, run, tool } from "@openai/agents";
import { z } from "zod";

async function read({ number }: { number: number }) {
  console.log(`reading invoice ${number}`);
  await sleep(300);
  return String(number);
}

const readInvoice = tool({
  name: "read_invoice",
  description: "Return the amount of an invoice.",
  parameters: z.object({ number: z.number() }),
  execute: read,
});

async function main(task: string) {
  const agent = new Agent({ name: "Bookkeeper", instructions: "Keep the books.", tools: [readInvoice] });
  const result = await run(agent, task, { maxTurns: 20 });
  console.log("done:", result.finalOutput);
}

await main("Add up the invoices.");
