name: browser-use
title: Browser Use
language: python
modules: [browser_use]
checked: browser-use 1.0.12 and 0.9.5

steps:
  - call: ["Agent.{step,take_step}", "Chat*.ainvoke"]

runs:
  - call: ["Agent.{run,run_sync}"]
    unless: [{option: max_steps, equals: 1}]
    limit: [max_steps]
    default-limit: 100
    # 1.0 no longer takes these.
    step-hooks: [on_step_end, on_step_start, register_new_step_callback]
    end-hooks: [register_done_callback]
    history: [injected_agent_state]
    advice:
      default: >-
        The agent has no store. Split the task of {name} into parts, run an `Agent` for each, save each result, and skip
        the saved ones after a restart.

tools: ["{Controller,Tools}.**.action"]
