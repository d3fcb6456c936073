name: mongoengine
title: MongoEngine
language: python
modules: [mongoengine]
checked: mongoengine 0.29.3

stores:
  - {call: ["*Document.**.{save,create,insert,update,update_one,upsert_one,modify}"], does: write, kind: table, key: [receiver]}
  - {call: ["*Document.objects", "objects.{get,filter,all,first,count,distinct}"], does: read, kind: table, key: [receiver]}
