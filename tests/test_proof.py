"""The proof's judgement must be able to disagree. The proof itself is `python3 proof/run.py`."""

import runpy
from pathlib import Path
from types import SimpleNamespace

import pytest

proof = SimpleNamespace(**runpy.run_path(str(Path(__file__).parents[1] / "proof" / "run.py")))


def drilled(verdict, repeated, new="78", expect_met=True):
    result = {"verdict": verdict, "initialSteps": "123456", "repeatedSteps": repeated, "newRecoverySteps": new}
    return proof.read_drill(result | {"expectMet": expect_met})


def scanned(*results, survives="crash"):
    runs = [{"result": result, "reason": "any", "survives": survives} for result in results]
    findings = [run for run in runs if run["result"] in ("fail", "warn")]
    return proof.read_scan({"runs": runs, "findings": findings, "problems": []})


RESTARTS, RESUMES = drilled("restarts", "123456"), drilled("resumes", "6")


def test_agreement():
    assert proof.agrees("failing", RESTARTS, scanned("fail"))
    assert proof.agrees("passing", RESUMES, scanned("pass", "skip"))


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
        pytest.param("passing", drilled("resumes", "56"), scanned("pass"), id="recorded work repeats"),
        pytest.param("passing", drilled("resumes", "", expect_met=False), scanned("pass"), id="wrong total"),
        pytest.param("passing", drilled("resumes", "", new=""), scanned("pass"), id="killed after the end"),
    ],
)
def test_disagreement(variant, drill, scan):
    assert not proof.agrees(variant, drill, scan)
