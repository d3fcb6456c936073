name: camel
title: CAMEL
language: python
modules: [camel]
checked: camel-ai 0.2.90

steps:
  - call: ["RolePlaying.{step,astep}", "ModelFactory.create.{run,arun}"]

runs:
  - call: ["ChatAgent.{step,astep}"]
    when: [{option: tools}]
    unless: [{option: max_iteration, equals: 1}]
    limit: [max_iteration]
    # A `storage=` on its memory is no store: building the agent clears it.
    advice:
      default: >-
        Split the task of {name} into several `step` calls, and call `agent.save_memory(path)` after each. After a
        crash, call `load_memory_from_path(path)` and skip the finished ones.

stores:
  - {call: [ChatAgent.save_memory], does: write, kind: file}
  - {call: [ChatAgent.load_memory_from_path], does: read, kind: file}

tools: [FunctionTool]
