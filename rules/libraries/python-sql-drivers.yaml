name: sql-drivers
title: SQL drivers
language: python
modules: [psycopg, psycopg2, psycopg_pool, asyncpg, aiosqlite, pymysql, aiomysql, mysql.connector, pyodbc, duckdb, databases]
checked: psycopg 3.3.11, asyncpg 0.32.0, databases 0.9.0

stores:
  - {call: ["{execute,executemany,executescript,execute_fetchall,fetch,fetchrow,fetchval}"], does: sql, kind: table}
  - {call: ["Database.{execute_many,fetch_all,fetch_one,fetch_val,iterate}"], does: sql, kind: table}
  - {call: [execute_values, execute_batch], does: sql, kind: table, key: [1]}
