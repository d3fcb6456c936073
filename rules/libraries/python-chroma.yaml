name: chroma
title: Chroma
language: python
modules: [chromadb]
checked: chromadb 1.5.9

# `query` finds similar texts for a prompt, and tells nothing of a run's progress. `Client()` is in memory.
stores:
  - call: ["{PersistentClient,*HttpClient,CloudClient}.*_collection.{add,upsert,update}"]
    does: write
    kind: table
    key: [receiver]
  - call: ["{PersistentClient,*HttpClient,CloudClient}.*_collection.{get,count}"]
    does: read
    kind: table
    key: [receiver]
