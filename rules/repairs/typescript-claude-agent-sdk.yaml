title: a Claude Agent SDK query
language: typescript
framework: claude-agent-sdk
tested: "@anthropic-ai/claude-agent-sdk 0.3.358"
code: |
  const state = "march-invoices.session";
  const resume = existsSync(state) ? readFileSync(state, "utf8") : undefined;
  const options = { resume, tools: [], mcpServers, allowedTools: ["mcp__books"] };
  for await (const message of query({ prompt: resume ? "Continue." : task, options })) {
    if (message.type === "system" && message.subtype === "init") {
      writeFileSync(`${state}.tmp`, message.session_id);
      renameSync(`${state}.tmp`, state);
    }
    if (message.type === "result" && message.subtype === "success") console.log("done:", message.result);
  }
  rmSync(state);
note: >-
  The transcript is under `~/.claude`, so that folder must outlast the crash too. A tool call that the crash cut short
  may not be made again.
