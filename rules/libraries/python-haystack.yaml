name: haystack
title: Haystack
language: python
modules: [haystack, haystack_integrations]
checked: haystack-ai 3.4.1

steps:
  - call: ["*Generator.{run,run_async}"]

runs:
  - call: ["Agent.{run,run_async}"]
    when: [{option: tools}]
    unless: [{option: max_agent_steps, equals: 1}]
    limit: [max_agent_steps]
    default-limit: 100
    history: [messages, 0]
    advice:
      default: >-
        The agent has no store. Give it `max_agent_steps=1` and call {name} in a loop, saving the returned `messages`
        after each pass; after a crash, pass them back as `messages=`.

  # A snapshot is taken only at a breakpoint or an exception.
  - call: ["{Pipeline,AsyncPipeline}.{run,run_async}"]
    nodes: [add_component]
    step-nodes: ["*Generator", Agent, ToolInvoker]
    end-hooks: [snapshot_callback]
    history: [pipeline_snapshot]
    advice:
      default: >-
        A pipeline takes a snapshot only at a breakpoint or an exception. Stop {name} at a `break_point=` after each
        generator, save the snapshot, and continue with `run(pipeline_snapshot=...)`.

tools: [tools.tool, Tool]
