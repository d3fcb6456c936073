import json
import os
import unicodedata
from dataclasses import replace
from pathlib import Path

import pytest
from scratch import BAD_TS, RULE, WARNED_PY

from ax_audit import pipeline

WRITE, USE = ("--write-baseline", "base.json"), ("--baseline", "base.json")


def files_in_baseline():
    return [entry["file"] for key, entry in json.loads(Path("base.json").read_bytes()).items() if key != "version"]


def test_only_new_findings_fail(project):
    project.write({"old.ts": BAD_TS, "accepted.ts": f"// ax-audit-ignore:{RULE}, why\n{BAD_TS}"})
    written = project.run(*WRITE)
    assert (written.exit_code, written.stderr) == (0, "note: wrote 1 finding to base.json\n")
    assert project.run(*USE).exit_code == 0
    project.write({"new.ts": BAD_TS})
    summary = project.report(*USE)["summary"]
    assert (summary["fail"], summary["baselined"], summary["suppressed"]) == (1, 1, 1)
    assert project.flagged(*USE) == ["new.ts:2"]
    assert project.run(*USE).exit_code == 1


def test_an_accepted_warning_does_not_cover_a_failure(project):
    project.write({"a.py": WARNED_PY})
    project.run(*WRITE)
    assert project.report(*USE)["summary"]["baselined"] == 1
    project.write({"a.py": WARNED_PY.replace("STATE.write_text(json.dumps(done))", "pass")})
    assert project.flagged(*USE) == ["a.py:11"]


def test_rewriting_prunes_deleted_files_and_keeps_what_it_could_not_judge(project):
    project.write(dict.fromkeys(["deleted.ts", "excluded.ts", "filtered.ts", "huge.ts"], BAD_TS))
    project.run(*WRITE)
    Path("deleted.ts").unlink()
    project.write({"huge.ts": BAD_TS + "\n" * 3_000_000})
    project.run(*WRITE, "--exclude", "excluded.ts", "--min-confidence", "high")
    assert files_in_baseline() == ["excluded.ts", "filtered.ts", "huge.ts"]


@pytest.mark.parametrize(("attributes", "other"), [("", "z.ts"), ("base.json merge=union\n", "b.ts")])
def test_baselines_of_two_branches_merge(project, attributes, other):
    def add(name):
        project.write({name: BAD_TS})
        project.run(*WRITE)
        project.commit({".gitattributes": attributes})

    add("m.ts")
    project.git("branch", "other")
    add("a.ts")
    project.git("checkout", "-q", "other")
    add(other)
    project.git("merge", "-q", "--no-edit", "main")
    assert project.report(*USE)["summary"]["baselined"] == 3


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_baseline_may_be_reformatted_and_saved_again(project, encoding):
    project.write({"café.ts": BAD_TS})
    project.run(*WRITE)
    text = json.dumps(json.loads(Path("base.json").read_bytes()), indent=4, sort_keys=True, ensure_ascii=False)
    project.write({"base.json": text.replace("\n", "\r\n").encode(encoding)})
    result = project.run(*USE)
    assert (result.exit_code, result.stderr) == (0, "")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('{\n  "a": {"file', "not valid JSON"),
        ('{\n<<<<<<< HEAD\n  "version": 1\n}', "a merge conflict at line 2"),
        ("[]", "no `version`"),
        ('{"name": "some other file"}', "no `version`"),
        ('{"version": 2}', "version 2"),
        ('{"ab": {"file": 1}, "version": 1}', "entry `ab`"),
    ],
)
@pytest.mark.parametrize("flag", [USE, WRITE])
def test_a_damaged_baseline_exits_2_and_is_left_alone(project, text, cause, flag):
    project.write({"base.json": text})
    message = project.error(*flag)
    assert "base.json" in message
    assert cause in message
    assert Path("base.json").read_text() == text


def test_accents_match_in_any_locale_and_composition(project):
    project.write({"café.ts": BAD_TS, "été.ts": BAD_TS, ".ax-audit.yaml": "exclude: été.ts"})
    project.run(*WRITE)
    done = project.spawn(*USE, env={"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"})
    assert (done.returncode, done.stderr) == (0, b"")
    for name in ("café.ts", "été.ts"):
        os.rename(name, unicodedata.normalize("NFD", name))
    result = project.run(*USE)
    assert (result.exit_code, result.stderr) == (0, "")


def test_a_missing_baseline_says_how_to_make_one(project):
    assert "--write-baseline" in project.error(*USE)


def test_a_failed_write_leaves_the_old_baseline_whole(project, monkeypatch):
    project.write({"a.ts": BAD_TS})
    project.run(*WRITE)
    project.write({"b.ts": BAD_TS})

    def disk_full(descriptor):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(os, "fsync", disk_full)
    assert "cannot write base.json: no space left" in project.error(*WRITE)
    assert files_in_baseline() == ["a.ts"]
    assert sorted(os.listdir()) == ["a.ts", "b.ts", "base.json", "package.json"]


def test_a_finding_below_the_least_impact_is_not_recorded(project, monkeypatch):
    analyse = pipeline.analyse

    def all_slight(files, settings):
        analysis = analyse(files, settings)
        return replace(analysis, verdicts=tuple(replace(verdict, impact="low") for verdict in analysis.verdicts))

    monkeypatch.setattr(pipeline, "analyse", all_slight)
    project.write({"a.ts": BAD_TS})
    assert project.run(*WRITE, "--min-impact", "medium").exit_code == 0
    assert files_in_baseline() == []
