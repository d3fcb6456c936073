name: restate
title: Restate
language: typescript
modules: ["@restatedev/*"]
checked: "@restatedev/restate-sdk 1.17.2"

engine:
  workflow:
    calls: [service, object, workflow, "handlers.**", "create*Handler"]
  unit:
    calls: [run, "{serviceClient,objectClient,workflowClient}.*"]
  adapters: [durableCalls]
  advice: >-
    Keep the loop in the handler, and wrap each model or tool call in its own `ctx.run`. For an AI SDK tool loop, wrap
    the model in the `durableCalls(ctx)` middleware.

waits: [awakeable]
