#!/usr/bin/env python3
"""Time ax-audit against Semgrep and a bare parse, and check the speed targets. Exits 1 if one is missed.

cold     four packages with --no-cache: at least 3 times as fast as Semgrep in total, and faster on each
large    four large projects with --no-cache: as fast as Semgrep on each, in at most 1 GB
edit     those and google-adk, with a warm cache: one just-edited file, and the ax-audit-new hook with that edit and
         with none, each in at most half of Semgrep's time on that file
server   the same edits, from the keystroke to the findings: a tenth of Semgrep's time on that file
memory   the server's memory is level after 500 edits to gpt-researcher, of each kind in turn
scale    ten times the services, the loops in a file, or the steps in a function: at most 12 times as long
hostile  huge, deep and broken files, under 2 GB and 30 s: the other files' findings are intact

Edits are of two kinds. A slight one adds an unused variable. The other adds a call, and since that has its group
analysed again it is timed less often: once, or five times in the server.

Without --semgrep, Semgrep is installed from PyPI on first use, beside the unpacked sources.
"""

import argparse
import compileall
import json
import os
import platform
import re
import signal
import subprocess
import sys
import tempfile
import time
import venv
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path
from statistics import median

import workloads
from editor import WATCHING, Editor
from fetch import CACHE, Unavailable
from measuring import AX_AUDIT, MB, Measured, measure, resident
from workloads import EDITED, LARGE, PACKAGES, RESEARCHER, SMALL, checkout, edits_of, grown

HERE = Path(__file__).resolve().parent
HOOK = ("--diff", "HEAD", "--tracked-only")
SECONDS_BETWEEN_EDITS = 1
KINDS = {"an unused variable": True, "a new call": False}

