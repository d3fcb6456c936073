name: qwen-agent
title: Qwen-Agent
language: python
modules: [qwen_agent]
checked: qwen-agent 0.0.34

steps:
  - call: [get_chat_model.chat]

runs:
  - call: [Assistant, FnCallAgent, ReActChat]
    start: ["{Assistant,FnCallAgent,ReActChat}.{run,run_nonstream}"]
    positions: {function_list: 0}
    when: [{option: function_list}]
    default-limit: 20
    history: [0, messages]
    advice:
      default: >-
        {name} keeps its steps in memory. Save the messages that `run` yields after each tool result, and give them to
        `run` at the next start.

tools: [register_tool]
