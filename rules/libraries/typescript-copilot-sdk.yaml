name: copilot-sdk
title: GitHub Copilot SDK
language: typescript
modules: ["@github/copilot-sdk"]
checked: "@github/copilot-sdk 1.0.15"

runs:
  # The built-in tools need no option, and a session goes to disk unasked.
  - call: ["{createSession,resumeSession,CopilotSession}.{send,sendAndWait*}"]
    store:
      default: durable
      resume: [{call: [resumeSession], anywhere: true}]
    advice:
      default: >-
        {name} already writes its session to disk. Create it with a `sessionId` that a restart can find, and pass that
        to `resumeSession` at the next start.
