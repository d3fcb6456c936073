name: cloudflare-workers
title: Cloudflare Workers AI, KV, R2, D1 and Durable Objects
language: typescript
modules: [builtins, "cloudflare:workers", "@cloudflare/workers-types", agents]
checked: "@cloudflare/workers-types 5.20261217.1"

# The bindings' types are globals.
steps:
  - call: ["{Ai,AI}.run"]
    unless: bge # the embedding models

stores:
  - {call: ["{KVNamespace,DurableObjectStorage,storage,kv}.put"], does: write, kind: key}
  - {call: ["{KVNamespace,DurableObjectStorage,storage,kv}.{get,getWithMetadata,list}"], does: read, kind: key}
  - {call: [R2Bucket.put], does: write, kind: object}
  - {call: ["R2Bucket.{get,head,list}"], does: read, kind: object}
  - {call: ["D1Database.{prepare,exec}", "{sql,SqlStorage}.exec"], does: sql, kind: table}
