name: strands
title: Strands Agents
language: typescript
modules: ["@strands-agents/sdk"]
checked: "@strands-agents/sdk 1.16.0"

runs:
  - call: [Agent]
    start: [invoke, stream]
    when: [{option: tools}, {option: sandbox}, {option: plugins, holds: [AgentSkills]}]
    store:
      options: [sessionManager]
      writes: at-end
      each-step-if: [{option: saveLatestOn, equals: message}]
      off-if: [{option: storage, holds: [InMemoryStorage]}]
      id: [sessionId]
    history: [messages]
    advice:
      default: >-
        Give {name} a `SessionManager` with file or S3 `storage`, a stable `sessionId` and `saveLatestOn: "message"`.
        By default it saves only when an invocation ends.

tools: [tool]
