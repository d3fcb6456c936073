name: knex
title: Knex
language: typescript
modules: [knex]
checked: "knex 3.3.0"

stores:
  - {call: ["{insert,update,upsert,increment}"], does: write, kind: table, key: [receiver]}
  - {call: [batchInsert], does: write, kind: table}
  - {call: [select.from], does: read, kind: table}
  - {call: ["{select,first,pluck,count,max,where*}"], does: read, kind: table, key: [receiver]}
  - {call: [raw], does: sql, kind: table}
