"""The proof's judgement, its programs and the repairs cut from them. The whole proof is `python3 proof/run.py`."""

import json
import runpy
import shutil
import sys
import textwrap
from pathlib import Path
from types import SimpleNamespace

import pytest

from ax_audit.report.repairs import load_repairs

proof = SimpleNamespace(**runpy.run_path(str(Path(__file__).parents[1] / "proof" / "run.py")))

PAIRS = sorted(path.name for path in proof.PROGRAMS.iterdir())
REPAIRS = load_repairs()
NODE_MODULES = Path(__file__).parent / "node" / "node_modules"


def drilled(verdict, repeated, kill="model", missing=0, expect_met=True):
    executions = proof.KILLS[kill][1] + len(repeated) - missing
    result = {"verdict": verdict, "repeatedSteps": repeated, "totalExecutions": executions, "expectMet": expect_met}
    return proof.read_drill(result, kill)


def scanned(*results, survives="crash"):
    runs = [{"result": result, "reason": "any", "survives": survives} for result in results]
    findings = [run for run in runs if run["result"] in ("fail", "warn")]
    return proof.read_scan({"runs": runs, "findings": findings, "problems": []})


RESTARTS, RESUMES = drilled("restarts", "12345"), drilled("resumes", "")


def test_agreement():
    assert proof.agrees("failing", RESTARTS, scanned("fail"))
    assert proof.agrees("passing", RESUMES, drilled("resumes", "5", "tool"), scanned("pass", "skip"))


@pytest.mark.parametrize(
    ("variant", "drill", "scan"),
    [
        pytest.param("failing", RESTARTS, scanned("pass"), id="a miss"),
        pytest.param("failing", RESTARTS, scanned("warn"), id="only a warning"),
        pytest.param("failing", RESUMES, scanned("pass"), id="the failing program does not fail"),
        pytest.param("failing", drilled("recovery-failed", ""), scanned("fail"), id="a broken program"),
        pytest.param("passing", RESUMES, scanned("pass", "fail"), id="a false alarm"),
        pytest.param("passing", RESUMES, scanned("pass", "warn"), id="a false warning"),
        pytest.param("passing", RESUMES, scanned(), id="no run found"),
        pytest.param("passing", RESUMES, scanned("unknown"), id="no verdict"),
        pytest.param("passing", RESUMES, scanned("pass", survives="disconnect"), id="a weaker pass"),
        pytest.param("passing", drilled("resumes", "5"), scanned("pass"), id="a finished request repeats"),
        pytest.param("passing", drilled("resumes", "45", "tool"), scanned("pass"), id="a finished tool repeats"),
        pytest.param("passing", drilled("resumes", "", expect_met=False), scanned("pass"), id="no answer"),
        pytest.param("passing", drilled("resumes", "", missing=2), scanned("pass"), id="rounds saved twice"),
    ],
)
def test_disagreement(variant, drill, scan):
    assert not proof.agrees(variant, drill, scan)


def source(pair, variant):
    (main,) = (proof.PROGRAMS / pair / variant).glob("main.*")
    return main


@pytest.mark.parametrize("name", REPAIRS)
def test_a_repair_is_cut_from_its_program_and_names_the_pinned_version(name):
    lines = source(name, "passing").read_text().splitlines()
    for piece in REPAIRS[name].code.strip().split("\n\n"):
        length = len(piece.splitlines())
        assert piece in (textwrap.dedent("\n".join(lines[start : start + length])) for start in range(len(lines)))
    assert "march-invoices" in REPAIRS[name].code

    pins = set()
    for path in proof.PROOF.rglob("requirements.txt" if name.startswith("python") else "package.json"):
        text = path.read_text()
        pins |= (
            set(json.loads(text)["dependencies"].items())
            if path.suffix == ".json"
            else {tuple(line.split("==")) for line in text.split()}
        )
    package, *versions = REPAIRS[name].tested.replace(" and ", " ").split()
    assert {(package, version) for version in versions} <= pins


def scan_of(project, pair, variant):
    shutil.copy(source(pair, variant), project.root)
    return json.loads(project.run("scan", "--format", "json", "--no-cache").stdout)


@pytest.mark.parametrize("pair", PAIRS)
def test_the_repaired_program_passes_the_scan_and_the_other_is_shown_the_repair(project, pair):
    report = scan_of(project, pair, "passing")
    assert proof.read_scan(report).work == "survives"
    assert "worked repair" not in project.run("explain", "{file}:{line}".format(**report["runs"][0])).stdout

    report = scan_of(project, pair, "failing")
    assert proof.read_scan(report).work == "loses"
    page = project.run("explain", "{file}:{line}".format(**report["findings"][0])).stdout
    shown = {name for name, repair in REPAIRS.items() if textwrap.indent(repair.code, "    ") in page}
    mastra = {"typescript-mastra", "typescript-mastra-workflow"}
    others = {"python-dbos": set(), "typescript-ai-sdk-6": {"typescript-ai-sdk"}} | dict.fromkeys(mastra, mastra)
    assert shown == others.get(pair, {pair})


@pytest.mark.parametrize("pair", ["python-tool-loop", "typescript-ai-sdk"])
@pytest.mark.parametrize("variant", ["failing", "passing"])
def test_the_kill_agrees_where_the_tests_have_the_libraries(pair, variant):
    interpreter = python = Path(sys.executable)
    if pair.startswith("typescript"):
        if not (NODE_MODULES / "ai").exists():
            pytest.skip("needs `npm install --no-package-lock` in tests/node")
        interpreter = NODE_MODULES / ".bin" / "node"
    reading, log = proof.drill(proof.PROGRAMS / pair / variant, "model", python, interpreter)
    assert proof.agrees(variant, reading), log
