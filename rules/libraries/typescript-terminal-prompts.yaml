name: terminal-prompts
title: Terminal prompts (Inquirer, prompts, Clack, Enquirer)
language: typescript
modules: [inquirer, "@inquirer/*", prompts, "@clack/prompts", enquirer, readline-sync, prompt-sync]
checked: ""

waits:
  - "{prompt,input,text,confirm,select,multiselect,checkbox,password,editor,search,autocomplete,question,keyInYN}"
  - "{prompts,@inquirer/*}.default"
  - default.__call__
