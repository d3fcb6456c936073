// The workflow is registered on a Mastra with storage on a file, and an unfinished run is restarted.

import { setTimeout as sleep } from "node:timers/promises";
import { openai } from "@ai-sdk/openai";
import { Mastra } from "@mastra/core";
import { createStep, createWorkflow } from "@mastra/core/workflows";
import { LibSQLStore } from "@mastra/libsql";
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
  new Mastra({ workflows: { workflow }, storage: new LibSQLStore({ id: "runs", url: "file:runs.db" }) });
  const earlier = await workflow.getWorkflowRunById("march-invoices");
  const run = await workflow.createRun({ runId: "march-invoices" });
  let result = earlier?.status === "running" ? undefined : await run.start({ inputData });
  while (!result) {
    result = await run.restart().catch((error) => {
      if (error.id !== "WORKFLOW_RESTART_RUN_OWNED") throw error;
      return sleep(5000, undefined);
    });
  }
  if (result.status === "success") console.log("done:", result.result.note);
}

await main();
