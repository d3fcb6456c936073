name: huggingface-hub
title: Hugging Face Inference
language: python
modules: [huggingface_hub]
checked: huggingface-hub 2.8.0

steps:
  - call: ["*InferenceClient.{chat_completion,text_generation}", "*InferenceClient.chat.completions.create"]
