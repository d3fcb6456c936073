name: google-adk
title: Google ADK
language: python
modules: [google.adk]
checked: google-adk 2.13.0

runs:
  - call: [Runner]
    start: ["Runner.{run,run_async,run_live,run_debug}"]
    when: &several-steps
      - {option: tools}
      - {option: sub_agents}
      - {option: edges}
      - {option: code_executor}
    # The provider runs these tools inside one reply.
    unless: &hosted
      - option: tools
        only: [google_search, url_context, enterprise_web_search, google_maps_grounding, "{VertexAi,Google}SearchTool"]
        without: [sub_agents, edges, code_executor]
    limit: [max_llm_calls]
    default-limit: 500
    # `rewind_async` undoes whole invocations, and `is_resumable` is neither enough nor always needed: neither counts.
    store:
      options: [session_service]
      volatile: [InMemorySessionService]
      # A model agent continues from its session's events. These roots start from their first part.
      resume-if:
        - {option: agent, own: true, holds: &fixed-order [SequentialAgent, ParallelAgent, LoopAgent, Workflow]}
        - {option: node, own: true, holds: *fixed-order}
        - {option: root_agent, holds: *fixed-order}
      resume: [{option: invocation_id}]
      id: [session_id]
    advice:
      default: >-
        Give {name} `session_service=DatabaseSessionService(db_url=...)` and keep the session id. After a crash, call
        `run_async(user_id=..., session_id=..., invocation_id=...)` with no new message; a `SequentialAgent` root also
        needs `ResumabilityConfig(is_resumable=True)` on its `App`.
      no-resume: >-
        A new message starts the root of {name} over. After a crash, call `run_async` with the `invocation_id` of the
        session's last event and no new message; a `SequentialAgent` root also needs
        `ResumabilityConfig(is_resumable=True)` on its `App`.

  - call: [InMemoryRunner]
    start: ["InMemoryRunner.{run,run_async,run_live,run_debug}"]
    when: *several-steps
    unless: *hosted
    limit: [max_llm_calls]
    default-limit: 500
    store: {default: volatile}
    advice:
      default: >-
        Replace `InMemoryRunner` with `Runner(session_service=DatabaseSessionService(db_url=...))` and keep the session
        id. After a crash, call `run_async(user_id=..., session_id=..., invocation_id=...)` with no new message.

  # `adk web`, `run` and `api_server` choose the store by their flags and by where they run.
  - call: ["{Agent,LlmAgent,SequentialAgent,ParallelAgent,LoopAgent,Workflow}"]
    start: [cli.run_cli]
    when: *several-steps
    unless: *hosted
    default-limit: 500
    host: {names: [root_agent]}
    advice:
      default: Start the server of {name} with a `--session_service_uri` that names a database.

new-ids: [{call: [create_session], unless: [session_id]}]
tools: [FunctionTool, LongRunningFunctionTool]
