name: cerebras
title: Cerebras
language: python
modules: [cerebras.cloud.sdk]
checked: ""

steps:
  - call: [completions.create]
