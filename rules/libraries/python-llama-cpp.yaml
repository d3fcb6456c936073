name: llama-cpp
title: llama.cpp
language: python
modules: [llama_cpp]
checked: no release

steps:
  - call: ["{Llama,from_pretrained}.{__call__,create_completion,create_chat_completion*}"]
