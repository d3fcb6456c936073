name: drizzle
title: Drizzle ORM
language: typescript
modules: [drizzle-orm]
checked: "drizzle-orm 0.45.4"

stores:
  - {call: ["{insert,update}"], does: write, kind: table}
  - {call: ["{select,selectDistinct,selectDistinctOn}.from", "{innerJoin,leftJoin,$count}"], does: read, kind: table}
  - {call: ["query.*.{findMany,findFirst}"], does: read, kind: table, key: [path]}
  - {call: [sql], does: sql, kind: table}
