name: llamaindex
title: LlamaIndex
language: python
modules: [llama_index, workflows, llama_agents]
checked: llama-index-core 0.14.26 and 0.10.68.post1, llama-index-workflows 2.26.1, llama-agents-server 0.8.0

steps:
  - call:
      - "{llms,llm,LLM}.**.{complete,acomplete,chat,achat,*stream_complete,*stream_chat,*chat_with_tools}"
      - "{llms,llm,LLM}.**.{predict,apredict,*structured_predict,*predict_and_call}"
      - "{as_query_engine,*QueryEngine}.**.{query,aquery}"
      - "{as_chat_engine,*ChatEngine}.**.{chat,achat,stream_chat,astream_chat}"
      - "*Program.from_defaults.{__call__,acall}"
      - "{*Summarize,*Refine,*Accumulate,Generation,get_response_synthesizer}.{get_response*,aget_response*,*synthesize}"
      - "{*Relevancy,Faithfulness,Correctness,Guideline,PairwiseComparison}Evaluator.{evaluate*,aevaluate*}"
      - "{Title,Keyword,QuestionsAnswered,Summary,PydanticProgram}Extractor.{extract,aextract}"
  - call: ["{FunctionTool,QueryEngineTool,BaseTool,AsyncBaseTool}.**.{call,acall,__call__}"]
    tool: true

runs:
  - call: ["{FunctionAgent,ReActAgent}.run"]
    when: [{option: tools}, {option: tool_retriever}]
    limit: [max_iterations]
    default-limit: 20
    deadline: {timeout: 1}
    store: &store {options: [runtime, workflow_store], volatile: [MemoryWorkflowStore, BasicRuntime]}
    host: &host {calls: [WorkflowServer.add_workflow], resumes: true}
    history: [ctx, chat_history]
    advice: &advice
      default: >-
        Save `handler.ctx.to_dict()` as the events of {name} arrive, and continue with
        `run(ctx=Context.from_dict(workflow, saved))`. Or build it with `runtime=DBOSRuntime()`.
      volatile-store: >-
        Give the server `workflow_store=SqliteWorkflowStore(path)` or a `PostgresWorkflowStore`. It continues unfinished
        runs when it starts.

  - call: ["{CodeActAgent,AgentWorkflow}.**.run"]
    limit: [max_iterations]
    default-limit: 20
    deadline: {timeout: 1}
    store: *store
    host: *host
    history: [ctx, chat_history]
    advice: *advice

  - call: [Workflow.run]
    nodes: [step]
    deadline: {timeout: 1}
    store: *store
    host: *host
    history: [ctx]
    advice: *advice

  # Before 0.13.
  - call: ["{ReActAgent,OpenAIAgent,FunctionCallingAgent}.{from_tools,from_llm}", AgentRunner, as_agent]
    start: ["{*Agent,AgentRunner,as_agent}.**.{chat,achat,stream_chat,astream_chat,query,aquery}"]
    limit: [max_iterations, max_function_calls]
    history: [chat_history]
    advice:
      default: >-
        This kind of agent has no store. Move {name} to `FunctionAgent`, save `handler.ctx.to_dict()` as its events
        arrive, and continue with `run(ctx=Context.from_dict(agent, saved))`.

tools: [FunctionTool.from_defaults]
