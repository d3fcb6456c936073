name: aisuite
title: aisuite
language: python
modules: [aisuite]
checked: aisuite 0.2.0

steps:
  - call: [completions.create]

runs:
  # Given `max_turns`, the client runs the tools and asks again by itself.
  - call: [completions.create]
    when: [{option: max_turns, at-least: 2}]
    limit: [max_turns]
    history: [messages]
    advice:
      default: >-
        The automatic tool loop has no store. Leave `max_turns` out of {name}, run the tool loop yourself, and save
        `messages` after each turn.
