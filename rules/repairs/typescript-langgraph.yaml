title: a LangGraph graph
language: typescript
framework: langgraph
tested: "@langchain/langgraph 1.7.5"
code: |
  import { SqliteSaver } from "@langchain/langgraph-checkpoint-sqlite";

  const graph = builder.compile({ checkpointer: SqliteSaver.fromConnString("checkpoints.db") });
  const config = { configurable: { thread_id: "march-invoices" }, durability: "sync" as const };
  const { tasks } = await graph.getState(config);
  const result = await graph.invoke(tasks.length ? null : { messages: [{ role: "user", content: task }] }, config);
note: >-
  An input of `null` continues the thread's unfinished tasks; any other input starts a new turn.
