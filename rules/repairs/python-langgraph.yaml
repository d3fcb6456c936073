title: a LangGraph graph
language: python
framework: langgraph
tested: langgraph 1.2.22
code: |
  from langgraph.checkpoint.sqlite import SqliteSaver

  checkpointer = SqliteSaver(sqlite3.connect("checkpoints.db", check_same_thread=False))
  graph = builder.compile(checkpointer=checkpointer)
  config = {"configurable": {"thread_id": "march-invoices"}}
  if graph.get_state(config).tasks:
      result = graph.invoke(None, config, durability="sync")
  else:
      result = graph.invoke({"messages": [("user", task)]}, config, durability="sync")
note: >-
  Test `tasks`, not `next`, which is empty if the crash came between a node's end and its checkpoint. `SqliteSaver` is
  in the package `langgraph-checkpoint-sqlite`.
