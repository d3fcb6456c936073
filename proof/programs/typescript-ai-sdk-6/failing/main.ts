// The messages are loaded again at the start, but saved only when the whole run has ended.

import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { openai } from "@ai-sdk/openai";
import { generateText, stepCountIs, tool } from "ai";
import { z } from "zod";

async function read({ number }: { number: number }) {
  console.log(`reading invoice ${number}`);
  await sleep(300);
  return String(number);
}

const readInvoice = tool({ inputSchema: z.object({ number: z.number() }), execute: read });

async function main(task: string) {
  const state = "march-invoices.json";
  const messages = existsSync(state) ? JSON.parse(readFileSync(state, "utf8")) : [{ role: "user", content: task }];
  const result = await generateText({
    model: openai("gpt-5"),
    messages,
    tools: { readInvoice },
    stopWhen: stepCountIs(20),
    onFinish({ response }) {
      writeFileSync(state, JSON.stringify([...messages, ...response.messages]));
    },
  });
  console.log("done:", result.text);
}

await main("Add up the invoices.");
