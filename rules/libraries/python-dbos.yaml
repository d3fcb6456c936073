name: dbos
title: DBOS
language: python
modules: [dbos, pydantic_ai.durable_exec.dbos]
checked: dbos 3.4.0 and 3.9.0

engine:
  workflow: {decorators: [DBOS.workflow]}
  unit:
    calls:
      - "DBOS.{run_step,run_step_async,start_workflow,start_workflow_async,enqueue_workflow*}"
      - "{Queue,register_queue*,retrieve_queue*}.{enqueue,enqueue_async}"
    decorators: [DBOS.step, transaction]
  capabilities: [DBOSDurability, DBOSAgent]
  advice: >-
    DBOS records a step only when it returns inside a workflow. Put the loop in a `@DBOS.workflow()` function and make
    each pass a `@DBOS.step()`; `DBOS.launch()` then recovers it.

queues: ["DBOS.{recv,recv_async}"]
