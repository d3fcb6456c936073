name: dagster
title: Dagster
language: python
modules: [dagster]
checked: dagster 1.13.35

# In a job, calling an op only declares it. A retried run starts from the op that failed.
engine:
  workflow: {decorators: [job, graph, graph_asset, graph_multi_asset]}
  unit: {decorators: [op]}
  advice: Dagster stores an op's output only when it returns. Make each pass an op of its own, mapped over a `DynamicOut`.
