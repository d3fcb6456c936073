name: terminal-prompts
title: Terminal prompts (Inquirer, prompts, Clack, Enquirer)
language: typescript
modules: [inquirer, "@inquirer/*", prompts, "@clack/prompts", enquirer, readline-sync, prompt-sync]
checked: "@inquirer/prompts 8.8.2, @clack/prompts 1.9.0"

waits:
  - "{prompt,input,text,confirm,select,multiselect,checkbox,password,editor,search,autocomplete,question,keyInYN}"
  - "{prompts,@inquirer/*}.default"
  - default.__call__
