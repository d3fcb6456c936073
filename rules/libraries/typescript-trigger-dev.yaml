name: trigger-dev
title: Trigger.dev
language: typescript
modules: ["@trigger.dev/sdk"]
checked: "@trigger.dev/sdk 4.8.3"

engine:
  workflow: {calls: [task, schemaTask, toolTask, "chat.{agent,customAgent}"]}
  # A retry starts `run` from the top, and only the key keeps a child from running again.
  unit:
    calls: [triggerAndWait, batchTriggerAndWait, triggerByTaskAndWait]
    needs: [idempotencyKey]
  advice: >-
    A retry starts `run` from the top. Make each step a child task, and call it with `triggerAndWait` and an
    `idempotencyKey` made from the item.

waits: [wait.forToken]
