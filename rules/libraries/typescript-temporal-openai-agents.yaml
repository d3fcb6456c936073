name: temporal-openai-agents
title: Temporal with the OpenAI Agents SDK
language: typescript
modules: ["@temporalio/openai-agents"]
checked: "@temporalio/openai-agents 1.23.0"

runs:
  - call: [TemporalOpenAIRunner.run]
    when: [{option: tools}, {option: handoffs}, {option: mcpServers}]
    limit: [maxTurns]
    advice:
      default: Call {name} in a workflow, not in an activity, and give the worker `OpenAIAgentsPlugin`.

engine:
  # Such a workflow's file need not import `@temporalio/workflow`.
  workflow: {module: "@temporalio/openai-agents/workflow"}
  unit: {}
  adapters: [TemporalOpenAIRunner]
  advice: >-
    Run the agent in the workflow with `TemporalOpenAIRunner`, wrap its tools in `activityAsTool`, and give the worker
    `OpenAIAgentsPlugin`.
