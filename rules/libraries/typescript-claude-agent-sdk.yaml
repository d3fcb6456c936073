name: claude-agent-sdk
title: Claude Agent SDK
language: typescript
modules: ["@anthropic-ai/claude-agent-sdk", "@anthropic-ai/claude-code"]
checked: "@anthropic-ai/claude-agent-sdk 0.3.358, @anthropic-ai/claude-code 1.0.100"

steps:
  - call: [unstable_v2_prompt, "unstable_v2_{createSession,resumeSession}.send"]

runs:
  # The built-in tools need no option, and the transcript goes to disk unasked.
  - call: [query]
    unless:
      - {option: maxTurns, equals: 1}
      - {option: tools, equals: empty, without: [mcpServers, agents]}
    limit: [maxTurns]
    store:
      options: [sessionStore]
      default: durable
      volatile: [InMemorySessionStore]
      off-if: [{option: persistSession, equals: false}]
      resume: [{option: resume}, {option: continue}]
      pauses-if: [{option: hooks, returns: defer}]
      id: [resume, sessionId]
      id-field: session_id
      last-message: [result]
      id-known-if: [{option: sessionId}, {option: continue}]
    advice:
      default: >-
        {name} already writes its transcript. Store the `session_id` of its first message outside the process, and pass
        it as `options.resume` at the next start.
      no-checkpoint: >-
        Remove `persistSession: false` from {name}, store the `session_id` of its first message outside the process,
        and pass it as `options.resume` at the next start.
      volatile-store: >-
        Keep the session id of {name}, and any `sessionStore`, in a file or database, and pass the id as
        `options.resume` at the next start.

tools: [tool]
