title: an OpenAI Agents run
language: typescript
framework: openai-agents
tested: "@openai/agents 0.20.0"
code: |
  const state = "march-invoices.json";
  const input = existsSync(state) ? JSON.parse(readFileSync(state, "utf8")) : task;
  const result = await run(agent, input, { maxTurns: 20, stream: true });
  for await (const event of result) {
    if (event.type === "run_item_stream_event" && event.name === "tool_output") {
      writeFileSync(`${state}.tmp`, JSON.stringify(result.history));
      renameSync(`${state}.tmp`, state);
    }
  }
  await result.completed;
  rmSync(state, { force: true });
note: >-
  At a `tool_output` event, the history holds the results of all that round's calls.
