name: together
title: Together
language: python
modules: [together]
checked: together 3.7.0

steps:
  - call: [completions.create, "Complete.{create,create_streaming}"]
