name: files
title: File helpers (glob, write-file-atomic, jsonfile, tmp)
language: typescript
modules: [glob, fast-glob, globby, tinyglobby, write-file-atomic, jsonfile, tmp, tmp-promise, tempy]
checked: ""

stores:
  - {call: ["write-file-atomic.{default,sync}"], does: write, kind: file}
  - {call: ["jsonfile.{writeFile,writeFileSync}"], does: write, kind: file, replaces: true}
  - {call: ["jsonfile.{readFile,readFileSync}"], does: read, kind: file}
  - {call: ["{glob,globSync,globby,globbySync}", "{glob,fast-glob}.{default,sync}"], does: read, kind: file}

temporary: ["{dir,dirSync,file,fileSync,tmpName,tmpNameSync,temporaryFile,temporaryDirectory}"]
