// The messages are loaded again at the start, but saved only when the whole run has ended.

import { existsSync } from "node:fs";
import { readFile, rename, writeFile } from "node:fs/promises";
import { generateText, isStepCount, tool, type ModelMessage } from "ai";
import { z } from "zod";
import { model } from "./fake_model.ts";

const CHAT = "march-invoices.json";

async function loadChat(): Promise<ModelMessage[]> {
  if (!existsSync(CHAT)) return [{ role: "user", content: "Add up invoices 1 to 8." }];
  return JSON.parse(await readFile(CHAT, "utf8"));
}

async function saveChat(messages: ModelMessage[]) {
  await writeFile(`${CHAT}.tmp`, JSON.stringify(messages));
  await rename(`${CHAT}.tmp`, CHAT);
}

const readInvoice = tool({
  description: "Return the amount of an invoice.",
  inputSchema: z.object({ number: z.number() }),
  async execute({ number }) {
    console.log(`finished invoice ${number}`);
    return number;
  },
});

async function main() {
  const messages = await loadChat();
  const result = await generateText({
    model,
    messages,
    tools: { readInvoice },
    stopWhen: isStepCount(20),
    async onEnd({ steps }) {
      await saveChat([...messages, ...steps.flatMap((step) => step.response.messages)]);
    },
  });
  console.log(result.text);
}

await main();
