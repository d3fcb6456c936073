name: replicate
title: Replicate
language: python
modules: [replicate]
checked: ""

# The same calls run image and audio models, which take no `system_prompt` but cannot be told apart here. Only the
# streaming calls are for text alone.
steps:
  - call: ["^{stream,async_stream}", "Client.{stream,async_stream}"]
  - call: ["^{run,async_run}", "Client.{run,async_run}"]
    unless: image
