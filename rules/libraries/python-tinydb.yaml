name: tinydb
title: TinyDB
language: python
modules: [tinydb]
checked: tinydb 4.9.0

stores:
  - {call: ["{TinyDB,table}.{insert,insert_multiple,update,update_multiple,upsert}"], does: write, kind: table, key: [receiver]}
  - {call: ["{TinyDB,table}.{get,search,contains,count,all}"], does: read, kind: table, key: [receiver]}
