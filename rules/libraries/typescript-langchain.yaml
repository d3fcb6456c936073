name: langchain
title: LangChain
language: typescript
modules: [langchain, "@langchain/*"]
checked: "langchain 0.1.37 and 1.6.7"

steps:
  # The chat models are named one by one, because `Chat*` would take in `ChatPromptTemplate`.
  - call:
      - Chat{OpenAI*,Anthropic*,Google*,Vertex*,Bedrock*,Ollama*,Groq,Mistral*,Cohere,DeepSeek,XAI*}.**.{invoke,stream,streamEvents,batch,call,predict*,generate}
      - Chat{Fireworks,Together*,Cerebras,OpenRouter,Perplexity,Cloudflare*,Watsonx,Llama*,WebLLM}.**.{invoke,stream,streamEvents,batch,call,predict*,generate}
      - Chat{Alibaba*,Baidu*,Zhipu*,Moonshot,Minimax,Tencent*,Yandex*,DeepInfra,Novita*,Friendli,Prem}.**.{invoke,stream,streamEvents,batch,call,predict*,generate}
      - "{AzureChat*,BedrockChat,initChatModel,BaseChatModel,BaseLanguageModel*,LanguageModelLike}.**.{invoke,stream,streamEvents,batch,call,predict*,generate}"
      - "{OpenAI,OpenAIChat,AzureOpenAI,Ollama,VertexAI,Bedrock,Cohere,HuggingFaceInference,BaseLLM,LLM}.**.{invoke,stream,batch,call,predict,generate}"
      - "{LLMChain,ConversationChain,*SequentialChain,*QAChain,*DocumentsChain,load*Chain,createRetrievalChain}.**.{invoke,stream,batch,call,_call,predict,run,apply}"
      - RunnableWithMessageHistory.{invoke,stream,streamEvents}
  - call: ["{tool,Tool,ToolInterface,DynamicTool,DynamicStructuredTool,StructuredTool*}.{invoke,call}"]
    tool: true

runs:
  - call: [createAgent]
    start: [invoke, stream, streamEvents, batch]
    when: [{option: tools}, {option: middleware, holds: [todoListMiddleware]}]
    limit: [recursionLimit]
    default-limit: 25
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

  # Before 1.0.
  - call: [AgentExecutor, AgentExecutor.fromAgentAndTools, initializeAgentExecutor, initializeAgentExecutorWithOptions]
    start: [invoke, stream, streamEvents, call, run]
    limit: [maxIterations]
    default-limit: 15
    advice:
      default: >-
        {name} cannot save its steps; its `memory` holds finished turns only. Move to `createAgent` with a durable
        `checkpointer` and a stable `configurable.thread_id`.

wraps: [pipe, RunnableSequence.from, RunnableParallel.from, RunnableMap.from, withFallbacks]
tools: [tool, DynamicTool, DynamicStructuredTool]
fan-outs: [batch]
