name: transformers
title: Transformers.js
language: typescript
modules: ["@huggingface/transformers", "@xenova/transformers"]
package: "@huggingface/transformers"
checked: "@huggingface/transformers 4.3.2"

steps:
  - call: ["*ForCausalLM.**.generate"]
  # The same call also classifies, embeds and transcribes.
  - call: [pipeline.__call__]
    task: [text-generation, text2text-generation]
