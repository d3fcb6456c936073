name: orchid-orm
title: Orchid ORM
language: typescript
modules: [orchid-orm, pqb]
checked: orchid-orm 1.78.4, pqb 0.73.3

stores:
  - call: ["{create,createMany,insert,insertMany,update,updateMany,upsert,orCreate,increment}"]
    does: write
    kind: table
    key: [path]
  - call: ["{find,findBy,findOptional,findByOptional,where,exists,take,takeOptional}"]
    does: read
    kind: table
    key: [path]
