name: anthropic
title: Anthropic
language: typescript
modules: ["@anthropic-ai/sdk", "@anthropic-ai/bedrock-sdk", "@anthropic-ai/vertex-sdk", "@anthropic-ai/foundry-sdk"]
checked: "@anthropic-ai/sdk 1.25.0"

steps:
  - call: ["messages.{create,parse,stream}", completions.create]

runs:
  - call: [messages.toolRunner]
    unless: [{option: max_iterations, equals: 1}]
    limit: [max_iterations]
    history: [messages]
    advice:
      default: >-
        Iterate {name} with `for await`, save the runner's `params.messages` on each pass, and pass the saved ones as
        `messages` at the next start.

tools: [betaTool, betaZodTool]
