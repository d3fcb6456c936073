name: replicate
title: Replicate
language: python
modules: [replicate]
checked: replicate 1.0.7

# `run` is left out: the same call runs image and audio models. Only text is streamed.
steps:
  - call: ["^{stream,async_stream}", "Client.{stream,async_stream}"]
