"""Which files a scan analyses, and which it will not write."""

import os
from pathlib import Path

import pytest
from scratch import BAD_TS, RULE

import ax_audit
from ax_audit import pipeline


@pytest.mark.parametrize("output", ["a.ts", "src/../a.ts", "src/b.py", "src/huge.py", "package.json", "link.txt"])
def test_the_output_never_replaces_scanned_code(project, output):
    project.write({"a.ts": BAD_TS, "src/b.py": "b = 1", "src/huge.py": "\n" * 3_000_000})
    os.symlink("a.ts", "link.txt")
    before = Path(output).read_bytes()
    assert "will not overwrite" in project.error("--output", output)
    assert Path(output).read_bytes() == before


@pytest.mark.parametrize(
    ("output", "what"), [("old.json", "baseline"), ("own.yaml", "config"), ("web/.ax-audit.yaml", "config")]
)
def test_the_output_never_replaces_the_baseline_or_a_config(project, output, what):
    project.write({"web/a.ts": BAD_TS, "own.yaml": "baseline: old.json", "web/.ax-audit.yaml": "tier: backlog"})
    project.run("--write-baseline", "old.json")
    before = Path(output).read_bytes()
    assert f"{output} is the {what}, so" in project.error("--config", "own.yaml", "--output", output)
    assert Path(output).read_bytes() == before


def test_the_output_replaces_an_earlier_report(project):
    project.write({"a.ts": BAD_TS, "report.json": "old"})
    assert project.run("--format", "json", "--output", "report.json").exit_code == 1
    assert "no-checkpoint" in Path("report.json").read_text()


@pytest.mark.parametrize(
    ("flags", "is_analysed"),
    [
        ((), False),
        (("--format", "sarif"), False),
        (("--format", "json"), True),
        (("--format", "html"), True),
        (("--all",), True),
        (("--include-tests",), True),
    ],
)
def test_tests_are_analysed_only_where_their_runs_are_listed(project, monkeypatch, flags, is_analysed):
    project.write({"a.ts": BAD_TS, "tests/b.ts": BAD_TS})
    given, analyse = {}, pipeline.analyse

    def watched(files, settings):
        given.update({file.path: file.reported for file in files})
        return analyse(files, settings)

    monkeypatch.setattr(pipeline, "analyse", watched)
    assert project.run(*flags).exit_code == 1
    assert (given["a.ts"], given["tests/b.ts"]) == (True, is_analysed)


def test_the_api_lists_the_runs_of_tests(project):
    project.write({"tests/b.ts": BAD_TS})
    assert [run.reason for run in ax_audit.scan().runs] == ["test-file"]


@pytest.mark.parametrize("format", ["text", "json"])
def test_the_format_changes_neither_the_exit_code_nor_the_notes_on_tests(project, format):
    project.write({"tests/b.ts": f"// ax-audit-ignore:{RULE}, why\n{BAD_TS}function ("})
    result = project.run("--format", format)
    assert (result.exit_code, result.stderr) == (0, "")
    assert project.run("--format", format, "--fail-on-unread").exit_code == 1
