name: stagehand
title: Stagehand
language: typescript
modules: ["@browserbasehq/stagehand"]
checked: "@browserbasehq/stagehand 3.7.3"

steps:
  - call: ["{act,extract,observe}"]

runs:
  - call: [agent.execute]
    unless: [{option: maxSteps, equals: 1}]
    limit: [maxSteps]
    step-hooks: [onStepFinish, prepareStep]
    end-hooks: [onFinish]
    history: [messages]
    advice:
      default: >-
        Save each step's messages in the `callbacks.onStepFinish` of {name}, and pass the saved ones as `messages` at
        the next start. The browser's own state needs a session that outlives the process.
