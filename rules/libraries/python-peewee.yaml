name: peewee
title: peewee
language: python
modules: [peewee, playhouse]
checked: peewee 4.5.3

stores:
  - call: ["Model.**.{save,create,insert,insert_many,update,replace,get_or_create,bulk_create,bulk_update}"]
    does: write
    kind: table
    key: [receiver]
  - {call: ["Model.{select,get,get_or_none,get_by_id,filter}"], does: read, kind: table, key: [receiver]}
  - {call: [execute_sql], does: sql, kind: table}
