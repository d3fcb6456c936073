name: azure-ai-inference
title: Azure AI Inference
language: python
modules: [azure.ai.inference]
checked: ""

steps:
  - call: [ChatCompletionsClient.complete]
