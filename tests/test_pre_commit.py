"""Runs both hooks as a user would: installed by pre-commit from a git repository, and started by `git commit`."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from scratch import BAD_PY, BAD_TS, BROKEN_STORE, CHECKOUT, GOOD_TS, SPLIT, Scratch


def hook_repository(folder):
    """The working tree's package, committed, so that the test needs no history and sees uncommitted work."""
    for name in ("ax_audit", "rules"):
        shutil.copytree(CHECKOUT / name, folder / name, ignore=shutil.ignore_patterns("__pycache__"))
    repository = Scratch(folder)
    names = ("pyproject.toml", "README.md", ".pre-commit-hooks.yaml")
    repository.commit({name: (CHECKOUT / name).read_bytes() for name in names})
    return repository.git("rev-parse", "HEAD")


def call(*command):
    done = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, timeout=900)
    return done.returncode, done.stdout


def test_both_hooks_under_pre_commit(project, tmp_path, monkeypatch):
    pytest.importorskip("pre_commit")
    monkeypatch.setenv("PRE_COMMIT_HOME", str(tmp_path / "pre-commit"))
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", os.devnull)
    for variable in ("GIT_AUTHOR_NAME", "GIT_AUTHOR_EMAIL", "GIT_COMMITTER_NAME", "GIT_COMMITTER_EMAIL"):
        monkeypatch.setenv(variable, "test@example.com")
    revision = hook_repository(tmp_path / "hooks")
    config = f"""\
repos:
  - repo: {(tmp_path / "hooks").as_uri()}
    rev: "{revision}"
    hooks: [{{id: ax-audit}}, {{id: ax-audit-new}}]
"""
    project.commit(SPLIT | {"old.ts": BAD_TS, ".pre-commit-config.yaml": config})
    code, output = call(sys.executable, "-m", "pre_commit", "install", "--install-hooks")
    assert code == 0, output

    def commit(files, hook):
        monkeypatch.setenv("SKIP", "ax-audit-new" if hook == "ax-audit" else "ax-audit")
        project.write(files)
        project.git("add", *files)
        return call("git", "commit", "-m", "Change")

    # The first hook reports on the files that it is given, and on no others.
    code, output = commit({"new.ts": BAD_TS}, "ax-audit")
    assert (code, "new.ts:2" in output, "old.ts" in output) == (1, True, False), output
    code, output = commit({"new.ts": GOOD_TS}, "ax-audit")
    assert (code, "Passed" in output) == (0, True), output

    # The second lets an old finding and an untracked file by, and stops a new finding in a file that did not change.
    Path("draft.py").write_text(BAD_PY)
    code, output = commit({"old.ts": f"// Edited.\n{BAD_TS}"}, "ax-audit-new")
    assert (code, "Passed" in output) == (0, True), output
    code, output = commit({"store.py": BROKEN_STORE}, "ax-audit-new")
    assert (code, "book.py:7" in output, "old.ts" in output) == (1, True, False), output
