"""Impact, rank and blind spots, from the analysis's verdicts to each format."""

import json

import pytest
from reports import finding, judge_as, report, run, verdict
from scratch import BAD_PY, BAD_TS, RULE

import ax_audit
from ax_audit import model
from ax_audit.report.render import FORMATS, render

# In the order of the source. Each name ends in its rank.
VERDICTS = [
    verdict("a7.py", impact="low", weight=99),
    verdict("b6.py", weight=1, confidence="medium"),
    verdict("c4.py", weight=1),
    verdict("d5.py", weight=1),
    verdict("e3.py", weight=2, confidence="medium"),
    verdict("f2.py", impact="high", impact_reason="A worker reaches it."),
    verdict("g1.py", impact="high", weight=1, impact_reason="It is the main loop."),
]
FILES = [each.file for each in VERDICTS]
SPOT = model.BlindSpot("a7.py", 3, "unknown-library", "no rule covers `acme_agents`")


@pytest.fixture
def ranked(project, monkeypatch):
    project.write(dict.fromkeys(FILES, BAD_PY))
    judge_as(monkeypatch, *VERDICTS)
    return project


def test_rank_goes_by_impact_then_weight_then_confidence_then_place(ranked):
    expected = [(each.file, int(each.file[1]), each.impact, each.impact_reason) for each in VERDICTS]
    assert [(it.file, it.rank, it.impact, it.impact_reason) for it in ax_audit.scan().findings] == expected
    assert [
        (it["file"], it["rank"], it["impact"], it["impactReason"]) for it in ranked.report()["findings"]
    ] == expected


def test_accepted_findings_rank_after_the_active_ones(ranked, monkeypatch):
    judge_as(monkeypatch, VERDICTS[-1])
    ranked.run("--write-baseline", "accepted.json")
    judge_as(monkeypatch, *VERDICTS)
    assert [it.rank for it in ax_audit.scan(baseline="accepted.json").findings] == [6, 5, 3, 4, 2, 1, 7]
    assert "1. f2.py" in ranked.run("--baseline", "accepted.json").stdout


@pytest.mark.parametrize(("level", "kept"), [("low", FILES), ("medium", FILES[1:]), ("high", FILES[5:])])
def test_min_impact_is_a_flag_a_keyword_and_a_config_key(ranked, level, kept):
    places = [f"{file}:1" for file in kept]
    assert ranked.flagged("--min-impact", level) == places
    assert [it.file for it in ax_audit.scan(min_impact=level).findings] == kept
    ranked.write({".ax-audit.yaml": f"min-impact: {level}"})
    assert ranked.flagged() == places


def test_a_finding_below_min_impact_fails_no_scan_and_all_says_why(ranked, monkeypatch):
    judge_as(monkeypatch, VERDICTS[0])
    assert ranked.run().exit_code == 1
    done = ranked.run("--min-impact", "medium", "--all")
    assert done.exit_code == 0
    assert "= filtered: Its impact is low, and `min-impact` is medium." in done.stdout


@pytest.mark.parametrize("format", FORMATS)
def test_every_format_gives_the_impact(format):
    output = render(report(finding(impact="low", impact_reason="Nothing calls it.", confidence="high")), format)
    assert any(words in output.lower() for words in ("low impact", "impact: low", "impact:** low", '"impact": "low"'))
    assert ("Nothing calls it." in output) == (format != "concise")


def test_text_ends_with_the_three_to_fix_first(ranked):
    *_, first, total = ranked.run().stdout.split("\n\n")
    assert first.splitlines() == [
        "Fix these first:",
        "  1. g1.py:1:1 in `work`: nothing is saved as the run goes",
        "     High impact. It is the main loop.",
        "  2. f2.py:1:1 in `work`: nothing is saved as the run goes",
        "     High impact. A worker reaches it.",
        "  3. e3.py:1:1 in `work`: nothing is saved as the run goes",
        "     Medium impact.",
    ]
    assert total.startswith("Read 7 files")


