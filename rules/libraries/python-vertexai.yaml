name: vertexai
title: Vertex AI
language: python
modules: [vertexai]
checked: google-cloud-aiplatform 2.13.0

steps:
  - call:
      - "{generate_content,generate_content_async,send_message,send_message_async,send_message_streaming*}"
      - "{TextGenerationModel,CodeGenerationModel}.**.predict*"
