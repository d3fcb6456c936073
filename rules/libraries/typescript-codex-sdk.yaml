name: codex-sdk
title: Codex SDK
language: typescript
modules: ["@openai/codex-sdk"]
checked: "@openai/codex-sdk 0.169.0"

runs:
  # Threads go to disk unasked.
  - call: ["{startThread,resumeThread,Thread}.{run,runStreamed}"]
    store:
      default: durable
      resume: [{call: [resumeThread], anywhere: true}]
    advice:
      default: >-
        {name} already writes its thread to disk. Store the `thread_id` of the `thread.started` event from `runStreamed`
        outside the process, and pass it to `resumeThread` at the next start.
