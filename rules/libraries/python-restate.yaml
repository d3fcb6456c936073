name: restate
title: Restate
language: python
modules: [restate]
checked: restate-sdk 1.2.0

engine:
  workflow: {decorators: ["{Service,VirtualObject,Workflow}.{handler,main}"]}
  unit:
    calls: [run_typed, "{*Context,*_context,handler,main}.run", "{service,object,workflow,generic}_call"]
  adapters: [DurableRunner, "DurableRunner.run", RestateAgent, RestatePlugin, RestateMiddleware]
  advice: >-
    Restate replays a handler and skips only what it has journaled. Keep the loop in the handler, and wrap each model or
    tool call in its own `ctx.run_typed(name, fn)`.
