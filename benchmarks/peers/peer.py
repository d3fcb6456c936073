#!/usr/bin/env python3
"""Run a baseline in the current folder and print its findings in the form that benchmarks/score.py reads.

usage: peer.py grep | semgrep

grep     the rule's three-search recipe, widened to Python: a loop header with a step name in the next
         five lines, in a file that does not mention both a checkpoint and a resume
semgrep  semgrep.yaml beside this file; needs `semgrep` on PATH
"""

import json
import re
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

LOOP = re.compile(r"for\s*\(|while\s*\(|for await|^\s*(async )?(for|while) .*:\s*$")
STEP = re.compile(r"toolCall|executeStep|runTool|tool_call|execute_step|run_tool")
SAVE = re.compile(r"checkpoint|saveState|persistSession|saveProgress|save_state|persist_session|save_progress")
RESUME = re.compile(r"resume|recover|restoreSession|loadCheckpoint|defer|restore_session|load_checkpoint")


def grep() -> Iterator[tuple[str, int]]:
    for path in Path().rglob("*"):
        if path.suffix in {".py", ".ts", ".tsx", ".js", ".mjs"} and path.is_file():
            text = path.read_text(errors="replace")
            lines = [] if SAVE.search(text) and RESUME.search(text) else text.split("\n")
            for index, line in enumerate(lines):
                if LOOP.search(line) and STEP.search("\n".join(lines[index : index + 6])):
                    yield path.as_posix(), index + 1


def semgrep() -> Iterator[tuple[str, int]]:
    rules = Path(__file__).with_name("semgrep.yaml")
    done = subprocess.run(
        [
            "semgrep",
            "scan",
            "--metrics=off",
            "--disable-version-check",
            "--quiet",
            "--json",
            "--no-git-ignore",
            "--config",
            rules,
            ".",
        ],
        capture_output=True,
        text=True,
        check=True,
    )
    for result in json.loads(done.stdout)["results"]:
        yield result["path"], result["start"]["line"]


if __name__ == "__main__":
    places = sorted(set({"grep": grep, "semgrep": semgrep}[sys.argv[1]]()))
    print(json.dumps({"findings": [{"file": file, "line": line, "result": "fail"} for file, line in places]}))
