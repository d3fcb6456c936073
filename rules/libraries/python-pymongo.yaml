name: pymongo
title: MongoDB
language: python
modules: [pymongo, motor]
checked: pymongo 4.20.3

stores:
  - call: ["{insert,update,replace}_one", "{insert,update}_many", "find_one_and_{update,replace}", bulk_write]
    does: write
    kind: table
    key: [receiver]
    anywhere: true
  - {call: [find_one, count_documents], does: read, kind: table, key: [receiver], anywhere: true}
  - {call: [find, distinct, aggregate], does: read, kind: table, key: [receiver]}
