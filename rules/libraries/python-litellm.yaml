name: litellm
title: LiteLLM
language: python
modules: [litellm]
checked: litellm 1.114.2

steps:
  - call:
      - "{completion,acompletion,text_completion,atext_completion,responses,aresponses}"
      - "{completion,acompletion,responses,aresponses}_with_retries"
      - batch_completion
      - chat.completions.create

fan-outs: [batch_completion]
