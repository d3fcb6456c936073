name: browser-storage
title: Browser storage (idb, idb-keyval, Dexie, localForage, AsyncStorage)
language: typescript
modules: [idb, idb-keyval, dexie, localforage, "@react-native-async-storage/async-storage"]
checked: ""

stores:
  - {call: [setItem, "idb-keyval.{set,update}", "{openDB,IDBPDatabase}.{put,add}"], does: write, kind: browser}
  - {call: [getItem, idb-keyval.get, "{openDB,IDBPDatabase}.{get,getAll*,getFromIndex,count}"], does: read, kind: browser}
  - {call: ["{put,add,update,bulkPut,bulkAdd}"], does: write, kind: browser, key: [path]}
  - {call: ["{get,bulkGet,where,orderBy,toArray}"], does: read, kind: browser, key: [path]}
