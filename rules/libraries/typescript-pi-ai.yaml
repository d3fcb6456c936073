name: pi-ai
title: Pi AI
language: typescript
modules: ["@mariozechner/pi-ai"]
checked: "@mariozechner/pi-ai 0.73.1"

steps:
  - call: ["^{complete,completeSimple,stream,streamSimple}"]
