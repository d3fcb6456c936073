import io
import json
import subprocess
import sys
from pathlib import Path

import pytest
from scratch import BAD_PY, BAD_TS, CHECKOUT, GOOD_TS, RULE, SPLIT, WARNED_PY

import ax_audit
from ax_audit import pipeline
from ax_audit.catalog import load_rule
from ax_audit.cli import terminal
from ax_audit.cli.scan import scan


@pytest.mark.parametrize("arguments", [[], ["scan"], ["."], ["scan", "a.ts"], ["--no-cache", "--jobs", "1", "a.ts"]])
def test_scan_is_the_default_command(project, arguments):
    project.write({"a.ts": BAD_TS})
    result = project.run(*arguments)
    assert result.exit_code == 1
    assert "a.ts:2:3" in result.stdout


def test_a_passing_run_exits_0_and_is_listed_on_request(project):
    project.write({"a.ts": GOOD_TS})
    assert project.run().exit_code == 0
    assert "own-checkpoint" not in project.run().stdout
    assert "own-checkpoint" in project.run("--all").stdout


def test_a_warning_fails_only_on_request(project):
    project.write({"a.py": WARNED_PY})
    assert project.report()["summary"]["warn"] == 1
    flags = ([], ["--fail-on-warn"], ["--fail-on-warn", "--fail-on", "never"])
    assert [project.run(*each).exit_code for each in flags] == [0, 1, 0]


def test_min_confidence_drops_findings_that_rest_on_names(project):
    project.write({"a.ts": BAD_TS, "b.py": BAD_PY})
    assert project.flagged("--min-confidence", "high") == ["b.py:7"]


def test_output_goes_to_the_file_alone_and_keeps_the_exit_code(project):
    project.write({"a.ts": BAD_TS})
    result = project.run("--output", "reports/out.txt", env={"FORCE_COLOR": "1"})
    assert (result.exit_code, result.stdout) == (1, "")
    assert Path("reports/out.txt").read_text(encoding="utf-8") == project.run().stdout
    assert "cannot write reports" in project.error("--output", "reports")


@pytest.mark.parametrize("name", ["-", "/dev/stdout"])
def test_output_to_standard_output_keeps_what_a_log_holds(project, name):
    project.write({"a.ts": BAD_TS, "job.log": "earlier\n"})
    with open("job.log", "ab") as log:
        project.spawn("--output", name, stdout=log)
    assert Path("job.log").read_text(encoding="utf-8").startswith("earlier\na.ts:2:3: fail")


def test_help_and_version(project):
    assert project.run("--version").stdout == f"ax-audit {ax_audit.__version__}\n"
    assert all(word in project.run("--help").stdout for word in ("Examples:", "scan", "explain", "fix", "drill"))
    assert all("Examples:" in project.run(name, "-h").stdout for name in ("scan", "explain"))
    assert "--formt" in project.error("--formt", "json")


def test_the_manual_has_every_flag():
    page = (CHECKOUT / "docs/cli.md").read_text(encoding="utf-8")
    assert [flag for option in scan.params for flag in option.opts if flag[0] == "-" and f"`{flag}" not in page] == []


@pytest.mark.parametrize(
    ("error", "code", "message"), [(KeyError("a"), 2, "internal error: KeyError"), (KeyboardInterrupt(), 130, "")]
)
def test_a_bug_or_ctrl_c_shows_no_traceback(project, monkeypatch, error, code, message):
    def analyse(files, settings):
        raise error

    monkeypatch.setattr(pipeline, "analyse", analyse)
    result = project.run()
    assert (result.exit_code, result.stdout) == (code, "")
    assert result.stderr.startswith(message)
    assert "Traceback" not in result.stderr


def test_a_path_cannot_send_escapes_to_the_terminal(project):
    assert "\x1b" not in project.error("\x1b[2J.ts")


@pytest.mark.parametrize(("is_terminal", "delay", "drawn"), [(True, 0, True), (True, 3600, False), (False, 0, False)])
def test_progress_is_drawn_only_on_a_terminal_and_for_a_long_scan(project, monkeypatch, is_terminal, delay, drawn):
    project.write({"a.ts": BAD_TS})
    screen = io.StringIO()
    screen.isatty = lambda: is_terminal
    monkeypatch.setattr(sys, "stderr", screen)
    monkeypatch.setattr(terminal, "_PROGRESS_DELAY", delay)
    monkeypatch.setenv("TERM", "xterm")
    assert scan.main(["--no-cache"], standalone_mode=False) == 1
    assert ("Scanning" in screen.getvalue()) is drawn


