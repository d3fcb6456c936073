#!/usr/bin/env python3
"""Check that an upgrade does not undo a baseline.

usage: upgrade.py RELEASE (FOLDER | LABELS.jsonl | SOURCE)...

RELEASE is a checkout of an earlier ax-audit. It writes a baseline for each project, and this checkout scans with it.
Exits 1 if a finding is new although it stands at an accepted run, or its trace or `includes` holds one. That is worked
out from the lines in the two reports, and so apart from the code under test. Nothing is written in a project.
"""

import json
import os
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path
from typing import Any

from fetch import Unavailable, sources_in, tree
from measuring import AX_AUDIT

CHECKOUT = Path(__file__).resolve().parent.parent
Finding = dict[str, Any]


def findings(code: Path, project: Path, *flags: str) -> list[Finding]:
    environment = os.environ | {"PYTHONPATH": str(code)}
    done = subprocess.run([*AX_AUDIT, *flags], cwd=project, env=environment, capture_output=True, text=True)
    if done.returncode not in (0, 1):
        raise Unavailable(f"{code} exited {done.returncode}: {done.stderr[-300:]}")
    return [finding for finding in json.loads(done.stdout)["findings"] if not finding["suppressed"]]


def holds(new: Finding, old: Finding) -> bool:
    way = [new, *new["includes"], *(hop for hop in new["trace"] if hop["role"] not in ("write", "read"))]
    return any(place["file"] == old["file"] and old["line"] <= place["line"] <= old["endLine"] for place in way)


def check(name: str, release: Path, project: Path) -> Counter[str]:
    with tempfile.TemporaryDirectory() as folder:
        baseline = os.path.join(folder, "baseline.json")
        before = findings(release, project, "--write-baseline", baseline)
        after = findings(CHECKOUT, project, "--baseline", baseline)
    known = {old["fingerprint"] for old in before}
    counts = Counter({"old": len(before)})
    for new in after:
        held = [old for old in before if holds(new, old)]
        accepting = [old for old in held if old["result"] in ("fail", new["result"])]
        if new["baselined"]:
            counts["kept" if new["fingerprint"] in known else "followed"] += 1
        else:
            counts["UNDONE" if accepting else "worse" if held else "new"] += 1
            for old in accepting[:1]:
                print(f"{name}: {new['file']}:{new['line']} is new, but holds {old['file']}:{old['line']}")
    return counts


def row(name: str, counts: Counter[str]) -> str:
    return f"{name}: " + ", ".join(
        f"{counts[key]} {key}" for key in ("old", "kept", "followed", "worse", "new", "UNDONE")
    )


def main(release: Path, arguments: list[str]) -> int:
    total: Counter[str] = Counter()
    for source in (source for argument in arguments for source in sources_in(argument)):
        try:
            counts = check(source, release, Path(source) if os.path.isdir(source) else tree(source))
        except Unavailable as why:
            print(f"{source} UNAVAILABLE: {why}")
            total["unavailable"] += 1
        else:
            print(row(source, counts), flush=True)
            total += counts
    print(row("in all", total))
    return 1 if total["UNDONE"] or total["unavailable"] else 0


if __name__ == "__main__":
    if len(sys.argv) < 3 or not Path(sys.argv[1], "ax_audit").is_dir():
        sys.exit(__doc__)
    sys.exit(main(Path(sys.argv[1]).resolve(), sys.argv[2:]))
