// The history is saved at each tool output, and is the input of the next start.

import { existsSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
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
  const state = "march-invoices.json";
  const input = existsSync(state) ? JSON.parse(readFileSync(state, "utf8")) : task;
  const result = await run(agent, input, { maxTurns: 20, stream: true });
  for await (const event of result) {
    if (event.type === "run_item_stream_event" && event.name === "tool_output") {
      writeFileSync(`${state}.tmp`, JSON.stringify(result.history));
      renameSync(`${state}.tmp`, state);
    }
  }
  await result.completed;
  rmSync(state, { force: true });
  console.log("done:", result.finalOutput);
}

await main("Add up the invoices.");
