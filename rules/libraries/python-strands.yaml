name: strands
title: Strands Agents
language: python
modules: [strands]
checked: strands-agents 1.62.0 and 1.70.0

runs:
  - call: [Agent]
    start: ["Agent.{__call__,invoke_async,stream_async,structured_output,structured_output_async}"]
    when:
      - {option: tools}
      - {option: load_tools_from_directory}
      - {option: sandbox}
      - {option: plugins, holds: [AgentSkills, Todos]}
    # `checkpointing=True` only pauses between cycles, and stores no messages.
    store:
      options: [session_manager]
      volatile: [InMemoryStorage]
      each-step-if: [{option: save_latest_on, equals: message}]
      at-end-if: [{option: session_manager, holds: [SnapshotSessionManager]}]
      id: [session_id]
    history: [messages]
    advice:
      default: >-
        Give {name} `session_manager=FileSessionManager(session_id=run_id)`, with an id that a restart can find. After a
        crash, build it again with that id and call it with no input.
      saved-only-at-end: >-
        Give {name} a `FileSessionManager`, or set `save_latest_on="message"` on its `SnapshotSessionManager`. After a
        crash, build it again with the same `session_id` and call it with no input.

  - call: [Swarm]
    start: ["Swarm.{__call__,invoke_async,stream_async}"]
    limit: [max_iterations]
    default-limit: 20
    deadline: {execution_timeout: 1}
    store: {options: [session_manager], id: [session_id]}
    advice:
      default: >-
        Give {name} `session_manager=FileSessionManager(session_id=run_id)`. Built again with that id, it continues from
        the last finished node.

  - call: [GraphBuilder.build]
    start: ["GraphBuilder.**.build.{__call__,invoke_async,stream_async}"]
    store: {options: [session_manager, set_session_manager], id: [session_id]}
    advice:
      default: >-
        Call `set_session_manager(FileSessionManager(session_id=run_id))` on the builder of {name}. Built again with
        that id, the graph continues from the last finished node.

tools: [tool]
