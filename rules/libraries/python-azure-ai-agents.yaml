name: azure-ai-agents
title: Azure AI Agents
language: python
modules: [azure.ai.agents, azure.ai.projects]
checked: azure-ai-agents 1.1.0

steps:
  - call: ["runs.{create_and_process,stream}", create_thread_and_process_run]
  # On the OpenAI client that a project hands out.
  - call: ["{responses,completions}.{create,parse,stream}"]
