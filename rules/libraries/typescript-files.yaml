name: files
title: File helpers (glob, write-file-atomic, jsonfile, tmp)
language: typescript
modules: [glob, fast-glob, globby, tinyglobby, write-file-atomic, atomically, jsonfile, tmp, tmp-promise, tempy]
checked: "glob 15.0.10, @types/write-file-atomic 4.0.3, atomically 2.1.1, @types/jsonfile 6.1.4, tempy 3.2.0"

stores:
  - {call: ["write-file-atomic.{default,sync}", "atomically.{writeFile,writeFileSync}"], does: write, kind: file}
  - {call: ["jsonfile.{writeFile,writeFileSync}"], does: write, kind: file, replaces: true}
  - {call: ["{jsonfile,atomically}.{readFile,readFileSync}"], does: read, kind: file}
  - {call: ["{glob,globSync,globby,globbySync}", "{glob,fast-glob}.{default,sync}"], does: read, kind: file}

temporary: ["{dir,dirSync,file,fileSync,tmpName,tmpNameSync,temporaryFile,temporaryDirectory}"]
