name: tanstack-ai
title: TanStack AI
language: typescript
modules: ["@tanstack/ai"]
checked: "@tanstack/ai 1.11.0"

steps:
  - call: [^chat, ^summarize]

runs:
  - call: [^chat]
    when: [{option: tools}, {option: mcp}, {option: subagents}]
    limit: [agentLoopStrategy]
    step-hooks: [middleware, onAfterToolCall, onIteration]
    end-hooks: [onFinish]
    history: [messages]
    advice:
      default: >-
        Give {name} a `middleware` that saves the messages in `onIteration`, and pass the saved ones as `messages` at
        the next start.

tools: [toolDefinition.server]
