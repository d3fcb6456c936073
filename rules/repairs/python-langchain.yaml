title: a LangChain agent
language: python
framework: langchain
tested: langchain 1.5.0
code: |
  from langgraph.checkpoint.sqlite import SqliteSaver

  checkpointer = SqliteSaver(sqlite3.connect("checkpoints.db", check_same_thread=False))
  agent = create_agent("openai:gpt-5", tools=[read_invoice], checkpointer=checkpointer)
  config = {"configurable": {"thread_id": "march-invoices"}}
  if agent.get_state(config).tasks:
      result = agent.invoke(None, config, durability="sync")
  else:
      result = agent.invoke({"messages": [("user", task)]}, config, durability="sync")
note: >-
  Test `tasks`, not `next`, which is empty if the crash came between a node's end and its checkpoint. `SqliteSaver` is
  in the package `langgraph-checkpoint-sqlite`.
