"""The commands under "From a finding to a resume" in the README print what it shows."""

import os
import re
import shutil
import subprocess
import sys

import pytest
from scratch import CHECKOUT


def test_the_readme_takes_the_example_from_a_finding_to_a_resume(tmp_path):
    pytest.importorskip("openai")
    section = (CHECKOUT / "README.md").read_text("utf-8").partition("## From a finding to a resume")[2]
    session = section.partition("```console\n")[2].partition("```")[0]
    steps = [each.partition("\n") for each in re.split(r"(?m)^\$ ", session)[1:]]
    assert [command.split()[1] for command, _, _ in steps[2:5]] == ["drill", "fix", "drill"]

    shutil.copytree(CHECKOUT / "examples", tmp_path / "checkout/examples")
    for name, arguments in {"python": "", "ax-audit": "-m ax_audit"}.items():
        (tmp_path / name).write_text(f'#!/bin/sh\nexec "{sys.executable}" {arguments} "$@"\n')
        (tmp_path / name).chmod(0o755)
    environment = {name: value for name, value in os.environ.items() if not name.startswith("OPENAI_")}
    environment |= {"PATH": f"{tmp_path}:{os.environ['PATH']}", "PYTHONUTF8": "1", "CHECKPOINT_DIR": ""}
    script = "exec 2>&1\n" + "\necho @@@\n".join(command for command, _, _ in steps)
    done = subprocess.run(
        ["sh", "-c", script], cwd=tmp_path / "checkout", env=environment, capture_output=True, encoding="utf-8"
    )
    for (command, _, shown), printed in zip(steps, done.stdout.split("@@@\n"), strict=True):
        assert shown.removesuffix("...\n") in printed, command
    assert len((tmp_path / "helpdesk-demo/digest-monday.md").read_text().splitlines()) == 8
