name: temporal
title: Temporal
language: python
modules: [temporalio, pydantic_ai.durable_exec.temporal]
checked: temporalio 1.35.0

engine:
  workflow: {decorators: [workflow.defn, workflow.run]}
  unit:
    calls:
      - "workflow.{execute,start}_activity*"
      - "workflow.{execute,start}_local_activity*"
      - "workflow.{execute,start}_child_workflow"
    decorators: [activity.defn]
  capabilities: [TemporalAgent, TemporalDurability]
  adapters:
    - "{OpenAIAgentsPlugin,LangGraphPlugin}"
    - "{openai_agents,langgraph,google_adk*,strands*,deepagents,google_genai}.**.*Plugin"
  advice: >-
    Temporal records an activity only when it returns. Move the loop into the workflow and call
    `workflow.execute_activity` on each pass, or save its place with `activity.heartbeat(...)` and start from
    `activity.info().heartbeat_details`.

# An activity can keep its own place: a retry gets the last heartbeat back.
stores:
  - {call: [activity.heartbeat], does: write, kind: key, key: [path]}
  - {call: [activity.info], does: read, kind: key, key: [path]}

waits: [workflow.wait_condition]
