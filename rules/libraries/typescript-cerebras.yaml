name: cerebras
title: Cerebras
language: typescript
modules: ["@cerebras/cerebras_cloud_sdk"]
checked: "@cerebras/cerebras_cloud_sdk 1.91.0"

steps:
  - call: [completions.create]
