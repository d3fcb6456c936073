name: together
title: Together AI
language: typescript
modules: [together-ai]
checked: together-ai 0.52.0

steps:
  - call: [completions.create]
