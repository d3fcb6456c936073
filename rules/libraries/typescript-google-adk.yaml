name: google-adk
title: Google Agent Development Kit
language: typescript
modules: ["@google/adk"]
checked: "@google/adk 2.0.0"

runs:
  - call: [Runner]
    start: &start [runAsync, runEphemeral]
    when: &several-steps
      - {option: tools}
      - {option: subAgents}
      - {option: codeExecutor}
      - {option: agent, holds: [Workflow]}
    # The provider runs these tools inside one reply.
    unless: &hosted
      - option: tools
        only: [GOOGLE_SEARCH, URL_CONTEXT, ENTERPRISE_WEB_SEARCH, GOOGLE_MAPS_GROUNDING]
        without: [subAgents, codeExecutor]
    limit: [maxLlmCalls]
    default-limit: 500
    store:
      options: [sessionService]
      volatile: [InMemorySessionService]
      off-if: [{call: [runEphemeral]}]
      # An agent continues from its session's events. A `Workflow` has none of these options, and starts over.
      resume: [{option: tools}, {option: subAgents}, {option: codeExecutor}]
      id: [sessionId]
    advice:
      default: >-
        Give {name} a `DatabaseSessionService` or `VertexAiSessionService` as its `sessionService`. After a crash, call
        `runAsync` with the same `sessionId`.
      no-resume: >-
        A `Workflow` starts over after a crash, even with `isResumable`. Have each node of {name} save its output, and
        return the saved one when there is one.

  - call: [InMemoryRunner]
    start: *start
    when: *several-steps
    unless: *hosted
    limit: [maxLlmCalls]
    default-limit: 500
    store: {default: volatile}
    advice:
      default: >-
        Replace {name} with a `Runner` whose `sessionService` is a `DatabaseSessionService` or `VertexAiSessionService`.
        After a crash, call `runAsync` with the same `sessionId`.

new-ids: [{call: [createSession], unless: [sessionId]}]
tools: [FunctionTool, LongRunningFunctionTool]
