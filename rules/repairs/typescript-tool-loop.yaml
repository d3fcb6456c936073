title: a hand-written tool loop
language: typescript
mentions: '(?i)tool_?(call|use)|function_?call|\btools\b'
tested: openai 7.79.0
code: |
  const state = "march-invoices.json";
  const messages = existsSync(state) ? JSON.parse(readFileSync(state, "utf8")) : [{ role: "user", content: task }];
  while (true) {
    const reply = (await client.chat.completions.create({ model: "gpt-5", messages, tools })).choices[0].message;
    if (!reply.tool_calls?.length) {
      rmSync(state, { force: true });
      return reply.content;
    }
    messages.push(reply);
    for (const call of reply.tool_calls) {
      messages.push({ role: "tool", tool_call_id: call.id, content: await runTool(call) });
    }
    // Save only now, when every tool call has its result.
    writeFileSync(`${state}.tmp`, JSON.stringify(messages));
    renameSync(`${state}.tmp`, state);
  }
note: >-
  A provider refuses a conversation that has a tool call with no result, so never save between the two.
