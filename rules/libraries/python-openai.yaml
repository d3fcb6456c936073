name: openai
title: OpenAI
language: python
modules: [openai]
checked: openai 3.51.0 and 0.28.1

steps:
  - call:
      - "{completions,responses}.{create,parse,stream}"
      - "{completions,responses}.with_*_response.{create,parse}"
      # Before 1.0.
      - "{ChatCompletion,Completion}.{create,acreate}"
  # An assistant's run lives on the provider's side: starting one is a step, and asking after it is not.
  - call: ["threads.runs.{create,create_and_poll,create_and_stream,stream}", "threads.create_and_run*"]
