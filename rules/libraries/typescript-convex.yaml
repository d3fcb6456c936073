name: convex
title: Convex
language: typescript
modules: [convex]
checked: convex 1.48.0

# A function reference does not name a table, so a deployment counts as one store.
stores:
  # An action's `ctx` comes from generated code, so its type is unknown.
  - {call: [runMutation], does: write, kind: backend, key: [], anywhere: true}
  - {call: [runQuery], does: read, kind: backend, key: [], anywhere: true}
  - {call: ["Convex*Client.mutation", fetchMutation, useMutation.__call__], does: write, kind: backend, key: []}
  - {call: ["Convex*Client.query", fetchQuery, useQuery], does: read, kind: backend, key: []}
