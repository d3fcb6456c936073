name: anthropic
title: Anthropic
language: python
modules: [anthropic]
checked: anthropic 2.10.0

steps:
  - call:
      - "{messages,completions}.{create,parse,stream}"
      - "messages.with_*_response.{create,parse}"
      - "messages.thread.{send,stream}"

runs:
  - call: [messages.tool_runner]
    unless: [{option: max_iterations, equals: 1}]
    limit: [max_iterations]
    history: [messages]
    advice:
      default: >-
        The tool runner has no store. Iterate over {name}, save each message with its tool results as it arrives, and
        pass the saved list back as `messages=` after a restart.
