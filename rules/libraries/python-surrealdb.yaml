name: surrealdb
title: SurrealDB
language: python
modules: [surrealdb]
checked: surrealdb 2.0.0

stores:
  - {call: ["*Surreal*.{create,insert,update,upsert,merge,patch}"], does: write, kind: table}
  - {call: ["*Surreal*.select"], does: read, kind: table}
  - {call: ["*Surreal*.query"], does: sql, kind: table}
