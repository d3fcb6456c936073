name: supabase
title: Supabase
language: python
modules: [supabase]
checked: postgrest 2.34.3

stores:
  - {call: ["{table,from_}.{insert,upsert,update}"], does: write, kind: table, key: [receiver]}
  - {call: ["{table,from_}.select"], does: read, kind: table, key: [receiver]}
  - {call: [storage.from_.upload], does: write, kind: object, key: [0, path]}
  - {call: ["storage.from_.{download,list,exists}"], does: read, kind: object}
