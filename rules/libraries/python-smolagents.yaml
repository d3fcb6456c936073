name: smolagents
title: smolagents
language: python
modules: [smolagents]
checked: smolagents 1.26.0

steps:
  - call: ["*Model.{__call__,generate,generate_stream}"]

runs:
  # `save` exports the definition and `replay` prints the log: neither is a store.
  - call: [CodeAgent, ToolCallingAgent]
    start: ["{CodeAgent,ToolCallingAgent,MultiStepAgent}.{run,__call__}"]
    unless: [{option: max_steps, equals: 1, own: true}]
    limit: [max_steps]
    default-limit: 20
    step-hooks: [step_callbacks]
    history: [steps]
    advice:
      default: >-
        Give {name} `step_callbacks=[...]` that saves `agent.memory.steps` after each step. After a crash, put them back
        and call `run(task, reset=False)`.

tools: [tool]
