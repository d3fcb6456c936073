name: bullmq
title: BullMQ
language: typescript
modules: [bullmq, bull]
checked: bullmq 6.9.0

# No durable engine: a stalled job runs again whole, and `updateProgress` only reports.
stores:
  - {call: [updateData], does: write, kind: key, key: []}
  - {call: [data], does: read, kind: key, key: []}

queues: [getNextJob]
