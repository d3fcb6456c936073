name: openai-agents
title: OpenAI Agents SDK
language: typescript
modules: ["@openai/agents", "@openai/agents-core", "@openai/agents-openai"]
checked: "@openai/agents 0.20.0"

runs:
  - call: [^run, Runner.run]
    when: &several-steps [{option: tools}, {option: handoffs}, {option: mcpServers}, {option: sandbox}]
    unless:
      - &one-turn {option: maxTurns, equals: 1, own: true}
      # The provider runs these tools inside one reply.
      - &hosted
        option: tools
        only: ["{webSearch,fileSearch,codeInterpreter,imageGeneration,hostedMcp}Tool"]
        without: [handoffs, mcpServers, sandbox]
      - {option: conversationId, without: [session]}
    limit: [maxTurns]
    default-limit: 10
    store:
      options: [session]
      volatile: [MemorySession]
      needs-path: [OpenAIResponsesCompactionSession]
      path-option: underlyingSession
      writes: at-end
    history: [1]
    advice:
      default: >-
        Run {name} with `stream: true`, save `result.history` at each tool output, and pass the saved history as the
        input at the next start. A `session` is not enough, because it is written when the run ends.

  # The provider adds each response to the conversation.
  - call: [^run, Runner.run]
    when: *several-steps
    unless: [*one-turn, *hosted]
    limit: [maxTurns]
    default-limit: 10
    store: {default: durable, id: [conversationId]}
    advice:
      default: Give {name} a `conversationId` that a restart can find.

wraps: [Agent.clone]
tools: [tool]
