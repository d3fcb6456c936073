name: perplexity
title: Perplexity
language: typescript
modules: ["@perplexity-ai/perplexity_ai"]
checked: "@perplexity-ai/perplexity_ai 0.38.5"

steps:
  - call: [completions.create, responses.create]
