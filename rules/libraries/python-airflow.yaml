name: airflow
title: Airflow
language: python
modules: [airflow]
checked: apache-airflow-task-sdk 1.4.0

# In a DAG, calling a task only declares it. The scheduler runs it, and keeps what it returns.
engine:
  workflow: {decorators: [dag, task_group]}
  unit: {decorators: [task, "task.*"]}
  advice: Airflow records a task only when it returns. Make each pass a task of its own, with `task.expand(...)`.
