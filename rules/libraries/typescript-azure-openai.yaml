name: azure-openai
title: Azure OpenAI (1.x client)
language: typescript
modules: ["@azure/openai"]
checked: "@azure/openai 1.0.0-beta.12"

steps:
  - call: ["{get,stream}{ChatCompletions,Completions}"]
