name: transformers
title: Transformers
language: python
modules: [transformers]
checked: transformers 5.27.1

# `pipeline(...)` is left out: the same call classifies, embeds or transcribes.
steps:
  - call:
      - "{*ForCausalLM,*LMHeadModel,AutoModelForSeq2SeqLM,AutoModelForImageTextToText}.**.generate"
      - TextGenerationPipeline.__call__
