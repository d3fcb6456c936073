name: ag2
title: AG2
language: python
modules: [ag2]
checked: ag2 1.2.1

runs:
  - call: ["Agent.{ask,run}"]
    when: [{option: tools}, {call: [Agent.tool]}]
    store:
      options: [stream]
      volatile: [MemoryStream]
      resume: [{call: [Agent.resume]}]
    advice:
      default: >-
        Pass `stream=RedisStream(url, id=run_id)` to {name}, with an id that a restart can find. After a crash, continue
        with `agent.resume(*await stream.history.get_events(), stream=stream)`.

tools: [tool]
