"""Each fixture gets exactly the verdicts that its comments name, however it is scanned."""

import pytest
from expectations import FIXTURES, cited, expected, judge, listed, name_of, projects, read
from scratch import BAD_PY, BAD_TS, CHECKOUT, GOOD_TS

import ax_audit
from ax_audit.catalog import load_rule

FINDINGS = ("fail", "warn")
CASES = projects("cases")
SEVERAL_FILES = [each for each in projects() if each.is_dir()]


@pytest.fixture(autouse=True)
def internal_errors_raise(monkeypatch):
    monkeypatch.setenv("AX_AUDIT_DEBUG", "1")
    monkeypatch.delenv("AX_AUDIT_PARSE_ALL", raising=False)


def verdict(fixture, surface):
    (found,) = [each for each in judge(read(FIXTURES / "core" / fixture)).verdicts if each.surface == surface]
    return found


@pytest.mark.parametrize("fixture", [each for each in projects() if each not in CASES], ids=name_of)
def test_lists_exactly_the_marked_runs(fixture):
    texts = read(fixture)
    analysis = judge(texts)
    assert listed(analysis) == expected(texts)
    assert cited(texts) <= {(hop.file, hop.line, hop.role) for each in analysis.verdicts for hop in each.trace}
    assert analysis.problems == ()


@pytest.mark.parametrize("fixture", CASES, ids=name_of)
def test_a_bad_twin_has_its_one_finding_a_good_one_passes_and_a_lookalike_has_none(fixture):
    texts = read(fixture)
    analysis = judge(texts)
    results = [each.result for each in analysis.verdicts]
    marked = expected(texts)
    findings = [(each.file, each.line, each.reason) for each in analysis.verdicts if each.result in FINDINGS]
    assert findings == [each for each in marked if load_rule().reasons[each[2]].result in FINDINGS]
    assert len(findings) == {"bad": 1, "good": 0, "lookalike": 0}[fixture.name]
    assert set(marked) <= set(listed(analysis))
    assert fixture.name != "good" or "pass" in results
    assert analysis.problems == ()


@pytest.mark.parametrize("fixture", SEVERAL_FILES, ids=name_of)
def test_a_file_gets_the_same_verdicts_alone(fixture):
    texts = read(fixture)
    whole = judge(texts).verdicts
    for path in texts:
        assert list(judge(texts, only=path).verdicts) == [each for each in whole if each.file == path]


@pytest.mark.parametrize("fixture", projects(), ids=name_of)
def test_parsing_on_demand_changes_nothing(fixture, monkeypatch):
    texts = read(fixture)
    on_demand = judge(texts)
    monkeypatch.setenv("AX_AUDIT_PARSE_ALL", "1")
    assert judge(texts) == on_demand


@pytest.mark.parametrize(
    ("fixture", "surface", "state", "max_steps"),
    [
        ("loops/for_and_while.py", "counted", {"topic"}, 40),
        ("loops/for_and_while.ts", "counted", {"topic"}, 40),
        ("loops/for_and_while.py", "until_done", {"messages"}, None),
        ("loops/for_and_while.ts", "untilDone", {"messages"}, None),
        ("no-checkpoint/nothing_saved.py", "translate", {"results"}, None),
        ("no-checkpoint/nothing_saved.ts", "translate", {"results"}, None),
        ("short/bound.py", "three_passes", {"text"}, 3),
        ("short/bound.ts", "threePasses", {"text"}, 3),
    ],
)
def test_state_and_bound(fixture, surface, state, max_steps):
    found = verdict(fixture, surface)
    counters = {"round"}
    assert (set(found.state) - counters, found.max_steps) == (state, max_steps)


@pytest.mark.parametrize(
    ("fixture", "surface", "inner"),
    [
        ("folding/nested.py", "translate", "for chapter in book:"),
        ("folding/nested.ts", "translate", "for (const chapter of book)"),
        ("folding/every_caller_is_a_run.py", "translate_shelf", "for chapter in chapters"),
        ("folding/client_is_a_parameter.py", "main", "for aspect in"),
        ("folding/every_caller_is_a_run.ts", "translateShelf", "chapters.map("),
    ],
)
def test_a_failing_run_includes_the_runs_folded_into_it(fixture, surface, inner):
    (place,) = verdict(fixture, surface).includes
    assert inner in (FIXTURES / "core" / fixture).read_text().split("\n")[place.line - 1]


def test_a_failing_run_does_not_include_one_that_passes():
    assert verdict("folding/failing_run_around_a_passing_one.py", "translate_library").includes == ()


def test_runs_are_folded_into_the_outermost():
    analysis = judge(read(FIXTURES / "core/folding/three_levels.py"))
    (outermost,) = analysis.verdicts
    assert [each.into.line for each in analysis.folded] == [outermost.line] * 2


def test_a_trace_walks_from_the_loop_down_to_the_step():
    trace = verdict("resolution/six_calls_down.py", "translate").trace
    assert [hop.role for hop in trace] == ["run", *["call"] * 6, "step"]
    trace = verdict("resolution/tsconfig_paths", "draft").trace
    assert [(hop.role, hop.file) for hop in trace] == [
        ("run", "web/book.ts"),
        ("call", "web/book.ts"),
        ("step", "lib/llm.ts"),
    ]


