#!/usr/bin/env python3
"""Scan sources as usual, then with every limit of the analysis doubled. Exits 1 if a `fail` or a `pass` changes.

A limit is any whole number that a module of the analysis keeps as a constant, so a new one is doubled too.
"""

import argparse
import ast
import json
import os
import shutil
import subprocess
import sys
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from fetch import Unavailable, sources_in, tree
from measuring import AX_AUDIT

CHECKOUT = Path(__file__).resolve().parent.parent
FOLDERS = ("flow", "resolve", "effects", "runs", "rule")
# These say what the rule means, and cut no search short: what a sequence is, a short deadline, a few attempts, a probe.
DEFINITIONS = {"SHORTEST", "SHORT_SECONDS", "FEW_ATTEMPTS", "FEW_TOKENS", "_GREETING"}


def constants(module: ast.Module) -> Iterator[tuple[str, ast.Constant]]:
    """`MOST = 12`, also with a type, and each of `HEAD, TAIL = 6, 5`."""
    for statement in module.body:
        match statement:
            case ast.Assign([ast.Tuple(names)], ast.Tuple(values)):
                pairs = list(zip(names, values, strict=True))
            case ast.Assign([name], value) | ast.AnnAssign(name, _, value):
                pairs = [(name, value)]
            case _:
                continue
        for name, value in pairs:
            if isinstance(name, ast.Name) and isinstance(value, ast.Constant) and type(value.value) is int:
                yield name.id, value


def copy_package(into: Path) -> Path:
    for folder in ("ax_audit", "rules"):
        shutil.copytree(CHECKOUT / folder, into / folder, ignore=shutil.ignore_patterns("__pycache__"))
    return into


def double_limits(package: Path) -> None:
    for path in sorted(path for folder in FOLDERS for path in (package / folder).rglob("*.py")):
        module = ast.parse(path.read_bytes())
        limits = [(name, constant) for name, constant in constants(module) if name not in DEFINITIONS]
        for name, constant in limits:
            constant.value *= 2
            print(f"{path.relative_to(package)}: {name} = {constant.value}", flush=True)
        if limits:
            path.write_text(ast.unparse(module), encoding="utf-8")


def verdicts(code: Path, root: Path) -> dict[str, list[tuple[str, str]]]:
    """The result and reason of the runs on each line."""
    command, environment = [*AX_AUDIT, "--no-cache", "--jobs", "1"], {**os.environ, "PYTHONPATH": str(code)}
    done = subprocess.run(command, cwd=root, env=environment, capture_output=True, text=True)
    if done.returncode not in (0, 1) or not done.stdout:
        sys.exit(f"{root.name} ({code.name}) exited {done.returncode}: {done.stderr[-400:]}")
    found = defaultdict(list)
    for run in json.loads(done.stdout)["runs"]:
        found[f"{run['file']}:{run['line']}"].append((run["result"], run["reason"]))
    return found


def changes(usual: Path, doubled: Path, root: Path) -> Iterator[str]:
    before, after = verdicts(usual, root), verdicts(doubled, root)
    for place in sorted(before | after):
        sides = before[place], after[place]
        decided = [sorted(result for result, _ in side if result in ("fail", "pass")) for side in sides]
        if decided[0] != decided[1]:
            old, new = (", ".join(reason for _, reason in side) or "no run" for side in sides)
            yield f"{root.name}/{place}: {old}, then {new}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("labels", nargs="+", help="label files, sources or folders")
    parser.add_argument("--only", default="", help="check only sources whose name contains this")
    options = parser.parse_args()
    sources = sorted({source for each in options.labels for source in sources_in(each) if options.only in source})
    changed = scanned = 0
    with tempfile.TemporaryDirectory() as work:
        usual, doubled = copy_package(Path(work, "usual")), copy_package(Path(work, "doubled"))
        double_limits(doubled / "ax_audit")
        for source in sources:
            try:
                root = Path(source).resolve() if Path(source).is_dir() else tree(source)
            except Unavailable as why:
                print(f"unavailable: {source}: {why}")
                continue
            scanned += 1
            for change in changes(usual, doubled, root):
                changed += 1
                print(change, flush=True)
    print(f"changes to a fail or pass: {changed}, in {scanned} of {len(sources)} sources")
    sys.exit(0 if not changed and scanned == len(sources) > 0 else 1)


if __name__ == "__main__":
    main()
