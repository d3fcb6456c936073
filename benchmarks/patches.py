#!/usr/bin/env python3
"""Run `fix` on a copy of each source, and check that its patch applies, parses and clears its findings.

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
from collections.abc import Callable
from contextlib import chdir
from functools import partial
from pathlib import Path
from typing import NamedTuple

from ax_audit.config import load_options
from ax_audit.fix import python_syntax, read_script
from ax_audit.fix.claims import key_of
from ax_audit.fix.outline import Unfit
from ax_audit.fix.patch import Patch, make_patch
from ax_audit.pipeline import run
from ax_audit.report.types import Finding, Report, Run

sys.dont_write_bytecode = True
from fetch import Unavailable, sources_in, tree  # noqa: E402

SETS = ("python", "typescript", "products-python", "products-typescript")
LABELS = [str(Path(__file__).parent / "labels" / f"{name}.jsonl") for name in SETS]


class Result(NamedTuple):
    """Of one source: how many findings were patched, why each other `fail` was left, and the checks that failed."""

    patched: int
    left: list[str]
    faults: list[str]


def parses(path: Path) -> bool:
    text = path.read_text("utf-8-sig", "replace")
    if path.suffix != ".py":
        return not read_script.parse(text, path.suffix).has_error
    try:
        python_syntax.parse(text)
    except Unfit:
        return False
    return True


def identity(run: Finding | Run) -> tuple[str, str, str]:
    """What a patch leaves as it is. It moves lines, and may give a loop's collection a name."""
    return run.file, run.surface, run.kind


def faults(original: Path, patch: Patch, before: Report, scan: Callable[[], Report]) -> list[str]:
    applied = subprocess.run(["git", "apply"], input=patch.text, capture_output=True)
    if applied.returncode:
        return [f"does not apply: {applied.stderr.decode().strip()}"]
    names = [path.relative_to(patch.base) for path in patch.paths]
    was_sound = [name for name in names if not (original / name).exists() or parses(original / name)]
    found = [f"{name} does not parse" for name in was_sound if not parses(name)]

    after = scan()
    kept = Counter(identity(each) for each in before.findings if each not in patch.patched)
    found += [f"a finding in {file}, {surface}" for file, surface, _ in Counter(map(identity, after.findings)) - kept]
    # A finding must go because it passes, and not because the patch hides its steps.
    old, new = (Counter(identity(each) for each in it.runs if each.result == "pass") for it in (before, after))
    gained, claimed = new - old, Counter(map(identity, patch.patched))
    for finding in patch.patched:
        # A loop that passes is no step of a sequence, which may then be too short to be a run.
        loops = patch.replays[finding].loops if finding in patch.replays else []
        if gained[identity(finding)] < claimed[identity(finding)] and not any(gained[key_of(each)] for each in loops):
            found.append(f"{finding.file}:{finding.line} does not pass")
    return found


def attempt(original: Path) -> tuple[Patch, list[str]]:
    """What `fix` makes of a copy, and the checks that failed."""
    with tempfile.TemporaryDirectory() as scratch, chdir(shutil.copytree(original, Path(scratch, "project"))):
        subprocess.run(["git", "init", "-q"], check=True)
        options = load_options(["."], {"jobs": 1})
        scan = partial(run, ["."], options)
        before = scan()
        patch = make_patch(before.active, Path.cwd(), options=options, paths=["."])
        return patch, faults(original, patch, before, scan) if patch.patched else []


def cause_of(unfit: Unfit) -> str:
    """Why a finding cannot replay, or else why it was left."""
    found = re.search(r"Nor can it replay: ([^(]+) \(", unfit.detail)
    return found[1] if found else unfit.cause


def measure(original: Path, keep: Path | None) -> Result:
    try:
        patch, wrong = attempt(original)
    except Exception as error:
        patch, wrong = Patch(original), [repr(error)]
    left = [(finding, unfit) for finding, unfit in patch.left if finding.result == "fail"]
    result = Result(len(patch.patched), [cause_of(unfit) for _, unfit in left], wrong)
    if keep:
        lines = [f"patched: {each.file}:{each.line}\n" for each in patch.patched]
        lines += [f"left: {each.file}:{each.line}: {unfit.cause}: {unfit.detail}\n" for each, unfit in left]
        keep.mkdir(parents=True, exist_ok=True)
        (keep / f"{original.name}.patch").write_bytes(patch.text)
        (keep / f"{original.name}.txt").write_text("".join(lines), "utf-8")
        (keep / f"{original.name}.json").write_text(json.dumps(result))
    return result


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sources", nargs="*", default=LABELS, help="label files or sources; default: corpus, products")
    parser.add_argument("--only", default="", help="only sources whose name contains this")
    parser.add_argument("--sample", type=int, metavar="N", help="only the first N sources, in a fixed random order")
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="save each patch and its reasons there")
    parser.add_argument("--resume", action="store_true", help="count, and do not repeat, what --keep has saved")
    options = parser.parse_args()
    if options.resume and not options.keep:
        parser.error("--resume needs --keep")

    sources = sorted({source for each in options.sources for source in sources_in(each) if options.only in source})
    random.Random(0).shuffle(sources)
    sources, trees = sources[: options.sample], {}
    for source in sources:
        try:
            trees[source] = tree(source)
        except Unavailable as why:
            print(f"unavailable {source}: {why}")
    results = []
    # The largest take many minutes, so they come last.
    for source in sorted(trees, key=lambda each: sum(path.stat().st_size for path in trees[each].rglob("*"))):
        if options.resume and (saved := options.keep / f"{trees[source].name}.json").exists():
            result = Result(*json.loads(saved.read_text()))
        else:
            result = measure(trees[source], options.keep)
        results.append(result)
        for fault in result.faults:
            print(f"FAILED {source}: {fault}")
        print(f"{source}: {result.patched} patched, {len(result.left)} left", flush=True)

    patched = [each.patched for each in results if each.patched or each.left]
    reasons = Counter(cause for each in results for cause in each.left)
    failed = sum(bool(each.faults) for each in results)
    print(f"{len(trees)} of {len(sources)} sources: {sum(patched)} `fail` findings patched, {reasons.total()} left")
    print(f"of the {len(patched)} sources that have any, {sum(map(bool, patched))} got a patch")
    for reason, number in reasons.most_common():
        print(f"{number:5}  {reason}")
    print(f"patches that failed a check: {failed}")
    sys.exit(1 if failed or len(trees) < len(sources) else 0)


if __name__ == "__main__":
    main()
