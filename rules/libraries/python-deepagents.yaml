name: deepagents
title: Deep Agents
language: python
modules: [deepagents, langgraph.checkpoint]
checked: deepagents 0.7.32

runs:
  # It always has tools: planning, files and sub-agents are built in.
  - call: [create_deep_agent, async_create_deep_agent]
    start: ["*create_deep_agent.**.{invoke,ainvoke,stream,astream,stream_events,astream_events}"]
    limit: [recursion_limit]
    store:
      options: [checkpointer]
      volatile: [InMemorySaver, MemorySaver]
      off-if: [{option: checkpointer, equals: false, own: true}]
      at-end-if: [{option: durability, equals: exit}]
      id: [thread_id]
    host: {manifest: langgraph.json}
    advice:
      default: >-
        Give {name} `checkpointer=SqliteSaver(sqlite3.connect(path, check_same_thread=False))` or a `PostgresSaver`
        (`store=` is no checkpointer), and run it with a stable `thread_id`. After a crash, continue with
        `invoke(None, config)`.
