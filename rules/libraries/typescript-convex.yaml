name: convex
title: Convex
language: typescript
modules: [convex]
checked: ""

# `ctx` comes from generated code, so its type is unknown. A document's id does not name its table, nor does a
# function reference, so a deployment counts as one store.
stores:
  - call: ["ctx.db.{insert,patch,replace}", ctx.runMutation]
    does: write
    kind: backend
    key: []
    anywhere: true
  - call: ["ctx.db.{get,query}", ctx.runQuery]
    does: read
    kind: backend
    key: []
    anywhere: true
  - {call: ["Convex*Client.mutation", fetchMutation, useMutation.__call__], does: write, kind: backend, key: []}
  - {call: ["Convex*Client.query", fetchQuery, useQuery], does: read, kind: backend, key: []}
