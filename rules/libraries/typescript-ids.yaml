name: ids
title: Id generators (uuid, nanoid, cuid2, ulid)
language: typescript
modules: [uuid, nanoid, "@paralleldrive/cuid2", ulid]
checked: "uuid 14.0.3, nanoid 5.1.16"

# uuid's v3 and v5 are made from a name, so they are the same at each start.
fresh: ["{v1,v4,v6,v7,nanoid,createId,ulid}", customAlphabet.__call__]
