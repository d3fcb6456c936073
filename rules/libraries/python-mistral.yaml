name: mistral
title: Mistral
language: python
modules: [mistralai]
checked: mistralai 3.12.0

steps:
  - call:
      - "{chat,agents,fim}.{complete,complete_async,stream,stream_async,parse,parse_async,parse_stream*}"
      - "conversations.{start*,append*,run_async,run_stream_async}"
      # Before 1.0.
      - "{MistralClient,MistralAsyncClient}.{chat,chat_stream}"
