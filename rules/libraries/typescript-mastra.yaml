name: mastra
title: Mastra
language: typescript
modules: ["@mastra/*"]
checked: "@mastra/core 1.85.0"

steps:
  - call: ["{getAgent,getAgentById}.{generate*,stream*,network}"]
  - call: ["{getWorkflow,getWorkflowById}.**.{start,stream}"]

runs:
  - call: [Agent]
    start: [generate, stream, generateLegacy, streamLegacy, generateVNext, streamVNext, network]
    when:
      - {option: tools}
      - {option: toolsets}
      - {option: agents, own: true}
      - {option: workflows, own: true}
      - {option: workspace}
      - {option: browser, own: true}
      - {option: skills, own: true}
      - {option: knowledge, own: true}
    unless: [{option: maxSteps, equals: 1}, {option: stopWhen, at-most: 1}]
    limit: [maxSteps, stopWhen]
    default-limit: 5
    store:
      options: [storage]
      volatile: [InMemoryStore, MockStore]
      writes: at-end
      each-step-if:
        - {option: savePerStep}
        # A durable agent writes no crash checkpoint unless one of these two asks for it.
        - {option: durableAgents, equals: auto, call: [createDurableAgent], anywhere: true}
        - {option: shouldPersistSnapshot}
        - {call: [createEventedAgent, createInngestAgent], anywhere: true}
      # `savePerStep` writes to the agent's memory, and not to the storage of `Mastra`.
      off-if: [{option: savePerStep, without: [memory], never: ["create{Durable,Evented,Inngest}Agent"]}]
      id: [thread, threadId]
    host: {calls: [Mastra, createDurableAgent], lookups: [getAgent, getAgentById]}
    step-hooks: [onStepFinish, prepareStep]
    end-hooks: [onFinish]
    history: [0]
    advice:
      default: >-
        Give {name} a `Memory` with durable `storage`, such as `LibSQLStore` on a file or `PostgresStore`, and call it
        with `savePerStep: true` and a stable `memory.thread`.
      saved-only-at-end: >-
        Give {name} a `Memory`, and call it with `savePerStep: true` and a stable `memory.thread`. Under
        `createDurableAgent`, set `recovery.durableAgents` to `"auto"` on `Mastra` instead.

  # `@mastra/inngest` has a `createWorkflow` too, whose steps Inngest records.
  - call: ["@mastra/core*.createWorkflow"]
    start: [start, startAsync, stream, restart, resume]
    nodes: [then, map, parallel, branch, foreach, dountil, dowhile]
    edges: [foreach, dountil, dowhile]
    store:
      options: [storage]
      default: volatile
      volatile: [InMemoryStore, MockStore]
      resume:
        - {call: [restart]}
        - {call: [restartAllActiveWorkflowRuns], anywhere: true}
      id: [runId]
    host: {calls: [Mastra], resumes: true, lookups: [getWorkflow, getWorkflowById]}
    advice:
      default: >-
        Register {name} on a `Mastra` with durable `storage`, such as `LibSQLStore` on a file or `PostgresStore`.
        Mastra's server restarts active runs; elsewhere, call `run.restart()` under the same `runId`.

wraps: [createStep, createDurableAgent, createEventedAgent, createInngestAgent]
tools: [createTool]
