name: sql
title: SQL drivers (pg, postgres, mysql2, better-sqlite3, libSQL, Neon)
language: typescript
modules:
  - pg
  - pg-promise
  - postgres
  - mysql
  - mysql2
  - better-sqlite3
  - sqlite3
  - node-sqlite3-wasm
  - "@libsql/client"
  - "@neondatabase/serverless"
  - "@vercel/postgres"
  - "@planetscale/database"
  - "@electric-sql/pglite"
checked: "@types/pg 8.23.1, postgres 4.3.0, mysql2 3.27.0, @types/better-sqlite3 9.6.0, node-sqlite3-wasm 0.8.60"

stores:
  - call: ["{query,execute,exec,prepare,unsafe,sql}", "{default,neon,begin,Sql}.__call__"]
    does: sql
    kind: table
    key: [0, text, sql]
  - {call: ["Database.{run,get,all,each}"], does: sql, kind: table}
