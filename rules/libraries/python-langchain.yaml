name: langchain
title: LangChain
language: python
# `langgraph` is here for its savers, which `create_agent` takes.
modules: [langchain, langchain_*, langgraph.checkpoint]
checked: langchain 1.7.1, 1.5.0 and 0.2.17, langchain-classic 1.0.8

steps:
  # Chat models. The letters after `Chat` keep `ChatPromptTemplate` out.
  - call:
      - "Chat{A,B,C,D,E,F,G,H,I,J,K,L,M,N,O,Pe,Q,R,S,T,U,V,W,X,Y,Z}*.**.{invoke,ainvoke,stream,astream*,batch*,abatch*}"
      - "Chat{A,B,C,D,E,F,G,H,I,J,K,L,M,N,O,Pe,Q,R,S,T,U,V,W,X,Y,Z}*.{predict*,apredict*,generate,agenerate,__call__}"
      - "{*Chat,*ChatModel,BaseLanguageModel,init_chat_model}.**.{invoke,ainvoke,stream,astream*,batch*,abatch*}"
      - "{*Chat,*ChatModel,BaseLanguageModel,init_chat_model}.{predict*,apredict*,generate,agenerate,__call__}"
  # Text models.
  - call:
      - "llms.**.{invoke,ainvoke,stream,astream,batch,abatch,predict,apredict,generate,agenerate,__call__}"
      - "{*LLM,*OpenAI,VertexAI,GoogleGenerativeAI,HuggingFace*}.**.{invoke,ainvoke,stream,astream,batch,abatch}"
      - "{*LLM,*OpenAI,VertexAI,GoogleGenerativeAI}.{predict,apredict,generate,agenerate,__call__}"
  # Chains from before 1.0.
  - call:
      - "{*Chain,RetrievalQA,load_*_chain,create_*_chain}.**.{invoke,ainvoke,stream,astream,batch,abatch}"
      - "{*Chain,RetrievalQA,load_*_chain,create_*_chain}.**.{run,arun,predict*,apredict*,acall,__call__}"
  - call: ["{BaseTool,StructuredTool,Tool}.**.{invoke,ainvoke,run,arun}"]
    tool: true

runs:
  - call: [create_agent]
    start: ["create_agent.**.{invoke,ainvoke,stream,astream,stream_events,astream_events,batch,abatch}"]
    positions: {tools: 1}
    when:
      - {option: tools}
      - {option: middleware, holds: ["{ShellTool,FilesystemFileSearch,TodoList}Middleware"]}
    limit: [recursion_limit]
    store:
      options: [checkpointer]
      volatile: [InMemorySaver, MemorySaver]
      off-if: [{option: checkpointer, equals: false, own: true}]
      at-end-if:
        - {option: durability, equals: exit}
        - {option: checkpoint_during, equals: false}
      id: [thread_id]
    host: {manifest: langgraph.json}
    advice:
      default: >-
        Give {name} `checkpointer=SqliteSaver(sqlite3.connect(path, check_same_thread=False))` or a `PostgresSaver`
        (their async forms for `ainvoke`), and run it with a stable `thread_id`. After a crash, continue with
        `invoke(None, config)`.
      saved-only-at-end: >-
        Give {name} a durable `checkpointer=` and run it with `durability="sync"`, so that each step is saved. After a
        crash, continue with `invoke(None, config)` under the same `thread_id`.

  # `memory=` is written when the call ends, whatever its backend.
  - call:
      - AgentExecutor
      - AgentExecutor.from_agent_and_tools
      - initialize_agent
      - "create_{sql,csv,json,python,pandas_dataframe}_agent"
    start:
      - "{AgentExecutor,initialize_agent}.**.{invoke,ainvoke,stream,astream,astream_events,iter,run,arun,__call__}"
      - "create_{sql,csv,json,python,pandas_dataframe}_agent.{invoke,ainvoke,stream,astream,run,arun,__call__}"
    limit: [max_iterations]
    default-limit: 15
    deadline: {max_execution_time: 1}
    advice:
      default: >-
        `AgentExecutor` has no store, and its `memory=` is written only at the end. Build {name} with
        `langchain.agents.create_agent(..., checkpointer=...)`, and continue with `invoke(None, config)` after a crash.

fan-outs: [batch, abatch]
wraps: [pipe, RunnableSequence, RunnableParallel, RunnableWithMessageHistory, with_fallbacks]
tools: [tools.tool, agents.tool, Tool, StructuredTool, "{Tool,StructuredTool}.from_function"]
