name: zhipuai
title: Zhipu AI
language: python
modules: [zhipuai, zai]
checked: ""

steps:
  - call: [completions.create, "model_api.{invoke,sse_invoke}"]
