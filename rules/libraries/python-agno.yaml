name: agno
title: Agno
language: python
modules: [agno]
checked: agno 3.1.10

runs:
  - call: [Agent]
    start: ["Agent.{run,arun,print_response,aprint_response}"]
    # Each of these gives the model tools.
    when:
      - {option: tools}
      - {option: team}
      - {option: skills}
      - {option: filesystem}
      - {option: knowledge, without: [search_knowledge]}
      - {option: knowledge_retriever, without: [search_knowledge]}
      - {option: search_knowledge}
    limit: [tool_call_limit]
    store: &store
      options: [db, storage]
      volatile: [InMemoryDb]
      writes: at-end
      each-step-if: [{option: checkpoint, equals: tool-batch}]
      resume: [{call: [continue_run, acontinue_run]}]
      id: [session_id]
    host: &host {calls: [AgentOS]}
    advice: &advice
      default: >-
        Give {name} `db=SqliteDb(db_file=...)` and `checkpoint="tool-batch"`; with `db=` alone, the run is written only
        when it ends. After a crash, call `continue_run(run_id=..., session_id=...)`.

  - call: [Team]
    start: ["Team.{run,arun,print_response,aprint_response}"]
    store: *store
    host: *host
    advice: *advice

  # A workflow is written when it ends, pauses or is cancelled, and `continue_run` takes only a paused one.
  - call: [Workflow]
    start: ["Workflow.{run,arun,print_response,aprint_response}"]
    store: {options: [db, storage], volatile: [InMemoryDb], writes: at-end}
    advice:
      default: >-
        Agno cannot continue a workflow that was killed. Have each step of {name} write its output under a stable key,
        and return that output when it is already there.

tools: [tools.tool]
