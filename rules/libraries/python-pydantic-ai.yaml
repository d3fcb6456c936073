name: pydantic-ai
title: Pydantic AI
language: python
modules: [pydantic_ai, pydantic_ai_harness]
checked: pydantic-ai-slim 2.68.0 and 2.82.0, pydantic-ai-harness 0.62.0 and 0.81.0

steps:
  - call: ["direct.model_request*"]

runs:
  - call: ["Agent.{run,run_sync,run_stream,run_stream_sync,run_stream_events,iter}"]
    when:
      - {option: tools}
      - {option: toolsets}
      - {option: mcp_servers}
      - option: capabilities
        holds: [MCP, Toolset, "{Coder,Shell,FileSystem,Skills,SubAgents,Planning,ComputerUse,BrowserUse,*Browser}"]
      - {call: ["Agent.{tool,tool_plain,toolset}"]}
    limit: [request_limit]
    default-limit: 50
    # The harness's `StepPersistence(store=...)`.
    store:
      options: [store]
      volatile: [InMemoryStepStore]
      resume: [{call: [continue_run], anywhere: true}]
    history: [message_history]
    advice:
      default: >-
        Drive {name} with `agent.iter(...)`, save `run.all_messages()` after each node, and pass them back as
        `message_history=` with no prompt. Or add `DBOSDurability` or `TemporalDurability` and run it in a workflow.
      volatile-store: >-
        Give `StepPersistence` a `FileStepStore` or a `SqliteStepStore`. After a crash, pass
        `await continue_run(store, run_id=...)` to {name} as `message_history=`.
      no-resume: After a crash, pass the saved messages to {name} as `message_history=`, with no prompt.

  # The wrapper opens a workflow of its own, which `DBOS.launch()` recovers.
  - call: ["DBOSAgent.{run,run_sync}"]
    store: {default: durable}
    advice:
      default: Call `DBOS.launch()` at start-up, and make the body of each tool of {name} a `@DBOS.step()`.

tools: ["Agent.{tool,tool_plain}", Tool, FunctionToolset.tool]
