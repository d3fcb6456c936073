name: convex-agent
title: Convex Agent
language: typescript
modules: ["@convex-dev/agent"]
checked: "@convex-dev/agent 0.7.11"

steps:
  - call: ["{generateText,streamText,generateObject,streamObject}"]

runs:
  - call: ["{generateText,streamText}"]
    when: [{option: stopWhen, at-least: 2}, {option: maxSteps, at-least: 2}]
    limit: [stopWhen, maxSteps]
    store:
      default: durable
      off-if: [{option: saveMessages, equals: none}]
      resume: [{option: promptMessageId}]
    advice:
      default: >-
        Save the prompt with `saveMessage`, and give its id to {name} as `promptMessageId`. Call it again with the same
        id after a crash, from a workflow or the action retrier.
      no-checkpoint: >-
        Remove `saveMessages: "none"` from {name}, and call it with a `threadId` and a `promptMessageId`. Call it again
        with the same ids after a crash.

tools: [createTool]
