name: ai-sdk-harness
title: AI SDK harness
language: typescript
modules: ["@ai-sdk/harness"]
checked: "@ai-sdk/harness 1.0.122"

runs:
  # The sandbox outlives the process, but only `suspendTurn` gives the state that an unfinished turn goes on from.
  - call: ["HarnessAgent.{generate,stream,continueGenerate,continueStream}"]
    store:
      default: durable
      off-if: [{never: [suspendTurn]}]
      resume: [{call: [continueGenerate, continueStream], anywhere: true}]
    step-hooks: [onStepEnd]
    history: [messages, prompt, resumeFrom, continueFrom]
    advice:
      default: >-
        Run {name} in slices: store what `session.suspendTurn()` returns, and at the next start pass it to
        `createSession` as `continueFrom` and call `continueGenerate`.
