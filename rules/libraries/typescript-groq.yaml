name: groq
title: Groq
language: typescript
modules: [groq-sdk]
checked: groq-sdk 1.6.0

steps:
  - call: [completions.create]
