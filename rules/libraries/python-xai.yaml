name: xai
title: xAI
language: python
modules: [xai_sdk]
checked: xai-sdk 1.21.0

# `chat.create` only builds the request.
steps:
  - call: ["chat.create.{sample,sample_batch,stream,stream_batch,parse,defer}"]
