name: crewai
title: CrewAI
language: python
modules: [crewai]
checked: crewai 1.15.30 and 1.15.53

steps:
  - call: ["LLM.{call,acall}", "Agent.{kickoff,kickoff_async,akickoff,execute_task}", "Task.execute_{sync,async}"]

runs:
  - call: [Crew]
    start: ["Crew.{kickoff,kickoff_async,akickoff,kickoff_for_each,kickoff_for_each_async,akickoff_for_each}"]
    when: [{option: tasks, at-least: 2}, {option: tools}, {option: mcps}, {option: apps}]
    unless: [{call: [Crew.replay]}]
    store:
      options: [checkpoint, from_checkpoint]
      resume:
        - {call: [Crew.from_checkpoint], anywhere: true}
        - {option: restore_from}
    step-hooks: [task_callback, step_callback, callback]
    end-hooks: [after_kickoff_callbacks]
    advice:
      default: >-
        Give {name} `checkpoint=True`. After a crash, continue with
        `Crew.from_checkpoint(CheckpointConfig(restore_from=path)).kickoff()`: a plain `kickoff()` starts over.
      no-resume: >-
        A plain `kickoff()` starts {name} over. After a crash, continue with
        `Crew.from_checkpoint(CheckpointConfig(restore_from=path)).kickoff()`.

  # Every crew logs its tasks' outputs to SQLite unasked. Only `replay` reads them, and the next `kickoff` clears them.
  - call: [Crew]
    start: [Crew.replay]
    when: [{call: [Crew.replay]}]
    store: {default: durable}
    advice:
      default: After a crash, call `replay(task_id)` on {name} before any new `kickoff()`, which clears the log.

  # An agent that runs alone has no task whose end would be written.
  - call: ["Agent.{kickoff,kickoff_async,akickoff}"]
    when: [{option: tools}, {option: mcps}, {option: apps}]
    unless: [{option: max_iter, equals: 1}]
    limit: [max_iter]
    default-limit: 25
    store:
      options: [checkpoint, from_checkpoint]
      off-if: [{without: [on_events]}]
      resume:
        - {call: [Agent.from_checkpoint], anywhere: true}
        - {option: restore_from}
    step-hooks: [step_callback]
    advice:
      default: >-
        Give the agent `checkpoint=CheckpointConfig(on_events=["llm_call_completed"])`. After a crash, pass
        `from_checkpoint=CheckpointConfig(restore_from=path)` to {name}.

  - call: ["Flow.{kickoff,kickoff_async,akickoff,stream_events,astream}"]
    nodes: [start, listen, router]
    edges: [router]
    state: {decorators: [persist], field: state, id: [id, restore_from_state_id], inputs: inputs}
    store:
      options: [checkpoint, from_checkpoint]
      # Each finished method is written by default in 1.15.53. In 1.15.30 that took `on_events`.
      off-if: [{before: "1.15.31", without: [on_events], never: [Crew]}]
      resume:
        - {call: [Flow.from_checkpoint], anywhere: true}
        - {option: restore_from}
    advice:
      default: >-
        Give the flow `checkpoint=CheckpointConfig(on_events=["method_execution_finished"])`. After a crash, continue
        with `kickoff(from_checkpoint=CheckpointConfig(restore_from=path))`; `@persist` alone reruns every method.

tools: [tools.tool]
