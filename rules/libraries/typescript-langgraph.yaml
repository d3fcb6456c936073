name: langgraph
title: LangGraph
language: typescript
modules: ["@langchain/langgraph", "@langchain/langgraph-*"]
checked: "@langchain/langgraph 1.7.5"

steps:
  - call: ["runs.{wait,stream}", "RemoteGraph.{invoke,stream}"]
  - call: ["{CompiledStateGraph,CompiledGraph,Pregel}.{invoke,stream,streamEvents}"]
  - call: [ToolNode.invoke, ToolExecutor.invoke]
    tool: true

runs:
  - call: ["{StateGraph,MessageGraph,Graph}.**.compile"]
    start: &start [invoke, stream, streamEvents, batch]
    nodes: [addNode, addSequence]
    step-nodes: [ToolNode]
    edges: [addConditionalEdges]
    links: [addEdge]
    limit: [recursionLimit]
    default-limit: 25
    store:
      options: [checkpointer]
      volatile: [MemorySaver, InMemorySaver]
      off-if: &off-if [{option: checkpointer, equals: false, own: true}]
      at-end-if: &at-end-if
        - {option: durability, equals: exit}
        - {option: checkpointDuring, equals: false}
      # New input starts again from the first node.
      resume:
        - {call: *start, input: none}
        - {call: *start, input: Command}
      id: [thread_id]
    host: &host {manifest: langgraph.json}
    advice:
      default: >-
        Give {name} a durable `checkpointer`, such as `SqliteSaver.fromConnString("checkpoints.db")` or `PostgresSaver`,
        and a stable `configurable.thread_id`. After a crash, call `invoke(null, config)` on the same thread.
      volatile-store: >-
        Replace the in-memory `checkpointer` of {name} with `SqliteSaver` on a file or `PostgresSaver`. After a crash,
        call `invoke(null, config)` with the same `thread_id`.
      no-resume: >-
        When `getState(config)` of {name} has `next` nodes, call `invoke(null, config)` with the same `thread_id`.
        New input starts again from the first node.
      saved-only-at-end: &write-each-step >-
        Start {name} with `durability: "sync"`, in place of `"exit"` or `checkpointDuring: false`.

  # These keep a transcript, which the next message on the thread continues.
  - call: [createReactAgent]
    start: *start
    when: [{option: tools}]
    limit: [recursionLimit]
    default-limit: 25
    store: &transcript
      options: [checkpointer, checkpointSaver]
      volatile: [MemorySaver, InMemorySaver]
      off-if: *off-if
      at-end-if: *at-end-if
      id: [thread_id]
    host: *host
    advice: &transcript-advice
      default: >-
        Give {name} a durable `checkpointer`, such as `SqliteSaver.fromConnString("checkpoints.db")` or `PostgresSaver`,
        and a stable `configurable.thread_id`. After a crash, call `invoke(null, config)` on the same thread.
      saved-only-at-end: *write-each-step

  - call: ["{createSupervisor,createSwarm}.**.compile"]
    start: *start
    limit: [recursionLimit]
    default-limit: 25
    store: *transcript
    host: *host
    advice: *transcript-advice

engine:
  workflow: {calls: [entrypoint, addNode]}
  store: {options: [checkpointer], volatile: [MemorySaver, InMemorySaver]}
  manifest: langgraph.json
  unit: {calls: [task]}
  advice: >-
    Wrap each step in `task(...)`, and give the `entrypoint` or graph a durable `checkpointer`, unless a server hosts
    it. After a crash, call `invoke(null, config)` with the same `thread_id`.

waits: [interrupt]
