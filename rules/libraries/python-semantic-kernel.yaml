name: semantic-kernel
title: Semantic Kernel
language: python
modules: [semantic_kernel]
checked: semantic-kernel 1.45.0

steps:
  - call:
      - "Kernel.{invoke,invoke_stream,invoke_prompt,invoke_prompt_stream}"
      - "get_{chat_message,text,streaming_chat_message,streaming_text}_content*"

runs:
  - call: ["ChatCompletionAgent.{get_response,invoke,invoke_stream}"]
    when: [{option: plugins}, {call: [add_plugin]}]
    limit: [maximum_auto_invoke_attempts]
    step-hooks: [on_intermediate_message]
    history: [thread, messages]
    advice:
      default: >-
        The agent's thread is in memory. Save each message from an `on_intermediate_message=` hook of `invoke`, and
        after a crash pass {name} `thread=ChatHistoryAgentThread(chat_history=saved)`.

  - call: ["AgentGroupChat.{invoke,invoke_stream}"]
    limit: [maximum_iterations]
    history: [chat_history]
    advice:
      default: >-
        The group chat is in memory. Save each message as {name} yields it, and after a crash give them back as
        `AgentGroupChat(chat_history=...)`.

tools: [kernel_function]
