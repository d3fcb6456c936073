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
from dataclasses import dataclass
from pathlib import Path
from typing import Any

PROOF = Path(__file__).resolve().parent
CHECKOUT = PROOF.parent
PROGRAMS = PROOF / "programs"
EXPECTED = {"failing": "loses", "passing": "survives"}
DRILL = ["--step", r"^finished invoice (\d+)$", "--interrupt-after", "6", "--expect", "^total 36$", "--timeout", "180"]
NO_TELEMETRY = {
    "LANGCHAIN_TRACING_V2": "false",
    "LANGSMITH_TRACING": "false",
    "OPENAI_AGENTS_DISABLE_TRACING": "1",
    "OTEL_SDK_DISABLED": "true",
}

Json = dict[str, Any]


@dataclass(frozen=True)
class Reading:
    """`work` is what happens to finished work: "loses", "survives", or None if that was not shown."""

    work: str | None
    detail: str


def read_drill(result: Json) -> Reading:
    repeated = len(result["repeatedSteps"])
    detail = f"{result['verdict']}, {repeated} of {len(result['initialSteps'])} repeated"
    if result["verdict"] not in ("resumes", "restarts"):
        return Reading(None, detail)
    if not result["expectMet"]:
        return Reading(None, f"{detail}, wrong total")
    if not result["newRecoverySteps"]:
        return Reading(None, f"{detail}, killed too late")
    if result["verdict"] == "restarts":
        return Reading("loses", detail)
    # A step prints its line before the library records it, so the kill can catch that one step unrecorded.
    return Reading("survives" if repeated <= 1 else None, detail)


def read_scan(report: Json) -> Reading:
    judged = [run for run in report["runs"] if run["result"] != "skip"]
    detail = ", ".join(sorted({f"{run['result']} {run['reason']}" for run in judged})) or "no run found"
    if report["problems"]:
        return Reading(None, f"{report['problems'][0]['file']} was not read")
    if any(finding["result"] == "fail" for finding in report["findings"]):
        return Reading("loses", detail)
    passed = any(run["result"] == "pass" and run["survives"] == "crash" for run in judged)
    return Reading("survives" if passed and not report["findings"] else None, detail)


def agrees(variant: str, drill: Reading, scan: Reading) -> bool:
    return drill.work == scan.work == EXPECTED[variant]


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


def set_up_python(folder: Path) -> Path:
    python = folder / "bin" / "python"
    ours = tomllib.loads((CHECKOUT / "pyproject.toml").read_text())["project"]["dependencies"]
    wanted = [*ours, *(PROOF / "requirements.txt").read_text().split()]
    install(
        folder / "installed",
        "\n".join([sys.version, *wanted]),
        [sys.executable, "-m", "venv", folder],
        [python, "-m", "pip", "install", "--quiet", *wanted],
    )
    return python


def set_up_node(folder: Path) -> Path:
    """Node itself comes from the `node` package: the AI SDK needs version 22, which also runs TypeScript as it is."""
    if not shutil.which("npm"):
        print("error: the TypeScript programs need npm, which was not found", file=sys.stderr)
        sys.exit(2)
    node = folder / "node_modules" / ".bin" / "node"
    folder.mkdir(parents=True, exist_ok=True)
    shutil.copyfile(PROOF / "package.json", folder / "package.json")
    install(
        folder / "installed",
        (PROOF / "package.json").read_text(),
        ["npm", "install", "--prefix", folder, "--no-audit", "--no-fund", "--no-package-lock"],
        [node, "--version"],
    )
    return node


def ax_audit(python: Path, project: Path, *arguments: str | Path) -> tuple[Json | None, str]:
    """Runs this checkout's ax-audit, and returns its JSON, if it printed any, and its standard error."""
    done = subprocess.run(
        [python, "-m", "ax_audit", *arguments],
        cwd=project,
        env=os.environ | NO_TELEMETRY | {"PYTHONPATH": str(CHECKOUT)},
        capture_output=True,
        text=True,
        errors="replace",
    )
    return (json.loads(done.stdout) if done.stdout else None), done.stderr


def prove(program: Path, python: Path, node: Path | None) -> tuple[Reading, Reading, str]:
    """Works on a copy outside the checkout, so that the program is a project of its own and starts with no state."""
    with tempfile.TemporaryDirectory(prefix="ax-audit-proof-") as folder:
        project = Path(folder)
        for source in [*program.glob("main.*"), *program.parent.glob("fake_model.*")]:
            shutil.copy(source, project)
        report, scan_log = ax_audit(python, project, "scan", "--format", "json", "--no-cache", ".")
        command: list[str | Path] = [python, "main.py"]
        if node:
            shutil.copy(PROOF / "package.json", project)
            (project / "node_modules").symlink_to(node.parents[1])
            command = [node, "main.ts"]
        result, drill_log = ax_audit(python, project, "drill", *DRILL, "--format", "json", "--", *command)
    drill = read_drill(result) if result else Reading(None, "error")
    scan = read_scan(report) if report else Reading(None, "error")
    return drill, scan, scan_log + drill_log


def main() -> int:
    known = sorted(path.name for path in PROGRAMS.iterdir() if path.is_dir())
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("libraries", nargs="*", metavar="LIBRARY", help=f"any of {', '.join(known)} (default: all)")
    parser.add_argument("--env", type=Path, default=CHECKOUT / ".venv-proof", help="where the libraries are kept")
    arguments = parser.parse_args()
    if unknown := sorted(set(arguments.libraries) - set(known)):
        parser.error(f"no programs for {', '.join(unknown)}; choose from {', '.join(known)}")

    programs = [PROGRAMS / library / variant for library in arguments.libraries or known for variant in EXPECTED]
    typescript = [program for program in programs if (program / "main.ts").exists()]
    node = set_up_node(arguments.env.resolve() / "node") if typescript else None
    python = set_up_python(arguments.env.resolve() / "python")

    row = "{:<23} {:<27} {:<25} {}".format
    print(row("program", "the kill showed", "the scan says", "agree"), flush=True)
    agreed = 0
    for program in programs:
        drill, scan, log = prove(program, python, node if program in typescript else None)
        same = agrees(program.name, drill, scan)
        agreed += same
        name = f"{program.parent.name}/{program.name}"
        print(row(name, drill.detail, scan.detail, "yes" if same else "NO"), flush=True)
        if not same:
            print(log, file=sys.stderr)
    print(f"\n{agreed} of {len(programs)} agree")
    return 0 if agreed == len(programs) else 1


if __name__ == "__main__":
    try:
        sys.exit(main())
    except KeyboardInterrupt:
        sys.exit(130)
