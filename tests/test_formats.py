import json
from pathlib import Path

import pytest
from reports import RULE, finding, mixed, report, run

from ax_audit.catalog import load_rule
from ax_audit.report.rail import rail
from ax_audit.report.render import FORMATS, render
from ax_audit.report.text import render_run

SARIF_SCHEMA = Path(__file__).parents[2] / "shared/schemas/sarif-schema-2.1.0.json"


def test_text_shows_the_path_the_loss_and_the_remedy():
    expected = """\
src/migrate.ts:3:3: fail[no-resume] progress is saved but never read back
  |
3 | for (const task of tasks) {
  | ^^^^^^^^^^^^^^^^^^^^^^^^^^^ run: loops over `tasks`
4 |   const plan = await ask(task.prompt);
  |                      --- calls `ask`
  |
 --> src/llm.ts:2
2 | return client.responses.create({ model, input });
  | ------------------------------------------------- step: calls the model
  |
 --> src/migrate.ts:6
6 | await appendFile("progress.log", task.id);
  | ------------------------------------------ write: appends to `progress.log`
  |
  = seen: The loop over `tasks` writes `progress.log`, and nothing reads it.
  = includes: src/llm.ts:1
  = loses: Every finished item of `results`.
  = impact: high. Its length follows `tasks`.
  = fix: Read `progress.log` before the loop, and skip what it holds.
  = rule: context-no-checkpoint-resume (backlog, high confidence)

Read 3 files, judged 1 run: 1 finding (1 fail, 0 warn), 0 suppressed, 0 baselined.
"""
    assert render(report(finding()), "text") == expected


def test_concise_with_all_lists_each_run_on_a_line_in_source_order():
    lines = render(mixed(), "concise", show_all=True).splitlines()
    assert [line.split("] ")[0] for line in lines[:-1]] == [
        "book.py:2:5: pass[own-checkpoint",
        "graph.py:2:5: unknown[external-store",
        "hushed.py:3:3: suppressed[no-resume",
        "old.py:3:3: baselined[no-resume",
        "retry.py:2:5: skip[retry",
        "src/migrate.ts:1:3: warn[torn-write",
        "src/migrate.ts:3:3: fail[no-resume",
        "huge.py:1: unread[too-large",
    ]
    assert lines[-1] == (
        "Read 3 files, judged 6 runs: 2 findings (1 fail, 1 warn), 1 unknown, 1 suppressed, 1 baselined. "
        "1 file could not be read in full."
    )


@pytest.mark.parametrize("format", ["text", "concise", "markdown"])
def test_passing_runs_are_listed_only_with_all(format):
    assert "book.py" not in render(mixed(), format)
    assert all(each.file in render(mixed(), format, show_all=True) for each in mixed().runs)


def test_a_failing_run_whose_finding_was_filtered_out_is_not_shown_as_a_finding():
    listed = render(report(runs=[run(result="fail", reason="no-checkpoint")]), "concise", show_all=True)
    assert listed.startswith("book.py:2:5: filtered[no-checkpoint]")


def test_one_run_is_explained_with_its_write_and_read():
    text = render_run(mixed(), run(), color=False)
    assert text.startswith("book.py:2:5: pass[own-checkpoint]")
    assert "write: saves the position" in text
    assert "read: decides where to start" in text
    assert "fix:" not in text


def test_a_suppressed_run_is_explained_with_its_advice():
    scanned = mixed()
    text = render_run(scanned, next(each for each in scanned.runs if each.file == "hushed.py"), color=False)
    assert "suppressed[no-resume]" in text
    assert "fix: Hushed advice." in text


def test_a_very_long_line_is_cut():
    sources = {"src/migrate.ts": b"\n\nfor (" + b"x" * 100_000}
    assert max(map(len, render(report(finding(), sources=sources), "text").splitlines())) < 200


@pytest.mark.parametrize("format", FORMATS)
def test_colour_reaches_only_the_terminal_formats(format):
    assert ("\x1b[" in render(mixed(), format, color=True)) == (format in ("text", "concise"))
    assert "\x1b" not in render(mixed(), format)


@pytest.mark.parametrize("format", FORMATS)
def test_every_format_names_unread_files(format):
    output = render(mixed(), format)
    assert "huge.py" in output
    assert "over 2 MB" in output


@pytest.mark.parametrize("format", FORMATS)
@pytest.mark.parametrize("scanned", [report(sources={}), report(finding(trace=()), sources={})], ids=["empty", "bare"])
def test_every_format_copes_without_findings_traces_or_sources(format, scanned):
    output = render(scanned, format, show_all=True)
    assert output.endswith("\n")
    assert ("migrate.ts" in output) == bool(scanned.findings)


def test_an_unknown_format_is_refused():
    with pytest.raises(ValueError, match="choose from text, concise"):
        render(report(), "types")


def test_json_has_the_contract_fields_in_order():
    document = json.loads(render(mixed(), "json"))
    assert " ".join(document) == "schemaVersion findings runs problems summary blindSpots"
    assert document["schemaVersion"] == 1
    assert " ".join(document["findings"][0]) == (
        "rule layer category feature surface file line result defaultTier assignedTier tierReason observed evidence "
        "fix suppressed reason kind confidence framework column endLine trace includes state maxSteps fingerprint "
        "baselined impact impactReason rank"
    )
    assert document["findings"][0]["trace"][2] == {"file": "src/llm.ts", "line": 2, "role": "step"}
    assert document["findings"][0]["includes"] == [{"file": "src/llm.ts", "line": 1}]
    assert " ".join(document["runs"][0]) == "file line kind result reason survives trace"
    assert len(document["runs"]) == 7
    assert document["problems"] == [{"file": "huge.py", "line": 1, "kind": "too-large", "message": "over 2 MB"}]
    assert " ".join(document["summary"]) == "files runs fail warn unknown suppressed baselined"


@pytest.mark.parametrize("scanned", [mixed(), report(), report(finding(trace=(), framework=None), sources={})])
def test_sarif_fits_its_schema(scanned):
    if not SARIF_SCHEMA.exists():
        pytest.skip(f"the SARIF schema is not at {SARIF_SCHEMA}")
    import jsonschema

    document = json.loads(render(scanned, "sarif"))
    jsonschema.validate(document, json.loads(SARIF_SCHEMA.read_bytes()), format_checker=jsonschema.FormatChecker())
    assert [rule["id"] for rule in document["runs"][0]["tool"]["driver"]["rules"]] == [RULE]


@pytest.mark.parametrize(
    ("changes", "restart"),
    [
        ({}, "kept kept kept kept new new"),
        ({"result": "fail", "reason": "no-resume"}, "redone redone redone redone new new"),
        ({"result": "fail", "reason": "no-checkpoint", "max_steps": 3}, "redone redone new"),
        ({"result": "warn", "reason": "partial-snapshot"}, "missing missing missing missing new new"),
        ({"result": "warn", "reason": "checkpoint-before-step"}, "kept kept kept kept missing new"),
        ({"result": "unknown", "reason": "external-hook"}, "unknown unknown unknown unknown new new"),
        ({"result": "skip", "reason": "retry"}, "new"),
    ],
)
def test_the_picture_follows_the_verdict(changes, restart):
    assert " ".join(rail(run(**changes)).restart) == restart


def test_each_reason_for_a_finding_has_a_picture_of_its_own():
    reasons = {name: known.result for name, known in load_rule().reasons.items() if known.result in ("fail", "warn")}
    captions = {rail(run(reason=name, result=result)).story.caption for name, result in reasons.items()}
    assert len(captions) == len(reasons)
