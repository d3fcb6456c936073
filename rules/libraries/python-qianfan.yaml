name: qianfan
title: Baidu Qianfan
language: python
modules: [qianfan]
checked: qianfan 0.4.12.3

steps:
  - call: ["{ChatCompletion,Completion}.{do,ado}", completions.create]
