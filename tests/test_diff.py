import os

import pytest
from scratch import BAD_TS, BROKEN_STORE, RULE, SPLIT, WARNED_PY, Scratch

from ax_audit import pipeline

DIFF = ("--diff", "HEAD")


def test_findings_are_compared_with_the_merge_base_not_the_tip(project):
    project.commit({"old.ts": BAD_TS})
    project.git("branch", "feature")
    project.commit({"old.ts": ""})
    project.git("checkout", "-q", "feature")
    project.commit({"committed.ts": BAD_TS, "old.ts": f"// Moved.\n{BAD_TS}"})
    project.write({"untracked.ts": BAD_TS})
    assert project.flagged("--diff", "main") == ["committed.ts:2", "untracked.ts:2"]
    assert project.flagged("--diff", "main", "--tracked-only") == ["committed.ts:2"]
    assert len(project.report("--diff", "main")["runs"]) == 3
    assert "left out 1 finding already there at main" in project.run("--diff", "main").stderr


def test_a_moved_file_keeps_its_findings_old_but_a_copy_does_not(project):
    project.commit({"a.ts": BAD_TS})
    os.renames("a.ts", "src/b é.ts")
    assert project.flagged(*DIFF) == []
    project.write({"copy.ts": f"// Copied.\n{BAD_TS}"})
    assert project.flagged(*DIFF) == ["copy.ts:3"]


@pytest.mark.parametrize(("constants", "new"), [("a", []), ("b", ["b.ts:2"])])
def test_a_rewritten_loop_is_old_only_in_a_file_that_was_renamed(project, constants, new):
    def lines(name):
        return "".join(f"const {name}{n} = {n};\n" for n in range(9))

    project.commit({"a.ts": BAD_TS + lines("a")})
    os.remove("a.ts")
    project.write({"b.ts": BAD_TS.replace("(t)", "(t.title, t.body, t.owner, t.due)") + lines(constants)})
    assert project.flagged(*DIFF) == new


def test_the_base_is_understood_whole_from_any_folder(project, monkeypatch):
    project.commit({f"app/{name}": text for name, text in (SPLIT | {"store.py": BROKEN_STORE}).items()})
    project.write({"app/llm.py": f"# Edited.\n{SPLIT['llm.py']}"})
    monkeypatch.chdir("app")
    assert project.flagged("book.py") == ["book.py:7"]
    assert project.flagged("book.py", *DIFF) == []


def test_line_ends_in_the_checkout_make_nothing_new(project):
    project.commit({"a.ts": BAD_TS})
    project.write({"a.ts": BAD_TS.replace("\n", "\r\n")})
    assert project.flagged(*DIFF) == []


def test_a_warning_that_became_a_failure_is_new(project):
    project.commit({"a.py": WARNED_PY})
    assert (project.flagged(), project.flagged(*DIFF)) == (["a.py:11"], [])
    project.write({"a.py": WARNED_PY.replace("STATE.write_text(json.dumps(done))", "pass")})
    assert project.flagged(*DIFF) == ["a.py:11"]


def test_a_finding_that_lost_its_suppression_is_new(project):
    project.commit({"a.ts": f"// ax-audit-ignore:{RULE}, why\n{BAD_TS}"})
    project.write({"a.ts": BAD_TS})
    assert project.flagged(*DIFF) == ["a.ts:2"]


def test_a_submodules_findings_are_not_new(project):
    Scratch(project.root / "vendor").commit({"a.ts": BAD_TS})
    project.commit({})
    assert (project.flagged(), project.flagged(*DIFF)) == (["vendor/a.ts:2"], [])


def test_before_the_first_commit_everything_is_new(project):
    project.git("init", "-q")
    project.write({"a.ts": BAD_TS})
    assert project.flagged(*DIFF) == ["a.ts:2"]


def test_the_base_is_not_judged_when_there_is_no_finding(project, monkeypatch):
    project.commit({"a.ts": BAD_TS})
    project.write({"a.ts": ""})
    calls, analyse = [], pipeline.analyse
    monkeypatch.setattr(pipeline, "analyse", lambda *arguments: calls.append(1) or analyse(*arguments))
    assert project.run(*DIFF).exit_code == 0
    assert len(calls) == 1


def test_a_partial_clone_is_never_filled_in(project):
    project.commit({"a.ts": BAD_TS})
    project.commit({"a.ts": f"// Edited.\n{BAD_TS}"})
    project.git("config", "uploadpack.allowFilter", "true")
    project.git("clone", "-q", "--filter=blob:none", project.root.as_uri(), "../clone")
    assert project.run("../clone", *DIFF).exit_code == 0
    assert "no clone filter" in project.error("../clone", "--diff", "HEAD~1")


@pytest.mark.parametrize("ref", ["mian", "--help"])
def test_a_wrong_ref_exits_2_even_on_clean_code(project, ref):
    assert "needs a git repository" in project.error(f"--diff={ref}")
    project.commit({})
    assert f"no commit `{ref}`" in project.error(f"--diff={ref}")
