name: dashscope
title: DashScope
language: python
modules: [dashscope]
checked: dashscope 2.0.2

steps:
  - call: ["{Generation,AioGeneration,CodeGeneration,Conversation,Application}.call"]
  - call: ["*MultiModalConversation.call"]
    unless: tts
