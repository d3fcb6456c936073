name: hatchet
title: Hatchet
language: python
modules: [hatchet_sdk]
checked: hatchet-sdk 1.43.1

runs:
  - call: [Hatchet.workflow]
    start: ["workflow.{run,aio_run}"]
    nodes: &tasks ["workflow.{task,durable_task}"]
    recorded: true
    advice: &advice {default: "Give each model call of {name} a task of its own."}
  # One child run for each item.
  - call: &many ["workflow.{run_many,aio_run_many}"]
    nodes: *tasks
    edges: *many
    recorded: true
    advice: *advice

# A task's own code is not recorded: only its child runs and waits are.
engine:
  workflow: {decorators: [durable_task, "{Hatchet,workflow}.task"]}
  unit:
    calls: ["{task,workflow}.{run,aio_run,run_many,aio_run_many}"]
    decorators: ["{Hatchet,workflow}.task"]
  advice: >-
    Hatchet records a task only when it returns. Make each pass a `@hatchet.task()`, run it with `aio_run` from a
    `@hatchet.durable_task()`, and set `retries=`, which is 0 by default.

# It is given a finished task, and does not run it.
wraps: [task_output]
