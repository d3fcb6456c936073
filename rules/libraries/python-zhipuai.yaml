name: zhipuai
title: Zhipu AI
language: python
modules: [zhipuai, zai]
checked: zhipuai 2.1.5.20250825

steps:
  - call: [completions.create, "model_api.{invoke,sse_invoke}"]
