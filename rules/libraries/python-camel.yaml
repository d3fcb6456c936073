name: camel
title: CAMEL
language: python
modules: [camel]
checked: ""

steps:
  - call: ["RolePlaying.{step,astep}", "ModelFactory.create.{run,arun}"]

runs:
  - call: ["ChatAgent.{step,astep}"]
    when: [{option: tools}]
    unless: [{option: max_iteration, equals: 1}]
    limit: [max_iteration]
    # The agent writes each message to its memory, and builds each request from it.
    store: {options: [storage], volatile: [InMemoryKeyValueStorage], id: [agent_id]}
    advice:
      default: >-
        Give the agent `memory=ChatHistoryMemory(context_creator, storage=JsonStorage(path))` and a stable `agent_id`,
        so that {name} finds the finished turns after a restart.

tools: [FunctionTool]
