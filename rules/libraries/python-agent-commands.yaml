name: agent-commands
title: Agents' command lines
language: python
modules: [subprocess, os, asyncio]
checked: CPython 3.11.7

spawns:
  - subprocess.{run,call,check_call,check_output,Popen,getoutput,getstatusoutput}
  - os.{system,popen}
  - asyncio.create_subprocess_{exec,shell}

# These hold in both languages.
commands:
  - {program: claude, with: [-p, --print]}
  - {program: codex, with: [exec]}
  - {program: gemini, with: [-p, --prompt]}
  - {program: qwen, with: [-p, --prompt]}
  - {program: copilot, with: [-p, --prompt]}
  - {program: cursor-agent, with: [-p, --print]}
  - {program: pi, with: [-p, --print]}
  - {program: aider, with: [-m, --message, --msg, -f, --message-file]}
  - {program: amp, with: [-x, --execute]}
  - {program: opencode, with: [run]}
  - {program: goose, with: [run]}
  - {program: ollama, with: [run]}
  - {program: trae-cli, with: [run]}
