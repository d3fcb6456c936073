title: a Mastra workflow
language: typescript
framework: mastra
tested: "@mastra/core 1.85.0"
code: |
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
note: >-
  `restart()` throws until the dead process's lease on the run has expired, which takes up to 15 seconds.
