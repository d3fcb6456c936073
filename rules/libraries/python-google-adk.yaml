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
    limit: [max_llm_calls]
    default-limit: 500
    # `rewind_async` undoes whole invocations, and `is_resumable` is neither enough nor always needed: neither counts.
    store:
      options: [session_service]
      volatile: [InMemorySessionService]
      id: [session_id]
    advice:
      default: >-
        Give {name} `session_service=DatabaseSessionService(db_url=...)` and keep the session id. After a crash, call
        `run_async(user_id=..., session_id=..., invocation_id=...)` with no new message; a `SequentialAgent` root also
        needs `ResumabilityConfig(is_resumable=True)` on its `App`.

  - call: [InMemoryRunner]
    start: ["InMemoryRunner.{run,run_async,run_live,run_debug}"]
    when: *several-steps
    limit: [max_llm_calls]
    default-limit: 500
    store: {default: volatile}
    advice:
      default: >-
        Replace `InMemoryRunner` with `Runner(session_service=DatabaseSessionService(db_url=...))` and keep the session
        id. After a crash, call `run_async(user_id=..., session_id=..., invocation_id=...)` with no new message.

tools: [FunctionTool, LongRunningFunctionTool]
