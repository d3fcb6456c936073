name: g4f
title: GPT4Free
language: python
modules: [g4f]
checked: g4f 8.8.6

steps:
  - call: ["ChatCompletion.{create,create_async}", completions.create]
