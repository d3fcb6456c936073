name: prisma
title: Prisma
language: typescript
modules: ["@prisma/client", ".prisma/client"]
checked: ""

# The client is often generated into the project, so its type is unknown.
stores:
  - call: ["{findUnique,findUniqueOrThrow,findFirst,findFirstOrThrow,findMany}"]
    does: read
    kind: table
    key: [path]
    anywhere: true
  - call: ["{upsert,createMany,createManyAndReturn,updateMany}", "{prisma,PrismaClient,db,tx}.*.{create,update}"]
    does: write
    kind: table
    key: [path]
    anywhere: true
  - {call: ["{count,aggregate,groupBy}"], does: read, kind: table, key: [path]}
  - {call: ["{create,update}"], does: write, kind: table, key: [path]}
  - {call: ["{$queryRaw,$queryRawUnsafe,$executeRaw,$executeRawUnsafe}"], does: sql, kind: table, anywhere: true}
