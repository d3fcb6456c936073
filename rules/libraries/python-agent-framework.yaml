name: agent-framework
title: Microsoft Agent Framework
language: python
modules: [agent_framework, agent_framework_*]
checked: agent-framework-core 1.23.0 and 1.26.0

steps:
  - call: ["*Client.{get_response,get_streaming_response}"]

runs:
  - call: ["{Agent,ChatAgent,as_agent,create_agent}.{run,run_stream}"]
    when:
      - {option: tools}
      - option: context_providers
        holds: ["{Skills,FileAccess,FileMemory,Todo,BackgroundAgents,AgentMode}Provider", "SkillsProvider.from_*"]
    default-limit: 40
    store:
      options: [context_providers]
      volatile: [InMemoryHistoryProvider]
      writes: at-end
      each-step-if: [{option: require_per_service_call_history_persistence}]
      # With no session, the history goes under an id that is made up for this call.
      off-if: &no-session [{without: [session, thread]}]
      id: [session_id, session]
    advice:
      default: >-
        Give the agent `context_providers=[FileHistoryProvider(path)]` and
        `require_per_service_call_history_persistence=True`; without the flag, history is written only at the end. After
        a crash, run it again with the same `session=agent.create_session(session_id=run_id)`.

  # A harness has tools unasked, and writes its history after each model call.
  - call: [create_harness_agent.run]
    store:
      options: [history_provider]
      default: volatile
      volatile: [InMemoryHistoryProvider]
      off-if: *no-session
      id: [session_id, session]
    advice:
      default: >-
        Give the harness `history_provider=FileHistoryProvider(path)`, and pass
        `session=agent.create_session(session_id=run_id)` to {name}, with an id that a restart can find.

  - call: ["{Workflow,Sequential,Concurrent,GroupChat,Handoff,Magentic}Builder.**.build"]
    start: ["*Builder.**.build.{run,run_stream}"]
    limit: [max_iterations]
    store:
      options: [checkpoint_storage, with_checkpointing]
      volatile: [InMemoryCheckpointStorage]
      resume: [{option: checkpoint_id}]
    advice:
      default: >-
        Give the builder of {name} `checkpoint_storage=FileCheckpointStorage(path)`. After a crash, find the last
        checkpoint with the storage's `get_latest`, and continue with `run(checkpoint_id=...)`.

engine:
  workflow: {decorators: ["^workflow"]}
  unit: {decorators: ["^step"]}
  store: {options: [checkpoint_storage], volatile: [InMemoryCheckpointStorage]}
  advice: >-
    Make each pass a `@step` function, and run the `@workflow` with `checkpoint_storage=FileCheckpointStorage(path)`.
    After a crash, continue with `run(checkpoint_id=...)`.

new-ids: [{call: [create_session, AgentSession], unless: [session_id]}]
tools: [tool, ai_function]
