#!/usr/bin/env python3
"""Time ax-audit against Semgrep and a bare parse, and check the speed targets. Exits 1 if one is missed.

cold     four projects with --no-cache: at least 3 times as fast as Semgrep in total, and faster on each
edit     one just-edited file of google-adk, with a warm cache: at most half of Semgrep's time on that file
scale    ten copies of google-adk as ten services: at most 12 times the time of one, 1.5 GB, ten times the runs
hostile  huge, deep and broken files, under 2 GB and 30 s: the other files' findings are intact

Semgrep is installed from PyPI on first use, beside the unpacked sources. Delete that folder to get its newest release.
"""

import argparse
import json
import os
import platform
import shutil
import signal
import subprocess
import sys
import tempfile
import venv
from collections.abc import Callable, Iterator, Sequence
from functools import cache, partial
from pathlib import Path
from statistics import median

from fetch import CACHE, Unavailable, tree
from measuring import AX_AUDIT, MB, Measured, measure

HERE = Path(__file__).resolve().parent
ADK = "pypi:google-adk==2.13.0"
RESEARCHER = "pypi:gpt-researcher==0.16.1"
SOURCES = (ADK, RESEARCHER, "npm:@nanocollective/nanocoder@1.30.0", "pypi:django==5.2")
EDITED = "google/adk/flows/llm_flows/base_llm_flow.py"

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


@cache
def semgrep_program() -> Path:
    home = CACHE / ".semgrep-venv"
    program = home / "bin/semgrep"
    if not program.exists():
        print(f"installing Semgrep into {home}", file=sys.stderr)
        venv.create(home, with_pip=True, clear=True)
        subprocess.run([home / "bin/python", "-m", "pip", "install", "-q", "semgrep"], check=True)
    # Semgrep looks for its other programs on PATH.
    os.environ["PATH"] += f"{os.pathsep}{program.parent}"
    version = subprocess.run([program, "--version", "--disable-version-check"], capture_output=True, text=True)
    print(f"Semgrep {version.stdout.strip()}")
    return program


def semgrep(root: Path, target: str = ".") -> Measured:
    flags = ("--metrics=off", "--disable-version-check", "--quiet", "--json", "--no-git-ignore")
    return measure([semgrep_program(), "scan", *flags, "--config", HERE / "peers/semgrep.yaml", target], root).checked(
        0
    )


def ax_audit(root: Path, *arguments: str) -> Measured:
    return measure([*AX_AUDIT, *arguments], root).checked(0, 1)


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


def copied(source: str, target: Path) -> Path:
    """A copy that is a project of its own, wherever the temporary folder is."""
    shutil.copytree(tree(source), target)
    subprocess.run(["git", "init", "-q", target], check=True)
    return target


def cold(work: Path, rounds: int) -> Checks:
    semgrep_program()
    print(f"{'':38}{'ax-audit':32}{'Semgrep':32}bare parse")
    times: list[Sequence[float]] = []
    for index, source in enumerate(SOURCES):
        root = copied(source, work / str(index))
        runs = in_turn(rounds, partial(ax_audit, root, "--no-cache"), partial(semgrep, root), partial(bare_parse, root))
        ours, theirs, bare = (json.loads(run.output) for run in runs)
        files = (ours["summary"]["files"], len(theirs["paths"]["scanned"]), bare)
        print(f"{source:38}" + "   ".join(map(cell, runs, files)))
        times.append([run.seconds for run in runs])
    for source, (ours, theirs, _) in zip(SOURCES, times, strict=True):
        yield ours < theirs, f"{source}: {theirs / ours:.1f} times as fast as Semgrep (target: over 1)"
    ours, theirs, bare = map(sum, zip(*times, strict=True))
    print(f"in total: ax-audit {ours:.2f} s, Semgrep {theirs:.2f} s, bare parse {bare:.2f} s")
    print(f"ax-audit takes {ours / bare:.2f} times as long as the bare parse")
    yield theirs >= 3 * ours, f"in total: {theirs / ours:.1f} times as fast as Semgrep (target: 3)"


def edit(work: Path, rounds: int) -> Checks:
    root = copied(ADK, work / "adk")
    ax_audit(root)

    def after_an_edit() -> Measured:
        with (root / EDITED).open("a") as file:
            file.write("_edited = True\n")
        return ax_audit(root, EDITED)

    ours, theirs = in_turn(rounds, after_an_edit, partial(semgrep, root, EDITED))
    print(f"{EDITED}: ax-audit {cell(ours)}, Semgrep {cell(theirs)}")
    share = ours.seconds / theirs.seconds
    yield share <= 0.5, f"{share:.2f} of Semgrep's time (target: at most 0.5)"


def services(root: Path, count: int) -> Path:
    source = tree(ADK)
    for number in range(count):
        service = root / f"services/service{number}"
        for path in source.rglob("*.py"):
            target = service / path.relative_to(source)
            target.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(path, target)
        (service / "pyproject.toml").write_text(f'[project]\nname = "service{number}"\n')
    subprocess.run(["git", "init", "-q", root], check=True)
    return root


def scale(work: Path, rounds: int) -> Checks:
    roots = [services(work / str(count), count) for count in (1, 10)]
    one, ten = in_turn(rounds, *(partial(ax_audit, root, "--no-cache") for root in roots))
    few, many = (json.loads(run.output)["summary"] for run in (one, ten))
    print(f"one service  {cell(one, few['files'])}\nten services {cell(ten, many['files'])}")
    yield ten.seconds <= 12 * one.seconds, f"{ten.seconds / one.seconds:.1f} times as long (target: at most 12)"
    yield ten.peak_bytes <= 1500 * MB, f"{ten.peak_bytes / MB:.0f} MB at the peak (target: at most 1,500)"
    yield many["runs"] == 10 * few["runs"] > 0, f"{many['runs']} runs against {few['runs']} (target: ten times)"


def hostile(work: Path, rounds: int) -> Checks:
    root = copied(RESEARCHER, work / "project")
    expected = json.loads(ax_audit(root, "--no-cache").output)["findings"]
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
            intact = [found for found in report["findings"] if found["file"] != path.name] == expected
            kinds = [problem["kind"] for problem in report["problems"] if problem["file"] == path.name]
            outcome = f"findings {'intact' if intact else 'changed'}, problems {kinds}, {cell(run)}"
            yield intact and bool(kinds) and run.peak_bytes <= 2048 * MB, f"{title} (.{suffix}): {outcome}"


PARTS = {"cold": cold, "edit": edit, "scale": scale, "hostile": hostile}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--only", action="append", choices=PARTS, help="run only this part; may be repeated")
    parser.add_argument("--rounds", type=int, default=3, help="how many runs a median is of (default: 3)")
    options = parser.parse_args()
    if options.rounds < 1:
        parser.error("--rounds must be at least 1")
    print(f"{platform.platform()}, {os.cpu_count()} cores, Python {platform.python_version()}")
    # A measured command has its own process group, so only an orderly exit ends it.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    missed = 0
    for name in options.only or PARTS:
        print(f"\n{name}", flush=True)
        with tempfile.TemporaryDirectory() as work:
            os.environ["AX_AUDIT_CACHE_DIR"] = str(Path(work, "cache"))
            for met, figure in PARTS[name](Path(work), options.rounds):
                missed += not met
                print(f"  {'met   ' if met else 'MISSED'} {figure}", flush=True)
    sys.exit(1 if missed else 0)


if __name__ == "__main__":
    try:
        main()
    except Unavailable as why:
        sys.exit(f"a source could not be fetched: {why}")
