name: azure-storage
title: Azure Blob Storage
language: python
modules: [azure.storage.blob]
checked: azure-storage-blob 12.31.1

stores:
  - {call: ["{get_blob_client,BlobClient}.**.{upload_blob,append_block}"], does: write, kind: object, key: [receiver]}
  - {call: ["{get_blob_client,BlobClient}.**.{download_blob,exists}"], does: read, kind: object, key: [receiver]}
  - {call: ["{get_container_client,ContainerClient}.upload_blob"], does: write, kind: object, key: [0, name]}
  - {call: ["{get_container_client,ContainerClient}.download_blob"], does: read, kind: object, key: [0, blob]}
  - {call: [list_blobs, list_blob_names], does: read, kind: object, key: [0, name_starts_with]}
