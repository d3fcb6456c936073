name: openworkflow
title: OpenWorkflow
language: typescript
modules: [openworkflow]
checked: openworkflow 0.10.1

engine:
  workflow: {calls: [defineWorkflow, implementWorkflow]}
  unit: {calls: ["{step,StepApi}.{run,runWorkflow}"]}
  advice: OpenWorkflow records a step whole. Keep the loop in the workflow, and wrap each pass in its own `step.run`.

waits: [waitForSignal]
