name: inngest
title: Inngest
language: python
modules: [inngest]
checked: inngest 0.5.19

steps:
  - call: [ai.infer]

engine:
  workflow: {decorators: [create_function]}
  unit: {calls: ["{step,Step,StepSync}.{run,invoke,invoke_by_id}", ai.infer]}
  advice: >-
    Inngest records a step only when it returns. Keep the loop in the function's body, and wrap each pass in its own
    `ctx.step.run(step_id, fn)`.

waits: [wait_for_event]
