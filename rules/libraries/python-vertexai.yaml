name: vertexai
title: Vertex AI
language: python
modules: [vertexai]
checked: ""

steps:
  - call:
      - "{generate_content,generate_content_async,send_message,send_message_async,send_message_streaming*}"
      - "{TextGenerationModel,CodeGenerationModel}.**.predict*"
