name: ollama
title: Ollama
language: typescript
modules: [ollama]
checked: ollama 0.6.4

steps:
  - call: ["{chat,generate,systemone}"]
