"""A real Neovim, set up as docs/editors.md says, opens a file, sees its finding, and applies each action."""

import json
import os
import shutil
import subprocess
import sys

import pytest
from scratch import BAD_PY, BAD_TS, CHECKOUT, RULE

SESSION = """
local function shown(count)
  assert(vim.wait(100000, function() return #vim.diagnostic.get(0) == count end), "no " .. count .. " findings")
  return vim.diagnostic.get(0)[1]
end

local function apply(file, title)
  vim.cmd.edit(file)
  local finding = shown(1)
  vim.api.nvim_win_set_cursor(0, { finding.lnum + 1, finding.col })
  vim.lsp.buf.code_action({ apply = true, filter = function(action) return action.title:find(title) ~= nil end })
  shown(0)
  vim.cmd("silent wall")
  return { finding.lnum + 1, finding.code }
end

vim.ui.input = function(_, confirm) confirm("two cheap calls") end
io.write(vim.json.encode({ apply("tasks.ts", "suppress"), apply("book.py", "patch") }))
"""


@pytest.mark.skipif(not shutil.which("nvim"), reason="needs Neovim 0.11 or later")
def test_neovim_applies_each_action(project, tmp_path):
    project.commit({"tasks.ts": BAD_TS, "book.py": BAD_PY})
    set_up = (CHECKOUT / "docs/editors.md").read_text().partition("```lua")[2].partition("```")[0]
    (tmp_path / "init.lua").write_text(set_up)
    (tmp_path / "session.lua").write_text(SESSION)
    (program := tmp_path / "ax-audit").write_text(f'#!/bin/sh\nexec "{sys.executable}" -P -m ax_audit "$@"\n')
    program.chmod(0o755)
    homes = {f"XDG_{kind}_HOME": str(tmp_path / kind) for kind in ("CONFIG", "DATA", "STATE", "CACHE")}
    env = os.environ | homes | {"PATH": f"{tmp_path}{os.pathsep}{os.environ['PATH']}"}
    command = ["nvim", "--headless", "-u", tmp_path / "init.lua", "-l", tmp_path / "session.lua"]
    done = subprocess.run(command, env=env, stdin=subprocess.DEVNULL, capture_output=True, text=True, timeout=450)
    assert done.returncode == 0, done.stderr
    assert json.loads(done.stdout) == [[2, "no-checkpoint"], [7, "no-checkpoint"]]
    assert f"  // ax-audit-ignore-next-line:{RULE}, two cheap calls\n" in (project.root / "tasks.ts").read_text()
    report = project.report()
    assert (project.flagged(), report["summary"]["suppressed"]) == ([], 1)
    assert [run["result"] for run in report["runs"] if run["file"] == "book.py"] == ["pass"]
