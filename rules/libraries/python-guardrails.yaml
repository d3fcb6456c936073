name: guardrails
title: Guardrails AI
language: python
modules: [guardrails]
package: guardrails-ai
checked: guardrails-ai 0.11.0

# `validate` and `parse` only check a reply.
steps:
  - call: ["{Guard,AsyncGuard}.**.__call__"]
