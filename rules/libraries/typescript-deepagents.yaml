name: deepagents
title: Deep Agents
language: typescript
modules: [deepagents, "@langchain/langgraph", "@langchain/langgraph-*"]
checked: deepagents 1.16.2

runs:
  # Its planning and file tools need no option.
  - call: [createDeepAgent]
    start: [invoke, stream, streamEvents]
    limit: [recursionLimit]
    store:
      options: [checkpointer]
      volatile: [MemorySaver, InMemorySaver]
      off-if: [{option: checkpointer, equals: false, own: true}]
      at-end-if: [{option: durability, equals: exit}]
      id: [thread_id]
    host: {manifest: langgraph.json}
    advice:
      default: >-
        Give {name} a durable `checkpointer`, such as `SqliteSaver.fromConnString("checkpoints.db")` or `PostgresSaver`,
        and a stable `configurable.thread_id`. After a crash, call `invoke(null, config)` on the same thread.
      saved-only-at-end: 'Start {name} with `durability: "sync"`, in place of `"exit"`.'
