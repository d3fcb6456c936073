name: inngest
title: Inngest and AgentKit
language: typescript
modules: [inngest, "@inngest/agent-kit"]
checked: inngest 4.24.0, @inngest/agent-kit 0.13.2

steps:
  - call: [ai.infer]

runs:
  - call: ["{createNetwork,Network}.run"]
    limit: [maxIter]
    advice: &advice
      default: >-
        Call {name} directly in an `inngest.createFunction` handler, not in `step.run`, and wrap each tool's work in
        `step.run`. Elsewhere AgentKit is a plain loop.
  - call: ["{createAgent,createRoutingAgent,Agent}.run"]
    when: [{option: maxIter, at-least: 2}]
    limit: [maxIter]
    advice: *advice

engine:
  workflow: {calls: [createFunction, Inngest.endpoint, createDefer]}
  unit:
    calls: ["{step,GetStepTools}.{run,invoke,fetch}", "ai.{infer,wrap}"]
  adapters: ["{createNetwork,Network,createAgent,createRoutingAgent,Agent}.run"]
  advice: >-
    Keep the loop in the function's handler, and wrap each pass in its own `step.run`. Inngest records a step whole, so
    a loop inside one starts over.

tools: [createTool]
waits: [waitForEvent, waitForSignal]
