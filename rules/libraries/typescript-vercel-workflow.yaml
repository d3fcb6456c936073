name: vercel-workflow
title: Vercel Workflow
language: typescript
modules: [workflow, "@workflow/ai", "@ai-sdk/workflow"]
checked: workflow 5.1.0, @ai-sdk/workflow 2.0.95, @workflow/ai 5.0.0

runs:
  - call: ["{WorkflowAgent,DurableAgent}.{stream,generate}"]
    when: [{option: tools}]
    limit: [stopWhen, maxSteps]
    step-hooks: [onStepEnd, onStepFinish, prepareStep]
    end-hooks: [onEnd, onFinish]
    history: [messages]
    advice:
      default: >-
        Call {name} directly in a `"use workflow"` function, not in a step, and mark each tool's `execute` with
        `"use step"`. Begin the run with `start` from `workflow/api`.

engine:
  workflow: {directive: use workflow}
  unit: {directive: use step}
  adapters: [^fetch, WorkflowAgent, DurableAgent]
  advice: >-
    Keep the loop in the `"use workflow"` function, and make each pass call a `"use step"` function. For a tool loop,
    use `WorkflowAgent` in the workflow's body.

waits: [createHook, createWebhook, defineHook.create]
