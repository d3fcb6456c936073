"""Checks the scanner's verdicts against real kills: each program is scanned and drilled, and the two must agree.

Needs Python 3.11 or later, and npm for the TypeScript programs. The first run installs the pinned libraries.
"""

import argparse
import json
import os
import shutil
import subprocess
import sys
import tempfile
import tomllib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import product
from pathlib import Path
from typing import Any

PROOF = Path(__file__).resolve().parent
CHECKOUT = PROOF.parent
PROGRAMS = PROOF / "programs"
EXPECTED = {"failing": "loses", "passing": "survives"}
# Every program takes nine model requests: eight rounds of a tool that prints `reading invoice N` and an answer, or nine
# prompts. Each kill has the options that place it, and the steps that the whole run has.
TOOL = ["--tool=read_invoice", "--tool=readInvoice", "--tool=mcp__books__read_invoice"]
STAND_IN = ["--model", "stand-in", "--turns", "8", *TOOL, "--expect", "^done: Stand-in", "--timeout", "300"]
KILLS = {
    "model": (["--interrupt-after", "5"], 9),
    "tool": (["--interrupt-after", "5", "--step", r"^reading invoice (\d+)$"], 8),
}
NO_TELEMETRY = {"CREWAI_DISABLE_TELEMETRY": "true", "MASTRA_TELEMETRY_DISABLED": "1", "OTEL_SDK_DISABLED": "true"}

Json = dict[str, Any]


@dataclass(frozen=True)
class Reading:
    """`work` is what happens to finished work: "loses", "survives", or None if that was not shown."""

    work: str | None
    detail: str


def read_drill(result: Json, kill: str) -> Reading:
    repeated = len(result["repeatedSteps"])
    detail = f"{result['verdict']}, {repeated} repeated"
    if result["verdict"] not in ("resumes", "restarts"):
        return Reading(None, result["verdict"])
    if not result["expectMet"]:
        return Reading(None, f"{detail}, no answer")
    # The stand-in counts the rounds that it is shown, so a history with gaps or doubles changes the run's length.
    if result["totalExecutions"] - repeated != KILLS[kill][1]:
        return Reading(None, f"{detail}, wrong length")
    if result["verdict"] == "restarts":
        return Reading("loses", detail)
    # The tool that was killed never finished, so it may run again.
    return Reading("survives" if repeated <= (kill == "tool") else None, detail)


def read_scan(report: Json) -> Reading:
    judged = [run for run in report["runs"] if run["result"] != "skip" and run["reason"] != "covered"]
    detail = ", ".join(sorted({f"{run['result']} {run['reason']}" for run in judged})) or "no run found"
    if report["problems"]:
        return Reading(None, f"{report['problems'][0]['file']} was not read")
    if any(finding["result"] == "fail" for finding in report["findings"]):
        return Reading("loses", detail)
    passed = any(run["result"] == "pass" and run["survives"] == "crash" for run in judged)
    return Reading("survives" if passed and not report["findings"] else None, detail)


def agrees(variant: str, *readings: Reading) -> bool:
    return all(reading.work == EXPECTED[variant] for reading in readings)


def install(stamp: Path, pins: str, *commands: list[str | Path]) -> None:
    """Runs the commands unless they have already succeeded for these pins."""
    if stamp.exists() and stamp.read_text() == pins:
        return
    print(f"installing into {stamp.parent}", file=sys.stderr)
    stamp.parent.mkdir(parents=True, exist_ok=True)
    stamp.unlink(missing_ok=True)
    for command in commands:
        done = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
        if done.returncode:
            print(f"{done.stdout}\nerror: set-up failed in: {' '.join(map(str, command))}", file=sys.stderr)
            sys.exit(2)
    stamp.write_text(pins)


def set_up_python(folder: Path, pins: list[str]) -> Path:
    python = folder / "bin" / "python"
    install(
        folder / "installed",
        "\n".join([sys.version, *pins]),
        [sys.executable, "-m", "venv", folder],
        [python, "-m", "pip", "install", "--quiet", *pins],
    )
    return python


def set_up_node(folder: Path, pins: str) -> Path:
    """Node itself comes from the `node` package: the AI SDK needs version 22, which also runs TypeScript as it is."""
    if not shutil.which("npm"):
        print("error: the TypeScript programs need npm, which was not found", file=sys.stderr)
        sys.exit(2)
    node = folder / "node_modules" / ".bin" / "node"
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "package.json").write_text(pins)
    install(
        folder / "installed",
        pins,
        ["npm", "install", "--prefix", folder, "--no-audit", "--no-fund", "--no-package-lock"],
        [node, "--version"],
    )
    return node


