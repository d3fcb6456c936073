name: huggingface
title: Hugging Face Inference
language: typescript
modules: ["@huggingface/inference"]
checked: "@huggingface/inference 4.13.30"

steps:
  - call: ["{chatCompletion,chatCompletionStream,textGeneration,textGenerationStream}"]
