name: cohere
title: Cohere
language: typescript
modules: [cohere-ai]
checked: cohere-ai 8.1.0

steps:
  - call: ["{chat,chatStream,generate,generateStream}"]
