#!/usr/bin/env python3
"""Check that every source of the corpus gives the same bytes however it is scanned. Exits 1 if one differs."""

import argparse
import difflib
import os
import re
import shutil
import subprocess
import sys
import tempfile
from contextlib import suppress
from pathlib import Path
from random import Random

from fetch import Unavailable, sources_in, tree
from measuring import AX_AUDIT
from slight_edits import slightly_edited

LABELS = Path(__file__).resolve().parent / "labels"
# In order, since the warm scan reads what the cold one wrote. Each has its own hash seed, which exposes set order.
WAYS = {
    "cold, two jobs": (("--jobs", "2"), "empty", {}),
    "warm": (("--jobs", "2"), "empty", {}),
    "warm from before slight edits": (("--jobs", "2"), "earlier", {}),
    "no cache, one job": (("--no-cache", "--jobs", "1"), "empty", {}),
    "every file parsed": (("--jobs", "2"), "empty", {"AX_AUDIT_PARSE_ALL": "1"}),
}
MOST_EDITED, EDITS_TRIED = 10, 6


def output(root: Path, *flags: str, **variables: str) -> bytes:
    inherited = {name: value for name, value in os.environ.items() if name != "AX_AUDIT_PARSE_ALL"}
    done = subprocess.run([*AX_AUDIT, "--all", *flags], cwd=root, env=inherited | variables, capture_output=True)
    if done.returncode not in (0, 1) or not done.stdout:
        sys.exit(f"{root.name} {flags} exited {done.returncode}: {done.stderr.decode(errors='replace')[-400:]}")
    return done.stdout


def edit_slightly(root: Path, report: bytes) -> None:
    """Edits the files that the report names, and that are plain UTF-8."""
    for name in sorted(set(re.findall(r'"file": "([^"\\]+\.(?:py|[cm]?[jt]sx?))"', report.decode())))[:MOST_EDITED]:
        with suppress(UnicodeError):
            text = (root / name).read_text(encoding="utf-8")
            (root / name).write_text(slightly_edited(name, text, Random(name), EDITS_TRIED), encoding="utf-8")


def outputs(source: Path) -> dict[str, bytes]:
    """Of a copy. A first scan and then slight edits leave a cache in which earlier versions of files can stand in."""
    with tempfile.TemporaryDirectory() as work:
        root = Path(shutil.copytree(source, Path(work, source.name), symlinks=True))
        caches = {name: str(Path(work, name)) for name in ("empty", "earlier")}
        edit_slightly(root, output(root, AX_AUDIT_CACHE_DIR=caches["earlier"]))
        return {
            way: output(root, *flags, **variables, AX_AUDIT_CACHE_DIR=caches[cache], PYTHONHASHSEED=str(seed))
            for seed, (way, (flags, cache, variables)) in enumerate(WAYS.items())
        }


def is_stable(source: str) -> bool:
    (first, expected), *others = outputs(tree(source)).items()
    differing = [(way, found) for way, found in others if found != expected]
    for way, found in differing:
        changes = difflib.unified_diff(expected.decode().splitlines(), found.decode().splitlines(), first, way, n=1)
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
