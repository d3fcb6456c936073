// The session is in a SQLite file, and a tool call that the crash cut short is given a result.

import { setTimeout as sleep } from "node:timers/promises";
import { DatabaseSessionService, FunctionTool, getFunctionCalls, isFinalResponse, LlmAgent, Runner } from "@google/adk";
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
  const sessionService = new DatabaseSessionService("sqlite://sessions.db");
  const session = await sessionService.getOrCreateSession(ids);
  const runner = new Runner({ appName: ids.appName, agent, sessionService });
  const last = session.events.at(-1);
  const cutShort = (last ? getFunctionCalls(last) : []).map(({ id, name }) => ({
    functionResponse: { id, name, response: { error: "Interrupted. Call it again if it is still needed." } },
  }));
  const newMessage = { role: "user", parts: cutShort.length ? cutShort : [{ text: last ? "Continue." : task }] };
  for await (const event of runner.runAsync({ ...ids, newMessage })) {
    if (isFinalResponse(event)) console.log("done:", event.content?.parts?.[0].text ?? event.errorMessage);
  }
}

await main("Add up the invoices.");
process.exit(); // the database's connections would keep it alive
