"""Ways in which other linters' CI formats have hurt their users, each ruled out here."""

import json
import subprocess
import sys

import pytest
from reports import RULE, finding, mixed, report

from ax_audit.report import sarif
from ax_audit.report.render import FORMATS, render

LOOP = "export async function all(tasks, agent) {\n  for (const t of tasks) await agent.execute(t);\n}\n"
SUPPRESSED = f"// ax-audit-ignore:{RULE}, cheap to repeat\n{LOOP}"


def scan(folder, *arguments):
    return subprocess.run([sys.executable, "-m", "ax_audit", *arguments], cwd=folder, capture_output=True)


@pytest.fixture
def repository(tmp_path):
    root = tmp_path / "repository"
    subprocess.run(["git", "init", "-q", root], check=True)
    return root


def results(output):
    return json.loads(output)["runs"][0]["results"]


def uri(location):
    return location["physicalLocation"]["artifactLocation"]["uri"]


def test_sarif_and_gitlab_paths_start_at_the_git_root_from_any_folder(repository, tmp_path):
    folder = repository / "my app" / "[id]"
    folder.mkdir(parents=True)
    (folder / "caf\xe9#1.ts").write_text(LOOP)
    (tmp_path / "link").symlink_to(repository)
    for cwd, path in [(repository, "."), (folder, "."), (tmp_path, "link"), (tmp_path / "link", str(folder))]:
        [result] = results(scan(cwd, path, "--format", "sarif").stdout)
        assert uri(result["locations"][0]) == "my%20app/%5Bid%5D/caf%C3%A9%231.ts"
        [item] = json.loads(scan(cwd, path, "--format", "gitlab").stdout)
        assert item["location"]["path"] == "my app/[id]/caf\xe9#1.ts"


def test_sarif_resolves_a_link_inside_the_repository_and_keeps_one_that_leaves_it(repository, tmp_path):
    (repository / "src").mkdir()
    (repository / "alias").symlink_to("src")
    (repository / "out.ts").symlink_to(tmp_path / "elsewhere.ts")
    scanned = report(finding(file="alias/a.ts"), finding(file="out.ts"), root=repository)
    assert [uri(result["locations"][0]) for result in results(render(scanned, "sarif"))] == ["src/a.ts", "out.ts"]


def test_sarif_spans_only_the_header_and_relates_the_rest():
    [result] = results(render(report(finding()), "sarif"))
    [location] = result["locations"]
    assert result["ruleId"] == RULE
    assert location["physicalLocation"]["region"] == {"startLine": 3, "startColumn": 3, "endColumn": 30}
    assert [(uri(each), each["physicalLocation"]["region"]["startLine"]) for each in result["relatedLocations"]] == [
        ("src/migrate.ts", 4),
        ("src/llm.ts", 2),
        ("src/migrate.ts", 6),
        ("src/llm.ts", 1),
    ]


def test_sarif_leaves_the_line_hash_to_the_upload_action():
    [result] = results(render(report(finding()), "sarif"))
    assert result["partialFingerprints"] == {"axAuditFingerprint/v1": "f1"}


def test_sarif_has_no_empty_string():
    assert '""' not in render(mixed(), "sarif")


def test_sarif_past_the_cap_keeps_the_most_severe_and_says_so(monkeypatch):
    monkeypatch.setattr(sarif, "MAX_RESULTS", 1)
    output = render(report(finding(result="warn", reason="torn-write", line=1), finding()), "sarif")
    assert [result["level"] for result in results(output)] == ["error"]
    assert "Only the 1 most severe of 2 findings" in output


@pytest.mark.parametrize("format", FORMATS)
def test_suppressed_and_baselined_findings_appear_only_in_json(format):
    output = render(mixed(), format)
    assert "src/migrate.ts" in output
    assert ("Hushed advice" in output) == ("Old advice" in output) == (format == "json")
    # The HTML page lists every run, so it names those two, but not as findings.
    assert ("hushed.py" in output) == ("old.py" in output) == (format in ("json", "html"))


@pytest.mark.parametrize("format", FORMATS)
def test_every_format_has_the_same_findings_and_exit_code(repository, format):
    (repository / "hushed.ts").write_text(SUPPRESSED)
    assert scan(repository, "--format", format).returncode == 0
    (repository / "loud.ts").write_text(LOOP)
    done = scan(repository, "--format", format)
    assert done.returncode == 1
    assert b"loud.ts" in done.stdout
    assert (b"hushed.ts" in done.stdout) == (format in ("json", "html"))


def test_workflow_commands_encode_the_percent_sign_first_then_separators(monkeypatch):
    monkeypatch.delenv("GITHUB_ACTIONS", raising=False)
    line = render(report(finding(file="a,b:c%0A\r\n.ts", observed="100%: a, b")), "github").splitlines()[0]
    assert line.startswith("::error file=a%2Cb%3Ac%250A%0D%0A.ts,line=3,col=3,title=")
    assert "%0A100%25: a, b." in line


def test_workflow_commands_put_the_most_severe_first_and_end_with_a_total():
    warning, guess = finding(result="warn", reason="torn-write", line=1), finding(confidence="medium", line=2)
    *commands, total = render(report(warning, finding(), guess), "github").splitlines()
    assert [(line.split()[0], line.split(",")[1]) for line in commands] == [
        ("::error", "line=3"),
        ("::error", "line=2"),
        ("::warning", "line=1"),
    ]
    assert total.startswith("Read 3 files, judged 3 runs: 3 findings")


def test_on_a_runner_annotations_name_the_path_from_the_root(repository, monkeypatch):
    monkeypatch.setenv("GITHUB_ACTIONS", "true")
    output = render(report(finding(), root=repository, cwd=repository / "web"), "github")
    assert output.startswith("::error file=web/src/migrate.ts,")


def test_gitlab_items_have_the_required_fields():
    output = render(mixed(), "gitlab")
    assert output.startswith("[")
    items = json.loads(output)
    assert {" ".join(item) for item in items} == {"description check_name fingerprint severity location"}
    assert [(item["severity"], item["location"]) for item in items] == [
        ("major", {"path": "src/migrate.ts", "lines": {"begin": 3}}),
        ("minor", {"path": "src/migrate.ts", "lines": {"begin": 1}}),
        ("info", {"path": "huge.py", "lines": {"begin": 1}}),
    ]


def test_gitlab_fingerprints_are_unique_and_survive_a_move(repository):
    loop = "  for (const t of tasks) await agent.execute(t);\n"
    source = f"export async function twice(tasks, agent) {{\n{loop}{loop}}}\n"

    def fingerprints(prefix):
        for name in ("a.ts", "b.ts"):
            (repository / name).write_text(prefix + source)
        return [item["fingerprint"] for item in json.loads(scan(repository, "./", "--format", "gitlab").stdout)]

    before = fingerprints("")
    assert len(set(before)) == len(before) == 4
    assert fingerprints("// a new first line\n\n") == before
