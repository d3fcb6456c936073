name: acp
title: Agent Client Protocol
language: typescript
modules: ["@agentclientprotocol/sdk"]
checked: "@agentclientprotocol/sdk 2.12.1"

# A prompt is a whole turn of the agent at the other end.
steps:
  - call: [prompt]
