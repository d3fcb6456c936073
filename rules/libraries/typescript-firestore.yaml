name: firestore
title: Firestore
language: typescript
modules: [firebase/firestore, firebase-admin, "@firebase/firestore", "@google-cloud/firestore"]
checked: "@firebase/firestore 4.17.2, @google-cloud/firestore 8.7.1"

stores:
  - {call: ["{setDoc,updateDoc,addDoc}"], does: write, kind: table}
  - {call: ["{getDoc,getDocs}"], does: read, kind: table}
  - call: ["{doc,ref,DocumentReference}.{set,update,create}", "{collection,CollectionReference}.add"]
    does: write
    kind: table
    key: [receiver]
  - call: ["{doc,collection,where,orderBy,limit,DocumentReference,CollectionReference}.get"]
    does: read
    kind: table
    key: [receiver]
