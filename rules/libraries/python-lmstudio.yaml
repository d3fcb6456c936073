name: lmstudio
title: LM Studio
language: python
modules: [lmstudio]
checked: lmstudio 1.5.0

steps:
  - call: ["{respond,respond_stream,complete,complete_stream,act}"]
