#!/usr/bin/env python3
"""Check that every source of the corpus gives the same bytes however it is scanned. Exits 1 if one differs."""

import argparse
import difflib
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from fetch import Unavailable, sources_in, tree
from measuring import AX_AUDIT

LABELS = Path(__file__).resolve().parent / "labels"
# In order, since the warm scan reads what the cold one wrote. Each has its own hash seed, which exposes set order.
WAYS = {
    "cold, two jobs": (("--jobs", "2"), {}),
    "warm": (("--jobs", "2"), {}),
    "no cache, one job": (("--no-cache", "--jobs", "1"), {}),
    "every file parsed": (("--jobs", "2"), {"AX_AUDIT_PARSE_ALL": "1"}),
}


def outputs(root: Path) -> dict[str, bytes]:
    found = {}
    inherited = {name: value for name, value in os.environ.items() if name != "AX_AUDIT_PARSE_ALL"}
    with tempfile.TemporaryDirectory() as cache:
        for seed, (way, (flags, variables)) in enumerate(WAYS.items()):
            environment = {**inherited, **variables, "AX_AUDIT_CACHE_DIR": cache, "PYTHONHASHSEED": str(seed)}
            done = subprocess.run([*AX_AUDIT, "--all", *flags], cwd=root, env=environment, capture_output=True)
            if done.returncode not in (0, 1) or not done.stdout:
                sys.exit(f"{root.name} ({way}) exited {done.returncode}: {done.stderr.decode(errors='replace')[-400:]}")
            found[way] = done.stdout
    return found


def is_stable(source: str) -> bool:
    (first, expected), *others = outputs(tree(source)).items()
    differing = [(way, output) for way, output in others if output != expected]
    for way, output in differing:
        changes = difflib.unified_diff(expected.decode().splitlines(), output.decode().splitlines(), first, way, n=1)
        print(f"differs: {source}", *(line.rstrip() for line in list(changes)[:20]), sep="\n  ", flush=True)
    return not differing


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("labels", nargs="*", help="label files or sources (default: all of labels/)")
    parser.add_argument("--only", default="", help="check only sources whose name contains this")
    options = parser.parse_args()
    named = {source for labels in options.labels or LABELS.glob("*.jsonl") for source in sources_in(str(labels))}
    sources = sorted(source for source in named if options.only in source)
    stable = 0
    for source in sources:
        try:
            stable += is_stable(source)
        except Unavailable as why:
            print(f"unavailable: {source}: {why}")
    print(f"{stable} of {len(sources)} sources gave the same bytes in every way: {'; '.join(WAYS)}")
    sys.exit(0 if stable == len(sources) > 0 else 1)


if __name__ == "__main__":
    main()
