// The conversation is only in memory.

import { setTimeout as sleep } from "node:timers/promises";
import OpenAI from "openai";

const parameters = { type: "object", properties: { number: { type: "integer" } }, required: ["number"] };
const tools: OpenAI.ChatCompletionTool[] = [{ type: "function", function: { name: "read_invoice", parameters } }];
const client = new OpenAI();

async function read({ number }: { number: number }) {
  console.log(`reading invoice ${number}`);
  await sleep(300);
  return String(number);
}

async function runTool(call: OpenAI.ChatCompletionMessageToolCall) {
  return call.type === "function" ? read(JSON.parse(call.function.arguments)) : "unknown tool";
}

async function main(task: string) {
  const messages: OpenAI.ChatCompletionMessageParam[] = [{ role: "user", content: task }];
  while (true) {
    const reply = (await client.chat.completions.create({ model: "gpt-5", messages, tools })).choices[0].message;
    if (!reply.tool_calls?.length) {
      return reply.content;
    }
    messages.push(reply);
    for (const call of reply.tool_calls) {
      messages.push({ role: "tool", tool_call_id: call.id, content: await runTool(call) });
    }
  }
}

console.log("done:", await main("Add up the invoices."));
