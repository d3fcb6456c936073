name: mcp-agent
title: mcp-agent
language: python
modules: [mcp_agent]
checked: mcp-agent 0.2.6

steps:
  - call: ["{attach_llm,*AugmentedLLM}.{generate,generate_str,generate_structured}"]

runs:
  - call: ["{attach_llm,*AugmentedLLM}.{generate,generate_str}"]
    when: [{option: server_names}, {option: functions}]
    unless: [{option: max_iterations, equals: 1}]
    limit: [max_iterations]
    default-limit: 10
    advice: &advice
      default: >-
        {name} keeps its steps in memory. Call it from the `@app.workflow_run` method of an `@app.workflow`, and set
        `execution_engine: temporal`, which records each model and tool call.
  - call: [EvaluatorOptimizerLLM, Orchestrator, DeepOrchestrator, ParallelLLM]
    start: ["{EvaluatorOptimizerLLM,Orchestrator,DeepOrchestrator,ParallelLLM}.{generate,generate_str,generate_structured}"]
    advice: *advice

# The engine is chosen in a settings file, and a workflow is taken to run on Temporal.
engine:
  workflow: {decorators: [MCPApp.workflow_run]}
  unit: {decorators: [MCPApp.workflow_task]}
  adapters: [attach_llm, "*AugmentedLLM"]
  advice: Make each pass a `@app.workflow_task` that the workflow gives to `executor.execute`.
