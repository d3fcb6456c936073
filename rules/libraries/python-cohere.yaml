name: cohere
title: Cohere
language: python
modules: [cohere]
checked: cohere 7.3.1

steps:
  - call: [chat, chat_stream, generate, generate_stream]
