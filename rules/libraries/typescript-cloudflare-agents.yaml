name: cloudflare-agents
title: Cloudflare Agents
language: typescript
modules: [agents, "@cloudflare/ai-chat"]
checked: agents 0.33.0

stores:
  - {call: [sql], does: sql, kind: table}
  - {call: [setState], does: write, kind: key, key: []}
  - {call: [state], does: read, kind: key, key: []}

engine:
  workflow: {calls: [runFiber, startFiber]}
  unit: {}
  adapters: [stash]
  advice: >-
    Call `stash` with the position and the results after each step of the fiber, and continue from that snapshot in
    `onFiberRecovered`.
