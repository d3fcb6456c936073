name: local-stores
title: Local stores (lowdb, conf, electron-store, Keyv, Level, unstorage)
language: typescript
modules: [lowdb, conf, configstore, electron-store, keyv, level, classic-level, node-persist, unstorage]
checked: "lowdb 7.0.1, conf 15.1.0, keyv 5.6.0"

stores:
  - {call: ["{JSONFile*Preset,Low,LowSync}.{write,update}"], does: write, kind: file, key: [receiver]}
  - {call: ["{Low,LowSync,JSONFile*Preset}.read"], does: read, kind: file, key: [receiver]}
  - {call: ["JSONFile*Preset"], does: read, kind: file}
  - {call: ["{set,put,setItem}"], does: write, kind: key}
  - {call: ["{get,has,getItem,hasItem}"], does: read, kind: key}
