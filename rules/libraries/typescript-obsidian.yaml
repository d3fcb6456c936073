name: obsidian
title: Obsidian plugins
language: typescript
modules: [obsidian]
checked: "obsidian 1.6.6"

stores:
  - {call: ["{adapter,DataAdapter}.{write,writeBinary}", "{vault,Vault}.{modify,modifyBinary}"], does: write, kind: file, replaces: true}
  - {call: ["{adapter,DataAdapter}.append", "{vault,Vault}.{append,create,createBinary}"], does: write, kind: file}
  - {call: ["{adapter,DataAdapter}.rename"], does: move, kind: file, key: [1]}
  - {call: ["{adapter,DataAdapter}.{read,readBinary,exists,stat}", "{vault,Vault}.{read,cachedRead,readBinary}"], does: read, kind: file}
