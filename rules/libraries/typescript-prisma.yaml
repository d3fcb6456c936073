name: prisma
title: Prisma
language: typescript
modules: ["@prisma/client", ".prisma/client", "@/generated/prisma", "@/app/generated/prisma", "@/lib/generated/prisma"]
checked: "@prisma/client 7.10.1"

# The client is often generated into the project, where its type is unknown and only distinctive names count.
stores:
  - call: ["{findUnique,findUniqueOrThrow,findFirst,findFirstOrThrow,findMany}"]
    does: read
    kind: table
    key: [path]
    anywhere: true
  - {call: ["{upsert,createMany,createManyAndReturn,updateMany}"], does: write, kind: table, key: [path], anywhere: true}
  - {call: ["{count,aggregate,groupBy}"], does: read, kind: table, key: [path]}
  - {call: ["{prisma*,db,tx}.*.{create,update}"], does: write, kind: table, key: [path], anywhere: true}
  - {call: ["{create,update}"], does: write, kind: table, key: [path]}
  - {call: ["{$queryRaw,$queryRawUnsafe,$executeRaw,$executeRawUnsafe}"], does: sql, kind: table, anywhere: true}
