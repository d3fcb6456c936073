title: an OpenAI Agents run
language: python
framework: openai-agents
tested: openai-agents 0.24.0
code: |
  session = SQLiteSession("march-invoices", "sessions.db")
  request = [] if await session.get_items() else task
  result = await Runner.run(agent, request, session=session, max_turns=20)
note: >-
  With no path, the session is in memory. An empty input continues from its history.
