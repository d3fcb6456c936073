name: bigquery
title: BigQuery
language: typescript
modules: ["@google-cloud/bigquery"]
checked: "@google-cloud/bigquery 8.3.1"

stores:
  - {call: [table.insert], does: write, kind: table, key: [receiver]}
  - {call: [table.getRows], does: read, kind: table, key: [receiver]}
  - {call: [query, createQueryJob], does: sql, kind: table}
