name: huggingface-hub
title: Hugging Face Inference
language: python
modules: [huggingface_hub]
checked: ""

steps:
  - call: ["*InferenceClient.{chat_completion,text_generation}", "*InferenceClient.chat.completions.create"]
