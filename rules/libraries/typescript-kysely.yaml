name: kysely
title: Kysely
language: typescript
modules: [kysely, "@vercel/postgres-kysely"]
checked: "kysely 0.28.21"

stores:
  - {call: ["{insertInto,replaceInto,mergeInto,updateTable}"], does: write, kind: table}
  - {call: [selectFrom], does: read, kind: table}
  - {call: [sql], does: sql, kind: table}
