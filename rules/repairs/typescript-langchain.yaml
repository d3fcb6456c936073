title: a LangChain agent
language: typescript
framework: langchain
tested: langchain 1.6.7
code: |
  import { SqliteSaver } from "@langchain/langgraph-checkpoint-sqlite";

  const checkpointer = SqliteSaver.fromConnString("checkpoints.db");
  const agent = createAgent({ model: "openai:gpt-5", tools: [readInvoice], checkpointer });
  const config = { configurable: { thread_id: "march-invoices" }, durability: "sync" as const };
  const { tasks } = await agent.graph.getState(config);
  const result = await agent.invoke(tasks.length ? null : { messages: [{ role: "user", content: task }] }, config);
note: >-
  An input of `null` continues the thread's unfinished tasks; any other input starts a new turn.
