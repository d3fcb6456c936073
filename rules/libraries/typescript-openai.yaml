name: openai
title: OpenAI
language: typescript
modules: [openai, "@openai/openai"]
checked: "openai 3.3.0 and 7.79.0"

steps:
  - call:
      - completions.{create,parse,stream}
      - responses.{create,parse,stream}
      - decisions.create
      - threads.runs.{create,createAndPoll,stream}
      - threads.{createAndRun,createAndRunPoll,createAndRunStream}
      - "{createChatCompletion,createCompletion}" # before v4

runs:
  - call: ["chat.completions.{runTools,runFunctions}"]
    unless: [{option: maxChatCompletions, equals: 1}]
    limit: [maxChatCompletions]
    default-limit: 10
    step-hooks: [afterCompletion]
    history: [messages]
    advice:
      default: >-
        {name} keeps its transcript in memory. Save the runner's `messages` in `afterCompletion`, and pass the saved
        ones as `messages` at the next start.

tools: [zodFunction, zodResponsesFunction]