# Each hostile file opens with a run, so that work on demand cannot pass it by.
OPENINGS = {
    "py": "from openai import OpenAI\nfor page in pages:\n    OpenAI().responses.create(input=page)\n",
    "ts": "import OpenAI from 'openai';\nfor (const page of pages) await new OpenAI().responses.create(page);\n",
}
HOSTILE: dict[str, Callable[[], str]] = {
    "50 MB file": lambda: "x = f(1)\n" * (50 * MB // 9),
    "30,000 nested brackets": lambda: f"x = {'[' * 30_000}{']' * 30_000}\n",
    "broken 30,000-term sum": lambda: "x = " + "'a' + " * 30_000 + "\n",
}

Checks = Iterator[tuple[bool, str]]


@dataclass(frozen=True)
class Plan:
    work: Path
    rounds: int
    edits: int | None
    projects: list[str]
    semgrep_program: Path | None

    def chosen(self, sources: Iterable[str]) -> list[str]:
        return [each for each in sources if not self.projects or any(word in each for word in self.projects)]

    def semgrep(self, root: Path, target: str = ".") -> Measured:
        flags = ("--metrics=off", "--disable-version-check", "--quiet", "--json", "--no-git-ignore")
        command = [ready(self.semgrep_program), "scan", *flags, "--config", HERE / "peers/semgrep.yaml", target]
        return measure(command, root).checked(0)


@cache
def ready(semgrep: Path | None) -> Path:
    home = CACHE / ".semgrep-venv"
    program = semgrep.absolute() if semgrep else home / "bin/semgrep"
    if not semgrep and not program.exists():
        print(f"installing Semgrep into {home}", file=sys.stderr)
        venv.create(home, with_pip=True, clear=True)
        subprocess.run([home / "bin/python", "-m", "pip", "install", "-q", "semgrep"], check=True)
    # Semgrep looks for its other programs on PATH.
    os.environ["PATH"] += f"{os.pathsep}{program.parent}"
    version = subprocess.run([program, "--version", "--disable-version-check"], capture_output=True, text=True)
    print(f"Semgrep {version.stdout.strip()}")
    return program


def ax_audit(root: Path, *arguments: str) -> Measured:
    return measure([*AX_AUDIT, "--format", "concise", *arguments], root).checked(0, 1)


def total(run: Measured, noun: str) -> int:
    """From the closing line: `Read 1,808 files, judged 14 runs`."""
    return int(re.search(rf"([\d,]+) {noun}", run.output.decode().splitlines()[-1])[1].replace(",", ""))


def bare_parse(root: Path) -> Measured:
    return measure([sys.executable, HERE / "bare_parse.py"], root).checked(0)


def in_turn(rounds: int, *contenders: Callable[[], Measured]) -> list[Measured]:
    """For each contender, the median time and the highest peak. Taking turns spreads a busy spell over them all."""
    results = [[contender() for contender in contenders] for _ in range(rounds)]
    return [
        Measured(median(run.seconds for run in runs), max(run.peak_bytes for run in runs), 0, runs[0].output, "")
        for runs in zip(*results, strict=True)
    ]


def cell(run: Measured, files: int | None = None) -> str:
    return f"{run.seconds:6.2f} s {run.peak_bytes / MB:5.0f} MB" + ("" if files is None else f" {files:5} files")


def name_of(source: str) -> str:
    return re.sub(r"@\w{40}$", "", source)


def cold_scans(plan: Plan, source: str) -> list[Measured]:
    root = checkout(source, plan.work)
    contenders = (partial(ax_audit, root, "--no-cache"), partial(plan.semgrep, root), partial(bare_parse, root))
    ours, theirs, bare = runs = in_turn(plan.rounds, *contenders)
    files = (total(ours, "file"), len(json.loads(theirs.output)["paths"]["scanned"]), int(bare.output))
    print(name_of(source))
    for title, run, count in zip(("ax-audit", "Semgrep", "bare parse"), runs, files, strict=True):
        print(f"  {title:12}{cell(run, count)}")
    return runs


def as_fast(ours: float, theirs: float, target: int) -> tuple[bool, str]:
    return theirs >= target * ours, f"{theirs / ours:.2f} times as fast as Semgrep (target: {target})"


def within(title: str, ours: float, theirs: float, target: float) -> tuple[bool, str]:
    figure = f"{title}: {ours:.2f} s, {ours / theirs:.2f} of Semgrep's time (target: at most {target})"
    return ours <= target * theirs, figure


def cold(plan: Plan) -> Checks:
    times = []
    for source in plan.chosen(PACKAGES):
        times.append([run.seconds for run in cold_scans(plan, source)])
        yield as_fast(*times[-1][:2], 1)
    if len(times) == len(PACKAGES):
        ours, theirs, bare = map(sum, zip(*times, strict=True))
        print(f"in total: ax-audit {ours:.2f} s, Semgrep {theirs:.2f} s, bare parse {bare:.2f} s")
        yield as_fast(ours, theirs, 3)


def large(plan: Plan) -> Checks:
    for source in plan.chosen(LARGE):
        ours, theirs, _ = cold_scans(plan, source)
        yield as_fast(ours.seconds, theirs.seconds, 1)
        yield ours.peak_bytes <= 1024 * MB, f"{ours.peak_bytes / MB:.0f} MB at the peak (target: at most 1,024)"


def after(edit: Callable[[], str], root: Path, file: str, *arguments: str) -> Measured:
    (root / file).write_text(edit(), encoding="utf-8")
    return ax_audit(root, *arguments)


def edit(plan: Plan) -> Checks:
    for source in plan.chosen(EDITED):
        root, file = checkout(source, plan.work), EDITED[source]
        ax_audit(root, *HOOK)
        (quiet,) = in_turn(plan.rounds, partial(ax_audit, root, *HOOK))
        (theirs,) = in_turn(plan.rounds, partial(plan.semgrep, root, file))
        print(f"{name_of(source)}: Semgrep takes {theirs.seconds:.2f} s on {file}")
        yield within("the hook, with no edit", quiet.seconds, theirs.seconds, 0.5)
        for kind, is_slight in KINDS.items():
            edited = partial(after, edits_of(checkout(source, plan.work) / file, is_slight), root, file)
            alone, hook = in_turn(plan.rounds if is_slight else 1, partial(edited, file), partial(edited, *HOOK))
            yield within(f"that file, with {kind}", alone.seconds, theirs.seconds, 0.5)
            yield within(f"the hook, with {kind}", hook.seconds, theirs.seconds, 0.5)


def typed(root: Path, file: str, are_slight: list[bool], pause: float) -> list[tuple[float, int]]:
    """For each edit, the seconds until its findings are published, and the server's memory then."""
    found, edits = [], {is_slight: edits_of(root / file, is_slight) for is_slight in KINDS.values()}
    with Editor(root, WATCHING, patience=900) as editor:
        editor.type(file, (root / file).read_text(encoding="utf-8"))
        editor.findings(file)
        for is_slight in are_slight:
            time.sleep(pause)
            text, start = edits[is_slight](), time.perf_counter()
            editor.type(file, text)
            editor.findings(file)
            found.append((time.perf_counter() - start, resident(editor.process.pid)))
        if editor.shown:
            sys.exit(f"the server said: {editor.shown[0]}")
    return found


def server(plan: Plan) -> Checks:
    for source in plan.chosen(EDITED):
        root, file = checkout(source, plan.work), EDITED[source]
        (theirs,) = in_turn(plan.rounds, partial(plan.semgrep, root, file))
        slight = plan.edits or 20
        are_slight = [True] * slight + [False] * min(slight, 5)
        seconds, sizes = zip(*typed(root, file, are_slight, SECONDS_BETWEEN_EDITS), strict=True)
        print(f"{name_of(source)}: Semgrep takes {theirs.seconds:.2f} s; the server has {max(sizes) / MB:.0f} MB")
        for kind, own in zip(KINDS, (seconds[:slight], seconds[slight:]), strict=True):
            yield within(f"median of {len(own)} edits with {kind}", median(own), theirs.seconds, 0.1)


def memory(plan: Plan) -> Checks:
    for source, file in SMALL.items():
        are_slight = [number % 2 == 1 for number in range(plan.edits or 500)]
        sizes = [size / MB for _, size in typed(checkout(source, plan.work), file, are_slight, 0)]
        tenth = max(len(sizes) // 10, 1)
        first, last = median(sizes[:tenth]), median(sizes[-tenth:])
        figure = f"{first:.0f} MB in the first tenth of {len(sizes)} edits, {last:.0f} MB in the last"
        yield last <= 1.1 * first, f"{name_of(source)}: {figure} (target: at most a tenth more)"


def scale(plan: Plan) -> Checks:
    kinds = {each.__name__: each for each in (workloads.services, workloads.loops, workloads.steps)}
    for name in plan.chosen(kinds):
        roots = [grown(kinds[name], times, plan.work) for times in (1, 10)]
        one, ten = in_turn(plan.rounds, *(partial(ax_audit, root, "--no-cache") for root in roots))
        print(f"{name}\n  once      {cell(one)}\n  ten times {cell(ten)}")
        yield ten.seconds <= 12 * one.seconds, f"{ten.seconds / one.seconds:.1f} times as long (target: at most 12)"
        yield ten.peak_bytes <= 1500 * MB, f"{ten.peak_bytes / MB:.0f} MB at the peak (target: at most 1,500)"
        few, many = total(one, "run"), total(ten, "run")
        wanted = few if name == "steps" else 10 * few
        yield many == wanted > 0, f"{many} runs against {few} (target: {wanted})"


def unranked(findings: Iterable[dict]) -> list[dict]:
    """A hostile file's own finding takes a rank too."""
    return [found | {"rank": None} for found in findings]


def hostile(plan: Plan) -> Checks:
    root = checkout(RESEARCHER, plan.work)
    expected = unranked(json.loads(measure([*AX_AUDIT, "--no-cache"], root).checked(0, 1).output)["findings"])
    yield bool(expected), f"{len(expected)} findings without a hostile file"
    for title, body in HOSTILE.items():
        for suffix, opening in OPENINGS.items():
            path = root / f"hostile.{suffix}"
            path.write_text(opening + body())
            run = measure([*AX_AUDIT, "--no-cache"], root, seconds=30, memory=2048 * MB)
            path.unlink()
            if run.status not in (0, 1) or not run.output:
                yield False, f"{title} (.{suffix}): exit {run.status}, {cell(run)}"
                continue
            report = json.loads(run.output)
            intact = unranked(found for found in report["findings"] if found["file"] != path.name) == expected
            kinds = [problem["kind"] for problem in report["problems"] if problem["file"] == path.name]
            outcome = f"findings {'intact' if intact else 'changed'}, problems {kinds}, {cell(run)}"
            yield intact and bool(kinds) and run.peak_bytes <= 2048 * MB, f"{title} (.{suffix}): {outcome}"


PARTS = {part.__name__: part for part in (cold, large, edit, server, memory, scale, hostile)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--only", action="append", choices=PARTS, help="run only this part; may be repeated")
    parser.add_argument("--rounds", type=int, default=3, help="how many runs a median is of (default: 3)")
    parser.add_argument("--project", action="append", default=[], help="only those with this in their name")
    parser.add_argument("--edits", type=int, help="how many the server gets (default: 20, and 500 for memory)")
    parser.add_argument("--semgrep", type=Path, metavar="PROGRAM", help="use this Semgrep")
    options = parser.parse_args()
    if options.rounds < 1 or (options.edits is not None and options.edits < 1):
        parser.error("--rounds and --edits must be at least 1")
    # As an installer does. Where Python may write no bytecode, each start would otherwise compile the package.
    compileall.compile_dir(HERE.parent / "ax_audit", quiet=1)
    print(f"{platform.platform()}, {os.cpu_count()} cores, Python {platform.python_version()}")
    # A measured command has its own process group, so only an orderly exit ends it.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    results = []
    with tempfile.TemporaryDirectory() as work:
        os.environ["AX_AUDIT_CACHE_DIR"] = str(Path(work, "cache"))
        plan = Plan(Path(work), options.rounds, options.edits, options.project, options.semgrep)
        for name in dict.fromkeys(options.only or PARTS):
            print(f"\n{name}", flush=True)
            for met, figure in PARTS[name](plan):
                results.append(met)
                print(f"  {'met   ' if met else 'MISSED'} {figure}", flush=True)
    if not results:
        parser.error("--project matches nothing in these parts")
    sys.exit(0 if all(results) else 1)


if __name__ == "__main__":
    try:
        main()
    except Unavailable as why:
        sys.exit(f"a source could not be fetched: {why}")
