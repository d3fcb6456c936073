name: typeorm
title: TypeORM
language: typescript
modules: [typeorm]
checked: "typeorm 1.1.4"

stores:
  - {call: ["{manager,EntityManager}.{save,insert,update,upsert,increment}"], does: write, kind: table}
  - {call: ["{manager,EntityManager}.{find*,exists*,count*}"], does: read, kind: table}
  - {call: ["{*Repository,BaseEntity}.{save,insert,update,upsert,increment}"], does: write, kind: table, key: [receiver]}
  - {call: ["{*Repository,BaseEntity}.{find*,exists*,count*}", "{getOne,getMany}"], does: read, kind: table, key: [receiver]}
  - {call: [query], does: sql, kind: table}
