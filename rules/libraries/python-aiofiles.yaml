name: aiofiles
title: aiofiles
language: python
modules: [aiofiles]
checked: aiofiles 25.1.0

stores:
  - {call: ["^open"], does: open, kind: file}
  - {call: ["open.{write,writelines}"], does: write, kind: file, key: [receiver]}
  - {call: ["open.{read,readline,readlines}"], does: read, kind: file, key: [receiver]}
  - {call: ["os.{replace,rename}"], does: move, kind: file, key: [1, dst]}
  - {call: ["path.{exists,isfile,isdir}", "os.{listdir,scandir,stat}"], does: read, kind: file}