def test_markdown_leads_with_the_three_to_fix_first(ranked):
    heading, items = ranked.run("--format", "markdown").stdout.split("\n\n")[2:4]
    assert heading == "### Fix these first"
    assert [item.split(" in ")[0] for item in items.splitlines()] == ["1. `g1.py:1`", "2. `f2.py:1`", "3. `e3.py:1`"]


@pytest.mark.parametrize("format", ["text", "markdown", "html"])
def test_the_first_three_are_named_only_among_more_than_five(format):
    def names_them(active):
        findings = [finding(line=line, suppressed=line > active) for line in range(1, 9)]
        return "Fix these first" in render(report(*findings), format)

    assert (names_them(5), names_them(6)) == (False, True)


def test_concise_keeps_the_order_of_the_source_and_code_hosts_follow_the_rank(ranked):
    lines = ranked.run("--format", "concise").stdout.splitlines()[:-1]
    assert [line.split(":")[0] for line in lines] == FILES
    assert lines[0].endswith(f"(low impact, rank 7) [{RULE}]")
    results = json.loads(ranked.run("--format", "sarif").stdout)["runs"][0]["results"]
    assert [result["properties"]["rank"] for result in results] == [1, 2, 3, 4, 5, 6, 7]


def test_blind_spots_reach_json_and_the_api_and_change_no_exit_code(ranked, monkeypatch):
    judge_as(monkeypatch, blind_spots=(SPOT,))
    assert ranked.report()["blindSpots"] == [{"file": "a7.py", "line": 3, "kind": SPOT.kind, "message": SPOT.message}]
    assert ax_audit.scan().blind_spots == (ax_audit.BlindSpot("a7.py", 3, SPOT.kind, SPOT.message),)
    assert ranked.run("--fail-on-unread", "--fail-on-warn").exit_code == 0


@pytest.mark.parametrize("format", ["text", "concise", "markdown"])
def test_blind_spots_are_counted_and_all_lists_them(ranked, monkeypatch, format):
    judge_as(monkeypatch, blind_spots=(SPOT,))
    brief, full = (ranked.run("--format", format, flag).stdout for flag in ("--no-all", "--all"))
    assert "1 blind spot may hide steps (listed by --all)." in brief
    assert "acme_agents" not in brief
    assert all(part in full for part in ("1 blind spot may hide steps.", "a7.py:3", SPOT.kind, SPOT.message))


def test_the_total_leaves_out_skipped_runs_and_json_still_counts_them():
    scanned = report(runs=[run(), run(result="skip", reason="retry")])
    assert "judged 1 run:" in render(scanned, "text")
    assert json.loads(render(scanned, "json"))["summary"]["runs"] == 2


def test_all_quotes_the_comment_that_suppresses_each_run(project):
    on_the_run = f"  // ax-audit-ignore-next-line:{RULE}, two items, at most\n  for"
    second = BAD_TS.replace("migrateAll", "other").replace("  for", on_the_run)
    project.write({"a.ts": f"// ax-audit-ignore:{RULE}\n{BAD_TS}{second}"})
    assert [line.strip() for line in project.run("--all").stdout.splitlines() if "= suppressed" in line] == [
        "= suppressed: The comment at a.ts:1 gives no reason.",
        "= suppressed: The comment at a.ts:6 says: two items, at most.",
    ]


def test_all_says_why_each_other_failure_is_no_finding(project):
    def said(*flags):
        return [line for line in project.run("--all", *flags).stdout.splitlines() if line.startswith("  = ")][-1]

    project.commit({"a.ts": BAD_TS})
    assert said("--diff", "main") == "  = filtered: It was already there at `main`."
    assert said("--min-confidence", "high") == "  = filtered: Its confidence is medium, and `min-confidence` is high."
    assert said("--write-baseline", "accepted.json") == "  = baselined: The baseline accepts it."
    project.write({".ax-audit.yaml": "disable: [no-checkpoint]"})
    assert said() == "  = filtered: The config lists `no-checkpoint` under `disable`."
