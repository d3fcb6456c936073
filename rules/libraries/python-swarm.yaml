name: swarm
title: OpenAI Swarm
language: python
modules: [swarm]
checked: openai-swarm 0.1.1

runs:
  - call: ["Swarm.{run,run_and_stream}"]
    when: [{option: functions}]
    unless: [{option: max_turns, equals: 1}, {option: execute_tools, equals: false}]
    limit: [max_turns]
    history: [messages, 1]
    advice:
      default: >-
        Swarm has no store. Call {name} with `max_turns=1` in a loop, save the messages and the active agent's name
        after each turn, and pass them back after a restart.
