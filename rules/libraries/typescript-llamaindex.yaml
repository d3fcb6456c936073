name: llamaindex
title: LlamaIndex.TS
language: typescript
modules: [llamaindex, "@llamaindex/*"]
checked: llamaindex 0.12.1, @llamaindex/core 0.6.22, @llamaindex/workflow 1.1.24

steps:
  - call: ["{chat,complete,exec,synthesize}", "*QueryEngine.query"]

runs:
  - call: ["{agent,multiAgent}.{run,runStream}", "{OpenAI,Anthropic,ReAct,LLM}Agent.chat"]
    when: [{option: tools}, {option: agents}]
    history: [chatHistory]
    advice:
      default: >-
        {name} keeps its steps in memory. Use `runStream`, save each `agentToolCallResultEvent` as it arrives, and pass
        the saved messages as `chatHistory` at the next start.

tools: [tool, FunctionTool.from]
