name: vscode
title: VS Code extensions
language: typescript
modules: [vscode]
checked: "@types/vscode 1.146.0"

steps:
  - call: ["{LanguageModelChat,selectChatModels,model}.sendRequest"]
  - call: [lm.invokeTool]
    tool: true

stores:
  - {call: ["{globalState,workspaceState,Memento}.update"], does: write, kind: key}
  - {call: ["{globalState,workspaceState,Memento}.get"], does: read, kind: key}
  - {call: [fs.writeFile], does: write, kind: file, replaces: true}
  - {call: [fs.rename], does: move, kind: file, key: [1]}
  - {call: ["fs.{readFile,readDirectory,stat}"], does: read, kind: file}
waits: ["window.{showInputBox,showQuickPick}"]
