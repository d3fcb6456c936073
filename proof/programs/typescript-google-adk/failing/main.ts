// The session is in memory, so a restart finds no events to continue from.

import { setTimeout as sleep } from "node:timers/promises";
import { FunctionTool, InMemorySessionService, isFinalResponse, LlmAgent, Runner } from "@google/adk";
import { z } from "zod";

async function read({ number }: { number: number }) {
  console.log(`reading invoice ${number}`);
  await sleep(300);
  return String(number);
}

const readInvoice = new FunctionTool({
  name: "read_invoice",
  description: "Return the amount of an invoice.",
  parameters: z.object({ number: z.number() }),
  execute: read,
});

async function main(task: string) {
  const agent = new LlmAgent({ name: "bookkeeper", model: "gemini-2.5-flash", tools: [readInvoice] });
  const ids = { appName: "invoices", userId: "accounts", sessionId: "march-invoices" };
  const sessionService = new InMemorySessionService();
  const session = await sessionService.getOrCreateSession(ids);
  const runner = new Runner({ appName: ids.appName, agent, sessionService });
  const newMessage = { role: "user", parts: [{ text: session.events.length ? "Continue." : task }] };
  for await (const event of runner.runAsync({ ...ids, newMessage })) {
    if (isFinalResponse(event)) console.log("done:", event.content?.parts?.[0].text ?? event.errorMessage);
  }
}

await main("Add up the invoices.");
process.exit(); // the database's connections would keep it alive
