name: runtime
title: Node.js, Bun, Deno and browser built-ins
language: typescript
modules: [builtins, fs, fs-extra, graceful-fs, os, crypto, readline, sqlite, bun, "bun:sqlite", "@std/fs", webextension-polyfill]
checked: "@types/node 26.6.12, bun-types 1.4.5, @types/fs-extra 11.0.4"

stores:
  # Handles and streams come first, because `open.writeFile` also ends in `writeFile`.
  - call: ["createWriteStream.{write,end}", "open.{write,writeFile,appendFile}", file.writer.write]
    does: write
    kind: file
    key: [receiver]
  - call: ["open.{read,readFile,readLines}", "Bun.file.{text,json,exists,bytes,arrayBuffer}"]
    does: read
    kind: file
    key: [receiver]
  - call:
      - "{writeFile,writeTextFile,outputFile,writeJson,writeJSON,outputJson,outputJSON}"
      - "{writeFile,writeTextFile,outputFile,writeJson,writeJSON,outputJson,outputJSON}Sync"
      - "{Bun,bun}.write"
    does: write
    kind: file
    replaces: true
  - {call: [appendFile, appendFileSync, writeSync], does: write, kind: file}
  - {call: ["{copyFile,copyFileSync,cp,cpSync,copySync}", ^copy], does: write, kind: file, key: [1]}
  - {call: ["{rename,renameSync,moveSync}", ^move], does: move, kind: file, key: [1]}
  - call:
      - "{readFile,readTextFile,readJson,readJSON,readdir,readDir,opendir,glob,exists,pathExists,access,stat,lstat}"
      - "{readFile,readTextFile,readJson,readJSON,readdir,readDir,opendir,glob,exists,pathExists,access,stat,lstat}Sync"
      - createReadStream
    does: read
    kind: file
  - {call: ["{DatabaseSync,Database}.{prepare,exec,query,run}", "{Bun,bun}.sql"], does: sql, kind: table}
  - {call: [Deno.openKv.set], does: write, kind: key}
  - {call: ["Deno.openKv.{get,getMany,list}"], does: read, kind: key}
  - {call: ["{localStorage,sessionStorage}.setItem"], does: write, kind: browser}
  - {call: ["{localStorage,sessionStorage}.getItem"], does: read, kind: browser}
  - {call: ["storage.{local,sync}.set"], does: write, kind: browser, key: []}
  - {call: ["storage.{local,sync}.get"], does: read, kind: browser, key: []}
  - {call: ["{objectStore,IDBObjectStore}.{put,add}"], does: write, kind: browser, key: [receiver]}
  - {call: ["{objectStore,IDBObjectStore}.{get,getAll,openCursor}"], does: read, kind: browser, key: [receiver]}
  - {call: [^fetch, "{globalThis,window,self,global}.fetch"], does: request, kind: backend}

waits: [question, "^{prompt,confirm}", "window.{prompt,confirm}"]
fresh: [randomUUID, randomUUIDv7, randomBytes, getRandomValues, Math.random, Date.now, performance.now, ^Date]
temporary: [tmpdir, mkdtemp, mkdtempSync, Deno.makeTempDir, Deno.makeTempFile]
deadlines: {AbortSignal.timeout: 0.001}
