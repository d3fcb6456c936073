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
  - program: claude
    with: [-p, --print, --output-format]
    known-by: [stream-json, --dangerously-skip-permissions, --permission-mode, --allowedTools, --append-system-prompt]
  - {program: codex, with: [exec], known-by: [--skip-git-repo-check, --full-auto, --output-last-message]}
  - {program: gemini, with: [-p, --prompt, --output-format]}
  - {program: droid, with: [exec]}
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
