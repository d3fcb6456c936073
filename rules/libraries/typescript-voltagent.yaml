name: voltagent
title: VoltAgent
language: typescript
modules: ["@voltagent/*"]
checked: "@voltagent/core 2.10.0"

steps:
  - call: ["Agent.{generateObject,streamObject}"]

runs:
  - call: [Agent]
    start: [generateText, streamText]
    when: [{option: tools}, {option: subAgents}, {option: toolkits}, {option: workspace}]
    unless: [{option: maxSteps, equals: 1}, {option: stopWhen, at-most: 1}]
    limit: [maxSteps, stopWhen]
    store:
      options: [storage]
      volatile: [InMemoryStorageAdapter]
      at-end-if: [{option: mode, equals: finish}]
      off-if: [{option: memory, equals: false}]
      id: [conversationId]
    host: {calls: [VoltAgent]}
    step-hooks: [onStepFinish]
    end-hooks: [onEnd, onFinish]
    advice:
      default: >-
        Give {name} a `Memory` whose `storage` is a database adapter, and call it with a stable `conversationId`. Leave
        `conversationPersistence.mode` at `"step"`.

tools: [createTool]
