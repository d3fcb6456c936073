name: transformers
title: Transformers
language: python
modules: [transformers]
checked: transformers 5.27.1

steps:
  - call:
      - "{*ForCausalLM,*LMHeadModel,AutoModelForSeq2SeqLM,AutoModelForImageTextToText}.**.generate"
      - "{*VL*ForConditionalGeneration,Llava*,Gemma*ForConditionalGeneration,AutoModelForVision2Seq}.**.generate"
      - TextGenerationPipeline.__call__
  # The same call also classifies, embeds and transcribes.
  - call: [pipeline.__call__]
    task: [text-generation, text2text-generation, image-text-to-text]
