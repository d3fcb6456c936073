name: genkit
title: Genkit
language: typescript
modules: [genkit, "@genkit-ai/ai"]
checked: genkit 1.42.0, @genkit-ai/middleware 0.7.0

steps:
  - call: &calls
      - "{generate,generateStream}"
      - "{definePrompt,prompt}.{__call__,stream}"
  - call: ["chat.{send,sendStream}"]

runs:
  - call: *calls
    when: &has-tools [{option: tools}, {option: use, holds: ["^{agents,artifacts,filesystem,skills}"]}]
    unless: [{option: returnToolRequests, equals: true}]
    limit: [maxTurns]
    default-limit: 5
    advice:
      default: &advice >-
        Genkit saves nothing within a turn. Call `generate` with `returnToolRequests: true`, run the tools in your own
        loop, save `response.messages` after each pass, and pass the saved ones as `messages` at the next start.

  - call: [defineAgent, definePromptAgent]
    when: *has-tools
    limit: [maxTurns]
    default-limit: 5
    store: {options: [store], volatile: [InMemorySessionStore], writes: at-end}
    advice: {default: *advice}

tools: [defineTool, dynamicTool, tool]
