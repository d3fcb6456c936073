"""Shared by the tests of `ax-audit fix`. A loop to patch is marked `here` in a comment on its line."""

import os
import re
import shutil
import subprocess
import sys
from collections import namedtuple
from pathlib import Path
from textwrap import dedent

import pytest

from ax_audit.fix.patch import make_patch
from ax_audit.fix.plan import Site, plan_file
from ax_audit.fix.source import apply
from ax_audit.model import Hop

Marked = namedtuple("Marked", "file line column end_line trace result kind framework")
NODE_MODULES = Path(__file__).parent / "node" / "node_modules"


def marked(file, line, column):
    """As much of a finding as `fix` reads."""
    return Marked(file, line, column, line, (Hop(file, line, "step", ""),), "fail", "loop", None)


def places(text):
    lines = enumerate(text.removeprefix("\ufeff").split("\n"), 1)
    return [(n, re.search(r"\b(for|while)\b", line).start() + 1) for n, line in lines if re.search("(#|//) here", line)]


def plan(name, code):
    """The edited text without its import, and the reasons for what was left."""
    text = dedent(code).lstrip("\n").rstrip(" ").removesuffix("\n") + "\n"
    planned = plan_file(name, text, [Site(place) for place in places(text)], unsafe=True)
    return apply(text, planned.edits), [f"{each.cause}: {each.detail}" for each in planned.left.values()]


def write(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content if isinstance(content, bytes) else dedent(content).lstrip("\n").encode())


def git_apply(folder, text):
    done = subprocess.run(["git", "apply"], input=text, cwd=folder, capture_output=True)
    assert done.returncode == 0, done.stderr.decode()


def patch_marked(folder):
    """Patch the marked loops below `folder`, with no scan."""
    findings = [
        marked(path.relative_to(folder).as_posix(), line, column)
        for path in sorted(folder.rglob("*.*"))
        if path.is_file() and ".git" not in path.parts
        for line, column in places(path.read_bytes().decode(errors="replace"))
    ]
    patch = make_patch(findings, folder, unsafe=True)
    if patch.text:
        git_apply(folder, patch.text)
    return patch


def node():
    return shutil.which("node") or pytest.skip("needs Node")


def tsc(folder, *arguments):
    if not (NODE_MODULES / "typescript").exists():
        pytest.skip("needs `npm install --no-package-lock` in tests/node")
    types = ["--typeRoots", NODE_MODULES / "@types", "--skipLibCheck", "--lib", "es2022", "--target", "es2022"]
    done = run(folder, node(), NODE_MODULES / "typescript/bin/tsc", "--strict", *types, *arguments)
    assert done.returncode == 0, done.stdout


def run(folder, *command, **environment):
    environment = {**os.environ, "PYTHONDONTWRITEBYTECODE": "1", "CHECKPOINT_DIR": "", **environment}
    return subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True, timeout=120)


def ax_audit(folder, *arguments):
    return subprocess.run([sys.executable, "-m", "ax_audit", *arguments], cwd=folder, capture_output=True, timeout=120)
