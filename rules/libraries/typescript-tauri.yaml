name: tauri
title: Tauri
language: typescript
modules: ["@tauri-apps/plugin-fs", "@tauri-apps/plugin-store", "@tauri-apps/plugin-http"]
checked: "@tauri-apps/plugin-fs 2.7.1, @tauri-apps/plugin-store 2.5.0"

stores:
  - {call: ["^{writeFile,writeTextFile}"], does: write, kind: file, replaces: true}
  - {call: [^rename], does: move, kind: file, key: [1]}
  - {call: ["^{readFile,readTextFile,readTextFileLines,readDir,exists,stat}"], does: read, kind: file}
  - {call: ["{load,getStore,Store,LazyStore}.set"], does: write, kind: key}
  - {call: ["{load,getStore,Store,LazyStore}.{get,has}"], does: read, kind: key}
  - {call: [^fetch], does: request, kind: backend}
