// The SDK writes a transcript, but nothing continues from it.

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
  const options = { tools: [], mcpServers, allowedTools: ["mcp__books"] };
  for await (const message of query({ prompt: task, options })) {
    if (message.type === "result" && message.subtype === "success") console.log("done:", message.result);
  }
}

await main("Add up the invoices.");
