#!/usr/bin/env python3
"""Run `ax-audit fix` on a copy of each source, and check that its patch applies, parses and clears its findings.

Prints how many `fail` findings were patched and how many left, by reason. Exits 1 if a patch fails a check.
The sources are only read and parsed, never run.
"""

import argparse
import json
import random
import re
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

from ax_audit.fix import python_syntax, read_script
from ax_audit.fix.outline import Unfit

sys.dont_write_bytecode = True
from fetch import Unavailable, sources_in, tree  # noqa: E402

SETS = ("python", "typescript", "products-python", "products-typescript")
LABELS = [str(Path(__file__).parent / "labels" / f"{name}.jsonl") for name in SETS]


def ax_audit(folder: Path, *arguments: str) -> subprocess.CompletedProcess[bytes]:
    command = [sys.executable, "-P", "-m", "ax_audit", *arguments, "--jobs", "1"]
    done = subprocess.run(command, cwd=folder, capture_output=True)
    if done.returncode not in (0, 1):
        raise RuntimeError(f"ax-audit {arguments[0]} exited {done.returncode}: {done.stderr.decode()[-300:]}")
    return done


def scan(folder: Path) -> dict:
    return json.loads(ax_audit(folder, "scan", "--format", "json").stdout)


def parses(path: Path) -> bool:
    text = path.read_text("utf-8-sig", "replace")
    if path.suffix != ".py":
        return not read_script.parse(text, path.suffix).has_error
    try:
        python_syntax.parse(text)
    except Unfit:
        return False
    return True


def identity(finding: dict) -> tuple[str, str]:
    """What a patch leaves as it is. It moves lines, and may give a loop's collection a name."""
    return finding["file"], finding["surface"]


def faults(original: Path, copy: Path, patch: bytes, patched: list[str]) -> list[str]:
    before = scan(copy)
    applied = subprocess.run(["git", "apply"], input=patch, cwd=copy, capture_output=True)
    if applied.returncode:
        return [f"does not apply: {applied.stderr.decode().strip()}"]
    names = [name.decode() for name in re.findall(rb"(?m)^\+\+\+ b/([^\t\n]+)", patch)]
    was_sound = [name for name in names if not (original / name).exists() or parses(original / name)]
    found = [f"{name} does not parse" for name in was_sound if not parses(copy / name)]

    after = scan(copy)
    kept = Counter(identity(each) for each in before["findings"] if f"{each['file']}:{each['line']}" not in patched)
    found += [f"a finding in {file}, {surface}" for file, surface in Counter(map(identity, after["findings"])) - kept]
    old, new = (Counter(run["file"] for run in each["runs"] if run["result"] == "pass") for each in (before, after))
    wanted = Counter(place.rpartition(":")[0] for place in patched)
    return found + [f"a patched loop in {file} does not pass" for file in wanted - (new - old)]


def attempt(original: Path) -> tuple[bytes, str, list[str], list[str]]:
    """The patch, what `fix` said, the places that it patched, and the checks that failed."""
    with tempfile.TemporaryDirectory() as scratch:
        copy = shutil.copytree(original, Path(scratch, "project"))
        subprocess.run(["git", "init", "-q"], cwd=copy, check=True)
        done = ax_audit(copy, "fix")
        notes = done.stderr.decode()
        patched = re.findall(r"(?m)^patched: (.*)$", notes)
        return done.stdout, notes, patched, faults(original, copy, done.stdout, patched) if patched else []


def cause_of(line: str) -> str:
    """Why a finding cannot replay, or else why it was left."""
    found = re.search(r"Nor can it replay: ([^(]+) \(", line) or re.search(r":\d+: ([^:]+):", line)
    return found[1] if found else line


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sources", nargs="*", default=LABELS, help="label files or sources; default: corpus, products")
    parser.add_argument("--only", default="", help="only sources whose name contains this")
    parser.add_argument("--sample", type=int, metavar="N", help="only the first N sources, in a fixed random order")
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="save each patch and its reasons there")
    options = parser.parse_args()

    sources = sorted({source for each in options.sources for source in sources_in(each) if options.only in source})
    random.Random(0).shuffle(sources)
    sources = sources[: options.sample]
    tried, total, failed, reasons = 0, 0, 0, Counter()
    for source in sources:
        try:
            original = tree(source)
        except Unavailable as why:
            print(f"unavailable {source}: {why}")
            continue
        try:
            patch, notes, patched, wrong = attempt(original)
        except RuntimeError as error:
            patch, notes, patched, wrong = b"", "", [], [str(error)]
        for fault in wrong:
            print(f"FAILED {source}: {fault}", flush=True)
        tried, total, failed = tried + 1, total + len(patched), failed + bool(wrong)
        left = [cause for cause in map(cause_of, re.findall(r"(?m)^left: .*", notes)) if cause != "a warning"]
        reasons.update(left)
        print(f"{source}: {len(patched)} patched, {len(left)} left", flush=True)
        if options.keep:
            options.keep.mkdir(parents=True, exist_ok=True)
            (options.keep / f"{original.name}.patch").write_bytes(patch)
            (options.keep / f"{original.name}.txt").write_text(notes, "utf-8")

    print(f"{tried} of {len(sources)} sources: {total} `fail` findings patched, {reasons.total()} left")
    for reason, number in reasons.most_common():
        print(f"{number:5}  {reason}")
    print(f"patches that failed a check: {failed}")
    sys.exit(1 if failed or tried < len(sources) else 0)


if __name__ == "__main__":
    main()
