"""A baseline that the first release wrote accepts its runs wherever they are reported today."""

import json
from dataclasses import replace
from pathlib import Path

import pytest

from ax_audit import pipeline
from ax_audit.model import Analysis, Hop, Place, Verdict

DATA = Path(__file__).parent / "data" / "first-release"
USE, WRITE = ("--baseline", "baseline.json"), ("--write-baseline", "baseline.json")
AT_CALLER = Verdict("main.py", 2, 1, 2, "loop", "main", "go(...)", "fail", "no-checkpoint", "saves nothing")


@pytest.fixture
def old_project(project):
    project.write({path.name.removesuffix(".txt"): path.read_bytes() for path in DATA.iterdir()})
    project.write({"main.py": "def main():\n    go()\n    go()\n"})
    return project


@pytest.fixture
def reporting(monkeypatch):
    """Stands in for an analysis that puts its findings elsewhere."""

    def report(*verdicts):
        def analyse(files, settings):
            reported = {file.path for file in files if file.reported}
            return Analysis(tuple(each for each in verdicts if each.file in reported), (), (), {})

        monkeypatch.setattr(pipeline, "analyse", analyse)

    return report


def through(file, line, role="call"):
    return replace(AT_CALLER, trace=(Hop("main.py", 2, "run", ""), Hop(file, line, role, "")))


def surfaces():
    return [
        entry["surface"] for key, entry in json.loads(Path("baseline.json").read_bytes()).items() if key != "version"
    ]


def test_the_baseline_opens_whole(old_project):
    result = old_project.run(*USE)
    assert (result.exit_code, result.stderr) == (0, "")
    fingerprints = {finding["fingerprint"] for finding in old_project.report()["findings"]}
    assert fingerprints == json.loads(Path("baseline.json").read_bytes()).keys() - {"version"}


@pytest.mark.parametrize(
    ("file", "line", "role", "accepted"),
    [
        pytest.param("wrappers.py", 13, "call", True, id="loop"),
        pytest.param("wrappers.py", 14, "call", True, id="in the loop"),
        pytest.param("wrappers.py", 22, "call", True, id="in the sequence"),
        pytest.param("wrappers.py", 27, "call", True, id="in the recursion"),
        pytest.param("wrappers.py", 38, "step", True, id="framework"),
        pytest.param("fan.ts", 5, "call", True, id="fan-out"),
        pytest.param("wrappers.py", 8, "step", False, id="a shared step"),
        pytest.param("wrappers.py", 12, "call", False, id="beside the loop"),
        pytest.param("wrappers.py", 19, "call", False, id="in an inner function"),
        pytest.param("wrappers.py", 22, "write", False, id="a write in the sequence"),
        pytest.param("wrappers.py", 37, "call", False, id="beside the framework"),
        pytest.param("fan.ts", 4, "call", False, id="beside the fan-out"),
    ],
)
def test_a_finding_is_accepted_if_its_trace_holds_an_old_run(old_project, reporting, file, line, role, accepted):
    reporting(through(file, line, role))
    assert old_project.flagged(*USE) == ([] if accepted else ["main.py:2"])


def test_a_finding_is_accepted_if_it_includes_an_old_run(old_project, reporting):
    reporting(replace(AT_CALLER, includes=(Place("wrappers.py", 17),)))
    assert old_project.flagged(*USE) == []


def test_one_entry_accepts_each_caller_and_gives_way_to_theirs(old_project, reporting):
    reporting(through("wrappers.py", 13), replace(through("wrappers.py", 13), line=3, end_line=3))
    result = old_project.run(*USE)
    assert result.exit_code == 0
    assert ("`translate`" in result.stderr, "`publish`" in result.stderr) == (False, True)
    old_project.run(*WRITE)
    assert surfaces() == ["main", "main"]


def test_a_scan_of_the_old_file_alone_keeps_the_entry_for_its_callers(old_project, reporting):
    reporting(through("wrappers.py", 13))
    assert old_project.run("wrappers.py", *USE).stderr == ""
    old_project.run("wrappers.py", *WRITE)
    old_project.run("main.py", *WRITE)
    assert "translate" in surfaces()


def test_an_old_warning_does_not_accept_a_callers_failure(old_project, reporting):
    old_project.write({"baseline.json": Path("baseline.json").read_text().replace('"fail"', '"warn"')})
    reporting(through("wrappers.py", 13))
    assert old_project.flagged(*USE) == ["main.py:2"]


def test_an_old_sequence_does_not_accept_a_new_run_beside_it(old_project, reporting):
    sequence = replace(AT_CALLER, file="wrappers.py", line=17, end_line=23, surface="publish", header="publish")
    reporting(sequence, replace(sequence, line=22, end_line=22, header="for x in xs"))
    assert old_project.flagged(*USE) == ["wrappers.py:22"]


@pytest.mark.parametrize(("line", "accepted"), [(14, True), (12, False)], ids=["inside", "beside"])
def test_an_old_loop_that_passes_now_accepts_a_run_inside_it(old_project, reporting, line, accepted):
    old = replace(AT_CALLER, file="wrappers.py", surface="translate", header="for chapter in chapters")
    passing = replace(old, line=13, end_line=14, result="pass", reason="own-checkpoint")
    reporting(passing, replace(old, line=line, end_line=line, header="for x in xs"))
    assert old_project.flagged(*USE) == ([] if accepted else [f"wrappers.py:{line}"])
