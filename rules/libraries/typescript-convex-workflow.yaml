name: convex-workflow
title: Convex Workflow
language: typescript
modules: ["@convex-dev/workflow"]
checked: "@convex-dev/workflow 0.5.0"

engine:
  workflow: {calls: [define, defineWorkflow]}
  unit:
    calls: ["{runAction,runMutation,runQuery,runWorkflow}"]
  advice: 'Keep the loop in the workflow''s handler, and call `step.runAction` with `retry: true` on each pass.'

waits: [awaitEvent]
