name: together
title: Together
language: python
modules: [together]
checked: ""

steps:
  - call: [completions.create, "Complete.{create,create_streaming}"]
