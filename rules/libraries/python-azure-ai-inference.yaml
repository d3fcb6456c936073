name: azure-ai-inference
title: Azure AI Inference
language: python
modules: [azure.ai.inference]
checked: azure-ai-inference 1.0.0b9

steps:
  - call: [ChatCompletionsClient.complete]
