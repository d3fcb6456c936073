name: langgraph-sdk
title: LangGraph SDK
language: python
modules: [langgraph_sdk]
checked: langgraph-sdk 0.4.17

# `create` only starts a run in the server, and does not wait for it.
steps:
  - call: ["runs.{wait,stream}"]
