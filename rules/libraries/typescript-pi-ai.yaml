name: pi-ai
title: Pi AI
language: typescript
modules: ["@mariozechner/pi-ai", "@earendil-works/pi-ai"]
checked: "@mariozechner/pi-ai 0.73.1, @earendil-works/pi-ai 1.10.0"

steps:
  - call: ["^{complete,completeSimple,stream,streamSimple}"]
  - call: ["{*Models,*Provider,ProviderStreams,*Api}.{complete,completeSimple,stream,streamSimple}"]
