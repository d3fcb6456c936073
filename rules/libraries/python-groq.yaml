name: groq
title: Groq
language: python
modules: [groq]
checked: groq 1.7.0

steps:
  - call: [completions.create, "completions.with_*_response.create"]
