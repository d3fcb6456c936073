name: supabase
title: Supabase
language: typescript
modules: ["@supabase/*"]
checked: "@supabase/postgrest-js 2.109.0, @supabase/storage-js 2.109.0"

stores:
  - {call: ["storage.from.{upload,update}"], does: write, kind: object, key: [receiver, 0]}
  - {call: ["storage.from.{download,list,exists}"], does: read, kind: object, key: [receiver, 0]}
  - {call: ["from.{insert,upsert,update}"], does: write, kind: table, key: [receiver]}
  - {call: [from.select], does: read, kind: table, key: [receiver]}
