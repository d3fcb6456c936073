name: temporal-ai-sdk
title: Temporal with the AI SDK
language: typescript
modules: ["@temporalio/ai-sdk"]
checked: "@temporalio/ai-sdk 1.17.0"

engine:
  # Such a workflow's file need not import `@temporalio/workflow`.
  workflow: {module: "@temporalio/ai-sdk"}
  unit: {}
  adapters: [temporalProvider, temporalProvider.languageModel]
  advice: >-
    Make the call in the workflow, with `temporalProvider.languageModel(...)` as its `model` and activities as its
    tools, and give the worker `AiSdkPlugin`.
