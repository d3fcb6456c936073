name: cloudflare-workflows
title: Cloudflare Workflows
language: typescript
modules: ["cloudflare:workers", agents, "@cloudflare/workers-types"]
checked: "@cloudflare/workers-types 5.20261217.1, agents 0.33.0"

engine:
  workflow: {bases: [WorkflowEntrypoint, AgentWorkflow]}
  unit: {calls: [do]}
  advice: >-
    Keep the loop in the workflow's `run`, and wrap each pass in its own `step.do`, under a name made from the item.

waits: [waitForEvent, waitForApproval]
