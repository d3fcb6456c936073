name: mistral
title: Mistral
language: typescript
modules: ["@mistralai/mistralai"]
checked: "@mistralai/mistralai 2.7.0"

steps:
  - call:
      - "{chat,fim,agents}.{complete,stream,parse,parseStream}"
      - conversations.{start,startStream,append,appendStream}
      - "{chat,chatStream}" # before 1.0
