name: tortoise
title: Tortoise ORM
language: python
modules: [tortoise]
checked: tortoise-orm 1.1.9

stores:
  - {call: ["Model.**.{save,create,update,*_or_create,bulk_*}"], does: write, kind: table, key: [receiver]}
  - {call: ["Model.{get,get_or_none,filter,exclude,all,first,exists}"], does: read, kind: table, key: [receiver]}
  - {call: ["execute_query*"], does: sql, kind: table}
