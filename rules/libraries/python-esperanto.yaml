name: esperanto
title: Esperanto
language: python
modules: [esperanto]
checked: esperanto 2.28.0

steps:
  - call: [chat_complete, achat_complete, "to_langchain.**.{invoke,ainvoke,stream,astream,batch,abatch}"]
