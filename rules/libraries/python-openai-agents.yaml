name: openai-agents
title: OpenAI Agents SDK
language: python
modules: [agents]
checked: openai-agents 0.24.0 and 0.28.0

runs:
  - call: ["Runner.{run,run_sync,run_streamed}"]
    # A `SandboxAgent` has a shell and files unasked.
    when: [{option: tools}, {option: handoffs}, {option: mcp_servers}, {option: sandbox}]
    unless:
      - {option: max_turns, equals: 1, own: true}
      # The provider runs these tools inside one reply.
      - option: tools
        only: ["{WebSearch,FileSearch,CodeInterpreter,ImageGeneration,HostedMCP}Tool"]
        without: [handoffs, mcp_servers, sandbox]
    limit: [max_turns]
    default-limit: 10
    # Any run under the same session id loads the history. `RunState` comes from a returned result, so it is no store.
    store:
      options: [session, conversation_id]
      needs-path: [SQLiteSession, AsyncSQLiteSession, AdvancedSQLiteSession]
      path-option: db_path
      id: [session_id, session]
    advice:
      default: >-
        Pass `session=SQLiteSession(run_id, "sessions.db")` to {name}, with an id that a restart can find. After a
        crash, continue with `Runner.run(agent, [], session=session)`.
      volatile-store: >-
        Give the session a file, as in `SQLiteSession(run_id, "sessions.db")`: with no `db_path` it is in memory. After
        a crash, continue with `Runner.run(agent, [], session=session)`.

new-ids: [{call: [OpenAIConversationsSession], unless: [conversation_id]}]
wraps: ["*Agent.clone", EncryptedSession, OpenAIResponsesCompactionSession]
tools: [function_tool, FunctionTool]
