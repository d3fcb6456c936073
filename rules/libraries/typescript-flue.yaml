name: flue
title: Flue
language: typescript
modules: ["@flue/runtime"]
checked: "@flue/runtime 2.3.0"

steps:
  - call: ["{FlueSession,session}.{prompt,skill,task}"]
