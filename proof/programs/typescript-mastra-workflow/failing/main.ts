// The workflow has no storage.

import { openai } from "@ai-sdk/openai";
import { createStep, createWorkflow } from "@mastra/core/workflows";
import { generateText } from "ai";
import { z } from "zod";

const Progress = z.object({ checked: z.number(), note: z.string() });
const checkInvoice = createStep({
  id: "check-invoice",
  inputSchema: Progress,
  outputSchema: Progress,
  async execute({ inputData: { checked } }) {
    const { text } = await generateText({ model: openai("gpt-5"), prompt: `Check invoice ${checked + 1}.` });
    return { checked: checked + 1, note: text };
  },
});
const workflow = createWorkflow({ id: "invoices", inputSchema: Progress, outputSchema: Progress })
  .dountil(checkInvoice, async ({ inputData }) => inputData.checked === 9)
  .commit();

async function main() {
  const inputData = { checked: 0, note: "" };
  const run = await workflow.createRun();
  const result = await run.start({ inputData });
  if (result.status === "success") console.log("done:", result.result.note);
}

await main();
