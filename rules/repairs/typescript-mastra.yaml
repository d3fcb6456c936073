title: a Mastra agent
language: typescript
framework: mastra
tested: "@mastra/core 1.85.0"
code: |
  const memory = new Memory({ storage: new LibSQLStore({ id: "memory", url: "file:memory.db" }) });
  const agent = new Agent({ ...bookkeeper, tools: { readInvoice }, memory });
  const result = await agent.generate(task, {
    memory: { thread: "march-invoices", resource: "accounts" },
    savePerStep: true,
    maxSteps: 20,
  });
note: >-
  The same call after a crash gives the model the thread's finished steps, and then the task again.
