name: google-cloud
title: Firestore, BigQuery and Google Cloud Storage
language: python
modules: [google.cloud, firebase_admin]
checked: google-cloud-firestore 2.34.3, google-cloud-storage 3.18.2

stores:
  - {call: ["document.{set,update,create}", collection.add], does: write, kind: table, key: [receiver]}
  - {call: ["{collection,document}.**.{get,stream,list_documents}"], does: read, kind: table, key: [receiver]}
  - {call: ["upload_from_{string,file,filename}"], does: write, kind: object, key: [receiver], anywhere: true}
  - {call: ["download_as_*", "download_to_file*", blob.exists], does: read, kind: object, key: [receiver]}
  - {call: ["bigquery.Client.insert_rows{,_json,_from_dataframe}"], does: write, kind: table}
  - {call: ["bigquery.Client.load_table_from_{json,dataframe}"], does: write, kind: table, key: [1, destination]}
  - {call: ["bigquery.Client.{query,query_and_wait}"], does: sql, kind: table}
  - {call: [get_blob], does: read, kind: object}
  - {call: [list_blobs], does: read, kind: object, key: [prefix]}

queues: [SubscriberClient.pull]
