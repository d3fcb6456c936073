name: cerebras
title: Cerebras
language: python
modules: [cerebras.cloud.sdk]
checked: cerebras-cloud-sdk 2.0.0

steps:
  - call: [completions.create]
