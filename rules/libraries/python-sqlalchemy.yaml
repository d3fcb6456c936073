name: sqlalchemy
title: SQLAlchemy and SQLModel
language: python
modules: [sqlalchemy, sqlmodel, flask_sqlalchemy]
checked: SQLAlchemy 2.1.10

stores:
  - {call: ["{*Session,*session,*sessionmaker}.**.{add,add_all,merge,bulk_save_objects}"], does: write, kind: table}
  - {call: ["{*Session,*session,*sessionmaker}.**.bulk_{insert,update}_mappings"], does: write, kind: table}
  # A commit writes whatever was changed on the session's objects.
  - {call: ["{*Session,*session,*sessionmaker}.**.{commit,begin}"], does: write, kind: table, key: [receiver]}
  - {call: ["{db,*session}.commit"], does: write, kind: table, key: [receiver], anywhere: true}
  - {call: ["{db,*session}.query"], does: read, kind: table, anywhere: true}
  - {call: ["Model.query.{all,count,filter,filter_by,first,get,get_or_404,order_by}"], does: read, kind: table, key: [receiver]}
  - {call: ["^{insert,update}", "{sql,expression,postgresql,sqlite,mysql}.{insert,update}"], does: write, kind: table}
  - {call: ["query.**.update", "Table.{insert,update}"], does: write, kind: table, key: [receiver]}
  - {call: [select, "{*Session,*session,*sessionmaker,__call__,begin}.{query,get,get_one}"], does: read, kind: table}
  - {call: [text, exec_driver_sql], does: sql, kind: table}
