name: agent-commands
title: Agents' command lines
language: typescript
modules: [child_process, util, execa, zx, cross-spawn, bun, builtins]
checked: "@types/node 26.6.12, bun-types 1.4.5"

# The commands themselves are listed in python-agent-commands.yaml.
spawns:
  - child_process.{spawn,exec,execFile,spawnSync,execSync,execFileSync}
  - "{Bun,bun}.{spawn,spawnSync,$}"
  - Deno.Command
  - execa.{execa,execaSync,execaCommand,execaCommandSync,$,default}
  - zx.$
  - cross-spawn.{default,spawn,sync}
wraps: [util.promisify]
