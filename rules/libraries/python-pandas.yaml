name: pandas
title: pandas and Polars
language: python
modules: [pandas, polars]
checked: pandas 3.1.2

stores:
  - {call: ["to_{csv,parquet,excel,pickle,feather}"], does: write, kind: file, anywhere: true}
  - {call: [to_json, "write_{csv,parquet,json,ndjson,excel}"], does: write, kind: file}
  - {call: ["{read,scan}_{csv,parquet,json,ndjson,excel,pickle,feather}"], does: read, kind: file}
  - {call: [to_sql], does: write, kind: table}
  - {call: [read_sql, read_sql_query], does: sql, kind: table}
  - {call: [read_sql_table], does: read, kind: table}

fan-outs: [apply, progress_apply, map, progress_map, applymap, map_elements]
