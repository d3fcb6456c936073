title: an AI SDK call, in version 6 or 7
language: typescript
framework: ai-sdk
tested: ai 6.0.347 and 7.1.5
code: |
  const state = "march-invoices.json";
  const messages = existsSync(state) ? JSON.parse(readFileSync(state, "utf8")) : [{ role: "user", content: task }];
  const result = await generateText({
    model: openai("gpt-5"),
    messages,
    tools: { readInvoice },
    stopWhen: isStepCount(20),
    prepareStep(step) {
      writeFileSync(`${state}.tmp`, JSON.stringify(step.messages));
      renameSync(`${state}.tmp`, state);
      return {};
    },
  });
  rmSync(state);
note: >-
  `prepareStep` gets the whole conversation in both versions. The hook after a step differs between them, in its name
  and in what it is given. In version 6, `isStepCount` is `stepCountIs`.
