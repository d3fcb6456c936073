name: datasets
title: Hugging Face Datasets
language: python
modules: [datasets]
checked: datasets 5.2.0

stores:
  - {call: [save_to_disk, "to_{json,csv,parquet}"], does: write, kind: file}
  - {call: [load_from_disk, "from_{json,csv,parquet}"], does: read, kind: file}
  - {call: [push_to_hub], does: write, kind: object}
  - {call: [load_dataset], does: read, kind: object}

fan-outs: [map]
