name: ollama
title: Ollama
language: python
modules: [ollama]
checked: ollama 0.6.3

steps:
  - call: [chat, generate]
