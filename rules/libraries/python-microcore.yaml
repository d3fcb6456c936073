name: microcore
title: MicroCore
language: python
modules: [microcore]
package: ai-microcore
checked: ai-microcore 6.9.0

steps:
  - call: ["^{llm,allm,llm_stream,llm_parallel}"]

fan-outs: [llm_parallel]
