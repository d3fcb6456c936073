name: langgraph
title: LangGraph
language: python
modules: [langgraph, langgraph_supervisor, langgraph_swarm]
checked: langgraph 1.2.22, langgraph-checkpoint 4.4.2, langgraph-api 0.16.7

steps:
  - call: ["{CompiledStateGraph,CompiledGraph,Pregel,RemoteGraph}.**.{invoke,ainvoke,stream,astream,*stream_events}"]
  - call: ["{ToolNode,ToolExecutor}.{invoke,ainvoke,batch,abatch}"]
    tool: true

runs:
  - call: ["{StateGraph,MessageGraph,Graph}.**.compile"]
    start: ["compile.**.{invoke,ainvoke,stream,astream,stream_events,astream_events,batch,abatch}"]
    positions: {checkpointer: 0}
    nodes: [add_node, add_sequence]
    step-nodes: [ToolNode]
    edges: [add_conditional_edges]
    links: [add_edge]
    limit: [recursion_limit]
    store: &store
      options: [checkpointer]
      volatile: [InMemorySaver, MemorySaver]
      off-if: [{option: checkpointer, equals: false, own: true}]
      at-end-if:
        - {option: durability, equals: exit}
        - {option: checkpoint_during, equals: false}
      # Fresh input starts a graph from its first node, whatever the thread holds.
      resume:
        - {call: &starts ["{invoke,ainvoke,stream,astream,stream_events,astream_events}"], input: none}
        - {call: *starts, input: Command}
      id: [thread_id]
    host: &host
      manifest: langgraph.json
    advice: &advice
      default: >-
        Give {name} `checkpointer=SqliteSaver(sqlite3.connect(path, check_same_thread=False))` or a `PostgresSaver`
        (their async forms for `ainvoke`), and run it with a stable `thread_id`. After a crash, continue with
        `invoke(None, config)`.
      volatile-store: >-
        Replace the in-memory saver of {name} with `SqliteSaver(sqlite3.connect(path, check_same_thread=False))` or a
        `PostgresSaver` (their async forms for `ainvoke`). After a crash, continue with `invoke(None, config)` under the
        same `thread_id`.
      saved-only-at-end: >-
        Give {name} a durable `checkpointer=` and run it with `durability="sync"`, so that each node is saved. After a
        crash, continue with `invoke(None, config)` under the same `thread_id`.
      no-resume: >-
        Fresh input starts {name} over. When `get_state(config).next` is not empty, call `invoke(None, config)` under
        the same `thread_id` instead.

  - call: ["{create_supervisor,create_swarm}.compile"]
    start: ["compile.**.{invoke,ainvoke,stream,astream,stream_events,astream_events}"]
    positions: {checkpointer: 0}
    limit: [recursion_limit]
    store: *store
    host: *host
    advice: *advice

  # A prebuilt agent gets the thread's messages back with any input, so a stable id is enough.
  - call: [create_react_agent]
    start: ["create_react_agent.**.{invoke,ainvoke,stream,astream,stream_events,astream_events,batch,abatch}"]
    positions: {tools: 1}
    unless: [{option: tools, equals: empty}]
    limit: [recursion_limit]
    store: {<<: *store, resume: []}
    host: *host
    advice: *advice

engine:
  workflow: {decorators: [entrypoint], calls: [add_node]}
  store: {options: [checkpointer], volatile: [InMemorySaver, MemorySaver]}
  manifest: langgraph.json
  unit: {decorators: [func.task]}
  advice: >-
    Move each step into a `@task` function, and give the `@entrypoint` or graph a durable `checkpointer=`, unless a
    server hosts it. After a crash, continue with `invoke(None, config)` under the same `thread_id`.

waits: [types.interrupt]
