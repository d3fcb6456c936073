name: browser-use
title: Browser Use
language: python
modules: [browser_use]
checked: ""

steps:
  - call: ["Agent.{step,take_step}", "Chat*.ainvoke"]

runs:
  - call: ["Agent.{run,run_sync}"]
    limit: [max_steps]
    step-hooks: [on_step_end, on_step_start, register_new_step_callback]
    end-hooks: [register_done_callback]
    history: [injected_agent_state]
    advice:
      default: >-
        Pass {name} an `on_step_end=` hook that saves `agent.state`. After a crash, give it back as
        `Agent(injected_agent_state=...)`.

tools: ["{Controller,Tools}.**.action"]
