// The session's id is saved from the first message, and passed back as `resume`.

import { existsSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { createSdkMcpServer, query, tool } from "@anthropic-ai/claude-agent-sdk";
import { z } from "zod";

async function read({ number }: { number: number }) {
  console.log(`reading invoice ${number}`);
  await sleep(300);
  return String(number);
}

const readInvoice = tool("read_invoice", "Return the amount of an invoice.", { number: z.number() }, async (input) => ({
  content: [{ type: "text", text: await read(input) }],
}));

async function main(task: string) {
  const mcpServers = { books: createSdkMcpServer({ name: "books", tools: [readInvoice] }) };
  const state = "march-invoices.session";
  const resume = existsSync(state) ? readFileSync(state, "utf8") : undefined;
  const options = { resume, tools: [], mcpServers, allowedTools: ["mcp__books"] };
  for await (const message of query({ prompt: resume ? "Continue." : task, options })) {
    if (message.type === "system" && message.subtype === "init") {
      writeFileSync(`${state}.tmp`, message.session_id);
      renameSync(`${state}.tmp`, state);
    }
    if (message.type === "result" && message.subtype === "success") console.log("done:", message.result);
  }
  rmSync(state);
}

await main("Add up the invoices.");
