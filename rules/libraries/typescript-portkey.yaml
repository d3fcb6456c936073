name: portkey
title: Portkey
language: typescript
modules: [portkey-ai]
checked: portkey-ai 3.1.0

steps:
  - call: ["completions.{create,stream}", responses.create]
