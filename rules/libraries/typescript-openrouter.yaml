name: openrouter
title: OpenRouter
language: typescript
modules: ["@openrouter/sdk"]
checked: "@openrouter/sdk 1.3.19"

steps:
  - call: ["{chat,responses}.send", callModel]

runs:
  - call: [callModel]
    when: [{option: tools}]
    limit: [stopWhen]
    step-hooks: [onTurnEnd, state]
    history: [input]
    advice:
      default: >-
        Give {name} a `state` accessor whose `save` and `load` use a file or database, under a key that is the same at
        the next start.

tools: [tool]
