title: an ADK model agent
language: typescript
framework: google-adk
tested: "@google/adk 2.0.0"
code: |
  const ids = { appName: "invoices", userId: "accounts", sessionId: "march-invoices" };
  const sessionService = new DatabaseSessionService("sqlite://sessions.db");
  const session = await sessionService.getOrCreateSession(ids);
  const runner = new Runner({ appName: ids.appName, agent, sessionService });
  const last = session.events.at(-1);
  const cutShort = (last ? getFunctionCalls(last) : []).map(({ id, name }) => ({
    functionResponse: { id, name, response: { error: "Interrupted. Call it again if it is still needed." } },
  }));
  const newMessage = { role: "user", parts: cutShort.length ? cutShort : [{ text: last ? "Continue." : task }] };
  for await (const event of runner.runAsync({ ...ids, newMessage })) {
    if (isFinalResponse(event)) console.log("done:", event.content?.parts?.[0].text ?? event.errorMessage);
  }
note: >-
  ADK stores a tool call before it runs, and a provider refuses a call with no result, so the restart supplies one. A
  SQLite URL needs the package `@mikro-orm/sqlite`, version 6.
