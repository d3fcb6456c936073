name: opencode
title: OpenCode SDK
language: typescript
modules: ["@opencode-ai/sdk"]
checked: "@opencode-ai/sdk 1.19.6"

# A prompt is a whole turn of the agent in the server.
steps:
  - call: ["session.{prompt,promptAsync,command}"]
