name: prefect
title: Prefect
language: python
modules: [prefect, pydantic_ai.durable_exec.prefect]
checked: prefect 3.9.1 and 3.9.8

engine:
  workflow: {decorators: [flow]}
  # A task's result is kept only on request.
  unit:
    decorators: [task]
    needs: [persist_result, cache_policy, cache_key_fn, result_storage, result_storage_key, result_serializer]
    off-if: [{option: cache_policy, holds: [NO_CACHE, NONE]}, {option: refresh_cache, equals: true}]
  capabilities: [PrefectDurability, PrefectAgent]
  advice: >-
    Make each pass a `@task(persist_result=True, cache_policy=INPUTS)` that the flow calls. Results are not kept by
    default, and the default cache key holds the flow run's id, so a new run would not find them.

waits: [pause_flow_run, suspend_flow_run]
