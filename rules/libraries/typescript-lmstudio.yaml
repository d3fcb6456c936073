name: lmstudio
title: LM Studio
language: typescript
modules: ["@lmstudio/sdk"]
checked: "@lmstudio/sdk 2.0.0"

steps:
  - call: ["{respond,complete,act}"]
