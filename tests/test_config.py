from pathlib import Path

import pytest
from scratch import BAD_PY, BAD_TS, CHECKOUT

from ax_audit.config import load_options
from ax_audit.options import CONFIG_KEYS

YAML = ".ax-audit.yaml"


@pytest.mark.parametrize(
    "files",
    [
        {YAML: "version: 1\nfail-on: never\n"},
        {".ax-audit.yml": "fail-on: never\n"},
        {"pyproject.toml": "[tool.ax-audit]\nfail-on = 'never'\n"},
        {"pyproject.toml": "[tool]\nax-audit = {fail-on = 'never'}\n"},
        {YAML: "fail-on: never\n", "pyproject.toml": "[tool.ax-audit]\nfail-on = 'backlog'\n"},
        {"src/" + YAML: "fail-on: never\n", YAML: "fail-on: backlog\n"},
        {YAML: "fail-on: never\n", "src/pyproject.toml": "[project\ndependencies = ['ax-audit']"},
    ],
)
def test_the_nearest_config_gives_defaults_and_flags_win(project, files):
    project.write(files | {"src/a.ts": BAD_TS})
    assert project.run("src/a.ts").exit_code == 0
    assert project.run("src/a.ts", "--fail-on", "backlog").exit_code == 1


def test_a_config_below_the_common_folder_counts_only_when_named(project):
    project.write({"a/x.ts": BAD_TS, "b/x.ts": BAD_TS, "a/" + YAML: "fail-on: never"})
    assert project.run("a", "b").exit_code == 1
    assert project.run("a", "b", "--config", "a/" + YAML).exit_code == 0


def test_a_switch_in_the_config_can_be_turned_off(project):
    project.write({"tests/a.ts": BAD_TS, YAML: "include-tests: true"})
    assert project.flagged() == ["tests/a.ts:2"]
    assert project.flagged("--no-include-tests") == []


def test_paths_are_read_from_the_configs_folder(project):
    project.write({"web/old/a.ts": BAD_TS, "web/b.ts": BAD_TS, "web/" + YAML: "exclude: /old\nbaseline: base.json"})
    assert project.run("web", "--write-baseline", "web/base.json").exit_code == 0
    assert project.flagged("web") == []
    assert project.flagged("web", "--exclude", "other") == ["web/old/a.ts:2"]


@pytest.mark.parametrize(
    ("tier", "threshold", "code"),
    [("backlog", "fix-this-sprint", 0), ("fix-this-sprint", "fix-this-sprint", 1), ("release-blocker", "never", 0)],
)
def test_the_tier_meets_the_threshold(project, tier, threshold, code):
    project.write({"a.ts": BAD_TS, YAML: f"tier: {tier}"})
    (finding,) = project.report()["findings"]
    assert (finding["defaultTier"], finding["assignedTier"]) == ("backlog", tier)
    assert project.run("--fail-on", threshold).exit_code == code


def test_a_disabled_reason_is_no_finding_but_still_a_run(project):
    project.write({"a.ts": BAD_TS, YAML: "disable: [no-checkpoint]"})
    report = project.report()
    assert (report["findings"], len(report["runs"]), project.run().exit_code) == ([], 1, 0)


def test_a_project_names_its_own_steps_checkpoints_and_resumes(project):
    source = """\
from acme import brain, vault

def work(items):
    start = vault.recall("job")
    for index in range(start, len(items)):
        brain.ponder(items[index])
        vault.keep("job", index + 1)
"""
    project.write({"a.py": source})
    assert project.report()["runs"] == []
    project.write({YAML: "steps: [acme.brain.ponder]"})
    assert project.flagged() == ["a.py:5"]
    project.write({YAML: "steps: [acme.brain.ponder]\ncheckpoints: [acme.vault.keep]\nresumes: [acme.vault.recall]"})
    assert [run["result"] for run in project.report()["runs"]] == ["pass"]


@pytest.mark.parametrize(
    ("name", "text", "words"),
    [
        (YAML, "exlude: [a]", ["`exlude`", "`exclude`"]),
        (YAML, "fail_on: never", ["`fail_on`", "`fail-on`"]),
        (YAML, "1: 2", ["`1`"]),
        (YAML, "fail-on: nevr", ["`fail-on`", "Did you mean `never`"]),
        (YAML, "disable: [torn-writes]", ["`disable`", "Did you mean `torn-write`"]),
        (YAML, "jobs: true", ["`jobs`", "whole number"]),
        (YAML, "include-tests: sure", ["`include-tests`", "true or false"]),
        (YAML, "exclude: {a: b}", ["`exclude`", "a list"]),
        (YAML, "steps: ['ask()']", ["`steps`", "qualified names"]),
        (YAML, "version: 2", ["`version`", "reads version 1"]),
        (YAML, "- a", ["expected keys"]),
        (YAML, "all: true\nexclude: [a", [":2:", "not valid YAML"]),
        (YAML, "exclude:\n  - *.gen.ts", [":2:", "quotes"]),
        (YAML, "exclude: [a]\nexclude: [b]", [":2:", "twice"]),
        (YAML, "diff: 2025-13-45", ["not valid YAML"]),
        (YAML, "diff: !!python/name:os.getcwd", ["not valid YAML"]),
        (YAML, "output: ../elsewhere.txt", ["`output`"]),
        pytest.param(YAML, "[" * 3000, ["nested"], id="deep"),
        ("pyproject.toml", "[tool.ax-audit]\nteir = 'backlog'", ["`teir`", "`tier`"]),
        ("pyproject.toml", "[tool.ax-audit]\ntier = backlog", ["not valid TOML", "line 2"]),
        ("pyproject.toml", "[tool.ax_audit]\nall = true", ["[tool.ax-audit]"]),
    ],
)
def test_a_mistake_names_the_file_and_the_remedy(project, name, text, words):
    project.write({name: text, "a.py": BAD_PY})
    message = project.error()
    assert [word for word in (name, *words) if word not in message] == []


def test_a_named_config_must_exist_and_be_ours(project):
    project.write({"pyproject.toml": "[project]\nname = 'a'"})
    assert "gone.yaml: no such file" in project.error("--config", "gone.yaml")
    assert "no [tool.ax-audit]" in project.error("--config", "pyproject.toml")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(
    ("name", "text"), [(YAML, "exclude:\n  - café\n"), ("pyproject.toml", "[tool.ax-audit]\nexclude = ['café']\n")]
)
def test_a_config_is_read_as_it_was_saved(project, name, text, encoding, line_end):
    Path(name).write_bytes(text.replace("\n", line_end).encode(encoding))
    assert load_options(["."], {}).exclude == ("café",)


def test_the_manual_has_every_key():
    page = (CHECKOUT / "docs/configuration.md").read_text(encoding="utf-8")
    assert [key for key in CONFIG_KEYS if f"`{key}`" not in page] == []
