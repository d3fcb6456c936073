name: adalflow
title: AdalFlow
language: python
modules: [adalflow]
checked: adalflow 1.1.3

steps:
  - call: ["Generator.{call,acall,forward,__call__}"]
  - call: ["*Client.{call,acall}"]
    unless: embed
