name: upstash-workflow
title: Upstash Workflow
language: python
modules: [upstash_workflow]
checked: upstash-workflow 0.0.1-rc.1

engine:
  workflow: {decorators: ["Serve.{post,route}"]}
  unit: {calls: ["{WorkflowContext,AsyncWorkflowContext,post,route}.{run,call}"]}
  advice: Keep the loop in the route's function, and wrap each pass in its own `context.run` or `context.call`.
