name: agentscope
title: AgentScope
language: python
modules: [agentscope]
checked: agentscope 2.0.11

steps:
  - call: ["{*ChatModel,ChatModelBase,OpenAIResponseModel}.__call__"]
  - call: ["{Agent,ReActAgent,DialogAgent}.{__call__,reply,reply_stream}"]
