name: object-stores
title: Object stores (Google Cloud Storage, Azure Blob, Vercel Blob, Netlify Blobs, MinIO)
language: typescript
modules: ["@google-cloud/storage", "@azure/storage-blob", "@vercel/blob", "@netlify/blobs", minio]
checked: "@vercel/blob 2.9.0, @google-cloud/storage 7.22.0"

stores:
  - {call: [file.save, "*BlobClient.{upload,uploadData,appendBlock}"], does: write, kind: object, key: [receiver]}
  - {call: ["{file,*BlobClient}.{download,downloadToBuffer,exists}"], does: read, kind: object, key: [receiver]}
  - {call: [^put, "getStore.{set,setJSON}"], does: write, kind: object}
  - {call: ["^{get,head}", getStore.get], does: read, kind: object}
  - {call: [^list, getStore.list, getFiles, listBlobsFlat], does: read, kind: object, key: [prefix]}
  - {call: [putObject], does: write, kind: object, key: [0, 1]}
  - {call: [getObject, statObject], does: read, kind: object, key: [0, 1]}
