title: a Claude Agent SDK query
language: python
framework: claude-agent-sdk
tested: claude-agent-sdk 0.2.184
code: |
  state = Path("march-invoices.session")
  session_id = state.read_text() if state.exists() else None
  options = ClaudeAgentOptions(resume=session_id, tools=[], mcp_servers=servers, allowed_tools=["mcp__books"])
  async for message in query(prompt="Continue." if session_id else task, options=options):
      if isinstance(message, SystemMessage) and message.subtype == "init":
          state.with_suffix(".tmp").write_text(message.data["session_id"])
          state.with_suffix(".tmp").replace(state)
      if isinstance(message, ResultMessage):
          print("done:", message.result)
  state.unlink()
note: >-
  The transcript is under `~/.claude`, so that folder must outlast the crash too. A tool call that the crash cut short
  may not be made again.
