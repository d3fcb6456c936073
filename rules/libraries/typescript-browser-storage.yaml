name: browser-storage
title: Browser storage (idb, idb-keyval, Dexie, localForage, AsyncStorage)
language: typescript
modules: [idb, idb-keyval, dexie, localforage, "@react-native-async-storage/async-storage"]
checked: "idb 8.0.4, idb-keyval 6.3.0, dexie 4.4.7"

stores:
  - {call: [setItem, "idb-keyval.{set,update}", "{openDB,IDBPDatabase}.{put,add}"], does: write, kind: browser}
  - {call: [getItem, idb-keyval.get, "{openDB,IDBPDatabase}.{get,getAll*,getFromIndex,count}"], does: read, kind: browser}
  - {call: ["{put,add,update,bulkPut,bulkAdd}"], does: write, kind: browser, key: [path]}
  - {call: ["{get,bulkGet,where,orderBy,toArray}"], does: read, kind: browser, key: [path]}
