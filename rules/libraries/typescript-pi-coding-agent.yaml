name: pi-coding-agent
title: Pi coding agent
language: typescript
modules: ["@mariozechner/pi-coding-agent", "@earendil-works/pi-coding-agent"]
checked: "@mariozechner/pi-coding-agent 0.73.1, @earendil-works/pi-coding-agent 1.10.0"

steps:
  - call: [AgentSession.prompt]

runs:
  # The built-in tools need no option, and each message goes to disk unasked.
  - call: [createAgentSession]
    start: [prompt]
    unless: [{option: noTools, equals: all}]
    listeners: [subscribe]
    store:
      options: [sessionManager]
      default: durable
      off-if: [{option: sessionManager, holds: [SessionManager.inMemory]}]
      resume: [{option: sessionManager, holds: ["SessionManager.{open,continueRecent,forkFrom}"]}]
    advice:
      default: >-
        Give {name} `sessionManager: SessionManager.open(path)`, with a path that a restart can find, or
        `SessionManager.continueRecent(cwd)`.

tools: [defineTool]
