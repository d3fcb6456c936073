name: portkey
title: Portkey
language: python
modules: [portkey_ai]
checked: portkey-ai 2.3.4

steps:
  - call: ["completions.{create,parse,stream}", responses.create]