def test_starting_up_imports_nothing_heavy():
    code = "import sys, ax_audit.cli.scan; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert {"rich", "jinja2", "libcst", "tree_sitter", "pathspec", "multiprocessing"}.isdisjoint(loaded)


def test_the_library_gives_what_the_command_prints(project, capsys):
    project.write({"a.ts": BAD_TS, "old/b.ts": BAD_TS, "tests/c.ts": BAD_TS})
    report = ax_audit.scan([Path()], exclude=["old"], include_tests=True, no_cache=True)
    assert capsys.readouterr() == ("", "")
    printed = json.loads(project.spawn("--format", "json", "--exclude", "old", "--include-tests").stdout)
    assert isinstance(report, ax_audit.Report)
    assert [finding.file for finding in report.findings] == ["a.ts", "tests/c.ts"]
    assert [it.fingerprint for it in report.findings] == [it["fingerprint"] for it in printed["findings"]]
    assert ax_audit.scan("a.ts").summary.files == 1
    assert ax_audit.scan([]).summary.files == 0
    assert all(getattr(ax_audit, name) for name in ax_audit.__all__)


def test_the_library_raises_value_error(project):
    with pytest.raises(ValueError, match="gone: no such file"):
        ax_audit.scan("gone")
    with pytest.raises(ValueError, match="`include_tests`"):
        ax_audit.scan(".", include_test=True)


def test_explain_the_rule_and_each_reason(project):
    page = project.run("explain").stdout
    assert page == project.run("explain", RULE).stdout
    for name, reason in load_rule().reasons.items():
        assert name in page
        assert "".join(reason.detail.split()) in "".join(project.run("explain", name).stdout.split())
    assert "Did you mean `no-resume`" in project.error("explain", "noresume")


@pytest.mark.parametrize(
    ("place", "words"),
    [
        ("a.ts:2", ["no-checkpoint", "agent.execute", "fix:"]),
        ("a.ts:2:3:", ["no-checkpoint"]),
        ("book.py:7", ["own-checkpoint", "llm.py:5", "store.py"]),
        ("book.py:10", ["inside the run at book.py:7", "own-checkpoint"]),
        ("llm.py:5", ["on the path of 1 run", "book.py:7"]),
        ("book.py:1", ["No run at book.py:1", "`steps`", "book.py:7  pass"]),
        ("nested.ts:3", ["part of the run at nested.ts:2", "no-checkpoint"]),
        ("tests/a.ts:2", ["test-file", "--include-tests"]),
        ("quiet.ts:2", ["no-checkpoint", "suppressed by"]),
        ("old.ts:2", ["not scanned: excluded"]),
        ("package.json:1", ["not scanned: not Python"]),
    ],
)
def test_explain_a_place(project, place, words):
    project.write(SPLIT | dict.fromkeys(["a.ts", "old.ts", "tests/a.ts"], BAD_TS))
    project.write({".ax-audit.yaml": "exclude: old.ts", "quiet.ts": f"{BAD_TS}// ax-audit-ignore:{RULE}, why\n"})
    project.write({"nested.ts": BAD_TS.replace("tasks) await", "tasks)\n    for (const part of t.parts) await")})
    result = project.run("explain", place)
    assert result.exit_code == 0, result.output
    assert [word for word in words if word not in result.stdout] == [], result.stdout


def test_explain_says_when_the_config_hides_a_finding(project):
    project.write({"a.ts": BAD_TS, ".ax-audit.yaml": "disable: no-checkpoint"})
    assert "because of `disable`" in project.run("explain", "a.ts:2").stdout


@pytest.mark.parametrize(
    ("place", "message"), [("gone.ts:1", "no such file"), ("a.ts:9", "has 3 lines"), ("a.ts", "give a line")]
)
def test_explain_refuses_a_place_that_is_none(project, place, message):
    project.write({"a.ts": BAD_TS})
    assert message in project.error("explain", place)