def set_up(pair: Path, env: Path) -> Path:
    """The interpreter for a pair of programs. One whose libraries clash with the others' has pins of its own."""
    is_python = pair.name.startswith("python-")
    pins = pair / ("requirements.txt" if is_python else "package.json")
    folder = env / pair.name
    if not pins.exists():
        pins, folder = PROOF / pins.name, env / ("python" if is_python else "node")
    return set_up_python(folder, pins.read_text().split()) if is_python else set_up_node(folder, pins.read_text())


@contextmanager
def copied(program: Path) -> Iterator[Path]:
    """Outside the checkout, the program is a project of its own and starts with no state."""
    with tempfile.TemporaryDirectory(prefix="ax-audit-proof-") as folder:
        project = Path(shutil.copytree(program, Path(folder, "project")))
        (project / "package.json").write_text('{"type": "module"}')
        yield project


def ax_audit(python: Path, project: Path, *arguments: str | Path) -> tuple[Json | None, str]:
    """Runs this checkout's ax-audit, away from the user's keys and settings. Gives its JSON and its standard error."""
    bare = {"PATH": os.environ["PATH"], "HOME": str(project.parent), "PYTHONPATH": str(CHECKOUT)}
    done = subprocess.run(
        [python, "-m", "ax_audit", *arguments],
        cwd=project,
        env=bare | NO_TELEMETRY,
        capture_output=True,
        text=True,
        errors="replace",
    )
    return (json.loads(done.stdout) if done.stdout else None), done.stderr


def scan(program: Path, python: Path) -> tuple[Reading, str]:
    with copied(program) as project:
        report, log = ax_audit(python, project, "scan", "--format", "json", "--no-cache", ".")
    return read_scan(report) if report else Reading(None, "error"), log


def drill(program: Path, kill: str, python: Path, interpreter: Path) -> tuple[Reading, str]:
    (main,) = program.glob("main.*")
    with copied(program) as project:
        if main.suffix == ".ts":
            (project / "node_modules").symlink_to(interpreter.parents[1])
        options = [*STAND_IN, *KILLS[kill][0], "--format", "json"]
        result, log = ax_audit(python, project, "drill", *options, "--", interpreter, main.name)
    return read_drill(result, kill) if result else Reading(None, "error"), log


def kills(program: Path) -> list[str]:
    """A repair must survive a kill inside a tool too, which is when a saved tool call has no result."""
    has_tool = any("reading invoice" in main.read_text() for main in program.glob("main.*"))
    return ["model", "tool"] if has_tool and program.name == "passing" else ["model"]


def main() -> int:
    known = sorted(path.name for path in PROGRAMS.iterdir() if path.is_dir())
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pairs", nargs="*", metavar="PAIR", help=f"any of {', '.join(known)} (default: all)")
    parser.add_argument("--env", type=Path, default=CHECKOUT / ".venv-proof", help="where the libraries are kept")
    arguments = parser.parse_args()
    if unknown := sorted(set(arguments.pairs) - set(known)):
        parser.error(f"no programs for {', '.join(unknown)}; choose from {', '.join(known)}")

    env = arguments.env.resolve()
    ours = tomllib.loads((CHECKOUT / "pyproject.toml").read_text())["project"]["dependencies"]
    python = set_up_python(env / "ax-audit", ours)
    interpreters = {pair: set_up(PROGRAMS / pair, env) for pair in arguments.pairs or known}

    row = "{:<36} {:<23} {:<21} {:<23} {}".format
    print(row("program", "killed in a model call", "killed in a tool", "the scan says", "agree"), flush=True)
    agreed = []
    for (pair, interpreter), variant in product(interpreters.items(), EXPECTED):
        program = PROGRAMS / pair / variant
        results = {kill: drill(program, kill, python, interpreter) for kill in kills(program)}
        results["scan"] = scan(program, python)
        agreed.append(agrees(variant, *(reading for reading, _ in results.values())))
        details = [results[column][0].detail if column in results else "" for column in (*KILLS, "scan")]
        print(row(f"{pair}/{variant}", *details, "yes" if agreed[-1] else "NO"), flush=True)
        for reading, log in results.values():
            if not agrees(variant, reading):
                print(log, file=sys.stderr)
    print(f"\n{sum(agreed)} of {len(agreed)} agree")
    return 0 if all(agreed) else 1


if __name__ == "__main__":
    try:
        sys.exit(main())
    except KeyboardInterrupt:
        sys.exit(130)
