name: dbos
title: DBOS
language: typescript
modules: ["@dbos-inc/dbos-sdk"]
checked: "@dbos-inc/dbos-sdk 5.3.0"

engine:
  workflow: {calls: [DBOS.registerWorkflow], decorators: [DBOS.workflow, ^Workflow]}
  unit:
    calls: ["DBOS.{runStep,registerStep,startWorkflow,enqueueWorkflowWithOptions}"]
    decorators: ["DBOS.{step,transaction}", "^{Step,Communicator}"]
  advice: >-
    Keep the loop in a DBOS workflow, and wrap each pass in `DBOS.runStep`. `DBOS.launch()` then recovers it; a loop
    inside one step starts over.

wraps: ["DBOS.{registerWorkflow,registerStep}"]
waits: [DBOS.recv]
