name: temporal
title: Temporal
language: typescript
modules: ["@temporalio/*"]
checked: "@temporalio/workflow 1.28.0"

stores:
  # An activity has one heartbeat record, which its next attempt finds in `heartbeatDetails`.
  - {call: [heartbeat], does: write, kind: backend, key: []}
  - {call: [activityInfo, Context.current], does: read, kind: backend, key: []}

engine:
  workflow: {module: "@temporalio/workflow"}
  unit: {calls: [executeChild, startChild]}
  proxies: [proxyActivities, proxyLocalActivities]
  adapters: [temporalProvider, temporalProvider.languageModel, TemporalOpenAIRunner]
  advice: >-
    Move the loop into the workflow, and call one activity on each pass. To keep it in the activity, pass the progress
    to `heartbeat(details)` and start from `activityInfo().heartbeatDetails`.

waits: [condition]
