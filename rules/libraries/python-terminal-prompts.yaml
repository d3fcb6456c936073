name: terminal-prompts
title: Terminal prompts
language: python
modules: [click, typer, rich, prompt_toolkit, questionary, inquirer, InquirerPy, aioconsole]
checked: click 8.5.1, rich 15.0.0, prompt-toolkit 3.0.53, questionary 2.1.1

waits:
  - "{click,typer}.{prompt,confirm,getchar,pause,edit}"
  - "{Prompt,IntPrompt,FloatPrompt,Confirm}.ask"
  - "{Console,get_console}.input"
  - "prompt_toolkit.**.{prompt,prompt_async,confirm}"
  - "questionary.**.{ask,ask_async,unsafe_ask,unsafe_ask_async,prompt}"
  - "{inquirer,InquirerPy}.**.{prompt,execute,execute_async}"
  - aioconsole.ainput
