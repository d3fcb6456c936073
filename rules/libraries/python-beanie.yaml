name: beanie
title: Beanie
language: python
modules: [beanie]
checked: beanie 2.2.0

stores:
  - call:
      - "Document.**.{insert,insert_one,insert_many,create,save,save_changes,replace,replace_one,replace_many}"
      - "Document.**.{update,update_one,update_many,update_all,upsert,set,inc}"
    does: write
    kind: table
    key: [receiver]
  - call: ["Document.{get,find,find_one,find_many,find_all,all,count,distinct,aggregate}"]
    does: read
    kind: table
    key: [receiver]
