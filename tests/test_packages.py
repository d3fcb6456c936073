"""Config for each package, and a team's own library files."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest
from scratch import BAD_PY, BAD_TS

import ax_audit
from ax_audit import pipeline

YAML = ".ax-audit.yaml"
OWN_STEP = "from acme import Gateway\n\ndef work(items):\n    for item in items:\n        Gateway().ponder(item)\n"
LIBRARY = """\
name: acme
title: Acme
language: python
modules: [acme]
checked: acme 1.0
steps:
  - call: [Gateway.ponder]
"""


def tiers(project, *arguments):
    return {finding["file"]: finding["assignedTier"] for finding in project.report(*arguments)["findings"]}


def test_a_package_fails_from_the_root_as_it_does_alone(project):
    project.write({"a.ts": BAD_TS, "pay/src/a.ts": BAD_TS, f"pay/{YAML}": "tier: release-blocker"})
    assert tiers(project) == {"a.ts": "backlog", "pay/src/a.ts": "release-blocker"}
    codes = [project.run(path, "--fail-on", "release-blocker").exit_code for path in (".", "pay", "a.ts")]
    assert codes == [1, 1, 0]


@pytest.mark.parametrize(
    ("config", "inside", "outside"),
    [
        ("disable: [no-checkpoint]", [], ["a.ts:2"]),
        ("exclude: /a.ts", [], ["a.ts:2"]),
        ("steps: [Gateway.ponder]", ["pkg/a.ts:2", "pkg/own.py:4"], ["a.ts:2"]),
        ("libraries: [../acme.yaml]", ["pkg/a.ts:2", "pkg/own.py:4"], ["a.ts:2"]),
    ],
)
def test_a_key_holds_for_its_own_package_only(project, config, inside, outside):
    files = {"a.ts": BAD_TS, "own.py": OWN_STEP}
    project.write(files | {f"pkg/{name}": text for name, text in files.items()})
    project.write({f"pkg/{YAML}": config, "acme.yaml": LIBRARY})
    assert project.flagged("pkg") == inside
    assert project.flagged() == outside + inside


def test_a_package_takes_none_of_those_keys_from_the_root(project):
    project.write({YAML: "tier: release-blocker\nexclude: ['*.ts']\nfail-on: never", "a.ts": BAD_TS, "b.py": BAD_PY})
    project.write({"pkg/pyproject.toml": "[tool.ax-audit]\nfail-on = 'backlog'", "pkg/a.ts": BAD_TS})
    assert tiers(project) == {"b.py": "release-blocker", "pkg/a.ts": "backlog"}
    assert project.run().exit_code == 0


def test_a_named_config_and_a_flag_hold_for_every_package(project):
    project.write(
        {YAML: "", f"pkg/{YAML}": "tier: release-blocker\nexclude: b.ts", "pkg/a.ts": BAD_TS, "pkg/b.ts": BAD_TS}
    )
    assert tiers(project, "--config", YAML) == {"pkg/a.ts": "backlog", "pkg/b.ts": "backlog"}
    assert tiers(project, "--exclude", "a.ts") == {"pkg/b.ts": "release-blocker"}


def test_a_package_excludes_its_own_unreadable_and_named_files(project):
    project.write(
        {f"pkg/{YAML}": "exclude: gen/", "pkg/gen/huge.ts": "\n" * 3_000_000, "pkg/gen/a.ts": BAD_TS, "b.ts": ""}
    )
    assert project.report()["problems"] == []
    assert "left out pkg/gen/a.ts: excluded" in project.run("b.ts", "pkg/gen/a.ts").stderr


def test_a_packages_bad_config_stops_only_a_scan_that_it_governs(project):
    project.write({f"pkg/{YAML}": "teir: backlog", "pkg/a.ts": BAD_TS, "a.ts": BAD_TS})
    assert f"pkg/{YAML}: unknown key `teir`" in project.error()
    assert project.flagged("a.ts") == project.flagged("--exclude", "pkg") == ["a.ts:2"]


def test_the_base_of_a_diff_is_judged_by_each_packages_config(project):
    project.commit({f"pkg/{YAML}": "steps: [Gateway.ponder]", "pkg/own.py": OWN_STEP})
    assert (project.flagged(), project.flagged("--diff", "HEAD")) == (["pkg/own.py:4"], [])


def test_a_name_that_matches_no_call_is_noted_in_a_scan_of_its_whole_package(project, monkeypatch):
    analyse = pipeline.analyse

    def finding_no_typo(files, settings):
        return replace(analyse(files, settings), unmatched=tuple(name for name in settings.steps if "typo" in name))

    monkeypatch.setattr(pipeline, "analyse", finding_no_typo)
    project.write({f"pkg/{YAML}": "steps: [Gateway.ponder, acme.typo]", "pkg/own.py": OWN_STEP, "a.ts": ""})
    note = f"note: `acme.typo` under `steps` matches no call (pkg/{YAML})\n"
    assert [project.run(path).stderr for path in (".", "pkg", "pkg/own.py")] == [note, note, ""]


def test_each_scan_in_a_process_has_its_own_libraries(project):
    project.write({"own.py": OWN_STEP, "libs/acme.yaml": LIBRARY, "other.yaml": LIBRARY.replace("ponder", "rest")})

    def frameworks(libraries):
        return [finding.framework for finding in ax_audit.scan(libraries=libraries).findings]

    choices, found = [[], ["libs"], ["other.yaml"]] * 4, [[], ["acme"], []] * 4
    assert list(map(frameworks, choices)) == found
    with ThreadPoolExecutor(3) as threads:
        assert list(threads.map(frameworks, choices)) == found
    project.write({"other.yaml": LIBRARY})
    assert frameworks(["other.yaml"]) == ["acme"]


def test_a_library_can_replace_a_built_in_one(project):
    own = LIBRARY.replace("name: acme", "name: openai").replace("[acme]", "[acme, openai]")
    project.write({"own.py": OWN_STEP, "acme.yaml": f"version: 1\n{own}", YAML: "libraries: acme.yaml"})
    assert [finding["framework"] for finding in project.report()["findings"]] == ["openai"]


def test_a_library_can_describe_an_agent_and_its_saver(project):
    runs = (
        "runs:\n  - {call: [Agent], start: [Agent.go], store: {options: [saver]}, advice: {default: Give it a saver.}}"
    )
    source = "from acme import Agent, Saver\n\nAgent().go()\nAgent(saver=Saver('runs.db')).go()\n"
    project.write({"a.py": source, "acme.yaml": LIBRARY + runs, YAML: "libraries: [acme.yaml]"})
    report = project.report()
    assert [run["result"] for run in report["runs"]] == ["fail", "pass"]
    assert report["findings"][0]["fix"] == "Give it a saver."


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (LIBRARY.replace("steps:", "stpes:"), "`stpes`"),
        (LIBRARY.replace("[Gateway.ponder]", "3"), "`steps[0].call`"),
        (LIBRARY.replace("title: Acme\n", ""), "`title`"),
        (LIBRARY.replace("python", "go"), "`language`"),
        (LIBRARY.replace("[acme]", "[]"), "`modules`"),
        (LIBRARY + "version: 2", "`version` is 2"),
        (LIBRARY + "steps: []", "`steps` is given twice"),
        (LIBRARY + "runs: [{call: [Agent], advice: {}}]", "`runs[0].advice`"),
        (LIBRARY + "runs: [", "not valid YAML"),
        ("- a", "expected keys"),
        (None, "no such file"),
    ],
)
def test_a_bad_library_names_the_file_and_the_key(project, text, words):
    project.write({"a.py": BAD_PY, YAML: "libraries: [libs/acme.yaml]"} | ({"libs/acme.yaml": text} if text else {}))
    message = project.error()
    assert message.startswith("error: libs/acme.yaml")
    assert words in message


def test_two_libraries_cannot_share_a_name(project):
    project.write({"libs/a.yaml": LIBRARY, "libs/b.yml": LIBRARY, YAML: "libraries: [libs, libs/a.yaml]"})
    assert "libs/b.yml: `name` is `acme`, as in libs/a.yaml" in project.error()