@pytest.mark.parametrize("suffix", ["py", "ts"])
@pytest.mark.parametrize(
    ("fixture", "surface", "accesses"),
    [
        ("own-checkpoint/start_index", "translate", {"write", "read"}),
        ("no-resume/transcript_only_displayed", "solve", {"write"}),
        ("saved-only-at-end/after_the_loop", "after", {"write"}),
        ("no-checkpoint/nothing_saved", "translate", set()),
    ],
)
def test_a_trace_names_the_write_and_the_read(fixture, suffix, surface, accesses):
    assert {hop.role for hop in verdict(f"{fixture}.{suffix}", surface).trace} == {"run", "call", "step", *accesses}


@pytest.mark.parametrize("suffix", ["py", "ts"])
@pytest.mark.parametrize(
    ("fixture", "surface", "confidence"),
    [
        ("no-checkpoint/nothing_saved", "translate", "high"),
        ("resolution/annotations", "draft", "high"),
        ("vocabulary/agent_call", "migrate", "medium"),
        ("vocabulary/tool_dispatch", "follow", "medium"),
    ],
)
def test_a_finding_that_rests_on_names_has_medium_confidence(fixture, suffix, surface, confidence):
    assert verdict(f"{fixture}.{suffix}", surface).confidence == confidence


@pytest.mark.parametrize(("outer", "confidence"), [("if page:", "medium"), ("with lock:", "high")])
def test_a_finding_whose_step_lies_behind_two_tests_has_medium_confidence(outer, confidence):
    text = f"""from openai import OpenAI

def mend(page):
    if page.is_torn:
        return OpenAI().responses.create(input=page.text)

def mend_all(pages, lock):
    for page in pages:
        {outer}
            mend(page)
"""
    assert [(each.result, each.confidence) for each in judge({"a.py": text}).verdicts] == [("fail", confidence)]


TEST_FILES = ["test_a.py", "a_test.py", "conftest.py", "a.test.ts", "a.spec.js", "a.stories.tsx"]
TEST_FOLDERS = ["test", "tests", "__tests__", "e2e", "fixtures", "__fixtures__", "__mocks__"]


def write_loop(project, path):
    project.write({path: BAD_PY if path.endswith(".py") else BAD_TS})


@pytest.mark.parametrize("path", [*TEST_FILES, *(f"src/{folder}/a.ts" for folder in TEST_FOLDERS)])
def test_a_run_in_a_test_file_is_skipped_unless_asked_for(project, path):
    write_loop(project, path)
    report = project.report()
    assert [(run["result"], run["reason"]) for run in report["runs"]] == [("skip", "test-file")]
    assert report["findings"] == []
    assert [each["reason"] for each in project.report("--include-tests")["findings"]] == ["no-checkpoint"]


@pytest.mark.parametrize("path", ["latest_a.py", "contest.py", "testing/a.ts", "attests/a.ts", "examples/a.py"])
def test_a_name_that_only_resembles_a_test_is_scanned(project, path):
    write_loop(project, path)
    assert [each["file"] for each in project.report()["findings"]] == [path]


def test_a_call_from_a_test_does_not_stop_folding(project):
    project.write({"shelf.py": (FIXTURES / "core/folding/every_caller_is_a_run.py").read_text()})
    project.write({"test_shelf.py": "from shelf import translate_book\n\ndef test_it():\n    translate_book([])\n"})
    assert [(each["surface"], len(each["includes"])) for each in project.report()["findings"]] == [
        ("translate_shelf", 1)
    ]


BARE_PY = "async def migrate(agent, tasks):\n    for t in tasks:\n        await agent.execute(t)\n"
CHECKPOINTED_PY = """\
async def migrate(agent, tasks, id):
    start = await load_checkpoint(id)
    for i in range(start, len(tasks)):
        await agent.execute(tasks[i])
        await save_checkpoint(id, i + 1)
"""


@pytest.mark.parametrize(
    ("path", "bare", "checkpointed"),
    [("a.ts", "for (const t of tasks) await agent.execute(t)\n", GOOD_TS), ("a.py", BARE_PY, CHECKPOINTED_PY)],
    ids=["typescript", "python"],
)
def test_the_command_fails_a_bare_loop_and_passes_a_checkpointed_one(project, path, bare, checkpointed):
    project.write({path: bare})
    assert project.spawn(path).returncode == 1
    assert [(each["result"], each["assignedTier"]) for each in project.report()["findings"]] == [("fail", "backlog")]
    project.write({path: checkpointed})
    assert project.spawn(path).returncode == 0
    assert [run["result"] for run in project.report()["runs"]] == ["pass"]


def test_the_example_app_gets_what_its_readme_says(monkeypatch):
    monkeypatch.chdir(CHECKOUT / "examples")
    report = ax_audit.scan(["."])
    rows = [line.split("|") for line in (CHECKOUT / "examples/README.md").read_text().splitlines()]
    promised = [(row[1].split("`")[1], row[2].split("`")[1]) for row in rows if len(row) > 2 and "`" in row[1]]
    assert sorted((run.file, run.reason) for run in report.runs) == sorted(promised)
    assert (report.summary.fail, report.summary.suppressed) == (4, 1)


@pytest.mark.parametrize("fixture", [each for each in projects() if each.is_dir()], ids=name_of)
def test_letting_go_of_each_group_changes_nothing(fixture, monkeypatch):
    texts = read(fixture) | {"apart/bad.py": BAD_PY}
    whole = judge(texts)
    monkeypatch.setattr("ax_audit.judging._BATCH_BYTES", 0)
    monkeypatch.setattr("gc.collect", lambda: None)
    assert judge(texts) == whole
