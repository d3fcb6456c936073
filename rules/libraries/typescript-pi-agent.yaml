name: pi-agent
title: Pi agent core
language: typescript
modules: ["@mariozechner/pi-agent-core", "@earendil-works/pi-agent-core"]
checked: "@mariozechner/pi-agent-core 0.73.1, @earendil-works/pi-agent-core 1.10.0"

runs:
  # `sessionId` is only a hint for the provider's cache. Tools are often set on `state` later, so none need be given.
  - call: [Agent]
    start: [prompt, continue]
    unless: [{option: tools, equals: empty}]
    step-hooks: &hooks [afterToolCall, transformContext, finishTurn, prepareNextTurn, prepareNextTurnWithContext]
    listeners: [subscribe]
    history: [messages]
    advice:
      default: >-
        Save the messages of {name} at each `message_end` event. At the next start, pass them as
        `initialState.messages` and call `continue()`.
  - call: ["^{agentLoop,agentLoopContinue,runAgentLoop,runAgentLoopContinue}"]
    when: [{option: tools}]
    step-hooks: *hooks
    history: [messages]
    advice:
      default: >-
        Save the messages at each `message_end` event of {name}. At the next start, pass them in the context of
        `agentLoopContinue`.
