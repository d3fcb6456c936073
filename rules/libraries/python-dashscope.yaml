name: dashscope
title: DashScope
language: python
modules: [dashscope]
checked: ""

steps:
  - call: ["{*Generation,*MultiModalConversation,Application}.call"]
