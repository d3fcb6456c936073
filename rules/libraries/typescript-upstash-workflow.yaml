name: upstash-workflow
title: Upstash Workflow
language: typescript
modules: ["@upstash/workflow"]
checked: "@upstash/workflow 1.3.3"

steps:
  - call: ["api.{openai,anthropic}.call"]

engine:
  workflow: {calls: [serve, createWorkflow]}
  # Naming the type keeps `WorkflowContext<Payload>` from being read as its payload.
  unit: {calls: [run, call, invoke, WorkflowContext.run]}
  advice: Keep the loop in the `serve` handler, and wrap each pass in its own `context.run` or `context.call`.

waits: [waitForEvent]
