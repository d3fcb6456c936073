"""A finding is known again after a formatter, a rename or a move, and a copy of it is new."""

import json
from pathlib import Path

import pytest
from scratch import BAD_TS

from ax_audit.policy.likeness import header_of, share, words_of

CLIENT = "from openai import OpenAI\n\nclient = OpenAI()\n\n\n"
LOOP = """\
def translate(docs):
    for chapter in docs['all']:
        client.chat.completions.create(model='m', messages=[chapter])
"""
SEQUENCE = """\
def publish(topic):
    plan = client.responses.create(model="m", input=topic)
    draft = client.responses.create(model="m", input=plan.output_text)
    return client.responses.create(model="m", input=draft.output_text)
"""
OTHER = "\n\ndef unrelated():\n    return 1\n"
BOOK = CLIENT + LOOP + OTHER
UNLIKE = """\
def grade(docs):
    for essay in docs['all']:
        verdict = client.responses.create(input=essay.body, instructions="Be strict", temperature=0)
        print(verdict.output_text)
"""


@pytest.fixture(params=["baseline", "baseline without words", "diff"])
def accept(request, project):
    """Accepts the findings in some files. Gives a function that changes the files and lists the new findings."""

    def accepted(files):
        flags = ("--diff", "HEAD") if request.param == "diff" else ("--baseline", "base.json")
        project.commit(files)
        assert project.flagged()
        project.run("--write-baseline", "base.json")
        if request.param == "baseline without words":
            entries = json.loads(Path("base.json").read_bytes())
            for key in entries.keys() - {"version"}:
                del entries[key]["words"]
            Path("base.json").write_text(json.dumps(entries))

        def new_after(changes, *paths):
            for name, text in changes.items():
                Path(name).unlink() if text is None else project.write({name: text})
            assert project.flagged(*paths)
            return project.flagged(*flags, *paths)

        return new_after

    accepted.has_words = request.param != "baseline without words"
    return accepted


CHANGES = {
    "formatter": {"book.py": BOOK.replace("'", '"').replace('docs["all"]', '(\n        docs["all"]\n    )')},
    "loop variable": {"book.py": BOOK.replace("chapter", "part")},
    "function": {"book.py": BOOK.replace("translate", "localise")},
    "file": {"book.py": None, "src/novel.py": BOOK},
    "move": {"book.py": CLIENT + OTHER, "novel.py": CLIENT + LOOP},
    "move and formatter": {"book.py": CLIENT + OTHER, "novel.py": CLIENT + LOOP.replace("'", '"')},
}


@pytest.mark.parametrize("change", CHANGES)
def test_a_finding_is_known_again(accept, change):
    assert accept({"book.py": BOOK})(CHANGES[change]) == []


def test_a_script_is_known_again(accept):
    formatted = (
        "export async function moveAll(agent, tasks) {\n  for (const task of tasks)\n    await agent.execute(task)\n}"
    )
    assert accept({"a.ts": BAD_TS})({"a.ts": formatted}) == []


def test_a_sequence_is_known_again_under_another_name(accept):
    assert accept({"a.py": CLIENT + SEQUENCE})({"a.py": CLIENT + SEQUENCE.replace("publish", "write_up")}) == []


def test_all_changes_at_once_take_the_words_of_the_code(accept):
    changed = LOOP.replace("'", '"').replace("chapter", "part").replace("translate(docs", "localise(texts")
    new = accept({"book.py": BOOK})({"book.py": CLIENT + OTHER, "novel.py": CLIENT + changed.replace("docs", "texts")})
    assert new == ([] if accept.has_words else ["novel.py:7"])


@pytest.mark.parametrize("paths", [(), ("copy.py",)])
def test_a_copy_in_another_file_is_new(accept, paths):
    assert accept({"book.py": BOOK})({"copy.py": BOOK, "book.py": BOOK.replace("'", '"')}, *paths) == ["copy.py:7"]


def test_a_copy_in_another_function_is_new(accept):
    assert accept({"book.py": BOOK})({"book.py": CLIENT + LOOP.replace("translate", "again") + LOOP}) == ["book.py:7"]


def test_a_moved_finding_accepts_only_one_of_two(accept):
    assert len(accept({"book.py": BOOK})({"book.py": CLIENT + OTHER, "a.py": BOOK, "b.py": BOOK})) == 1


def test_a_move_is_known_in_a_scan_of_its_new_file_alone(accept):
    assert accept({"book.py": BOOK})(CHANGES["move"], "novel.py") == []


def test_a_repaired_run_does_not_pass_its_entry_on_to_a_copy(accept):
    start, loop, end = BAD_TS.splitlines(keepends=True)
    repaired = """\
  const done = await loadCheckpoint("job");
  for (const t of tasks) {
    if (done.includes(t)) continue;
    await agent.execute(t);
    await saveCheckpoint("job", t);
  }
"""
    assert accept({"a.ts": BAD_TS})({"a.ts": start + repaired + loop + end}) == ["a.ts:8"]


def test_a_loop_over_something_else_is_new(accept):
    assert accept({"book.py": BOOK})({"book.py": BOOK.replace("'all'", "'some'")}) == ["book.py:7"]


def test_other_code_under_the_same_header_is_new(accept):
    assert accept({"book.py": BOOK})({"book.py": CLIENT + OTHER, "marks.py": CLIENT + UNLIKE}) == ["marks.py:7"]


def test_the_new_one_of_two_loops_with_one_header_is_the_one_reported(accept):
    both = CLIENT + UNLIKE.replace("grade", "translate").replace("essay", "chapter") + LOOP.partition("\n")[2]
    assert accept({"book.py": BOOK})({"book.py": both}) == ["book.py:7" if accept.has_words else "book.py:10"]


def test_a_new_loop_around_an_accepted_one_is_new_to_the_same_release(accept):
    outer = "\n\ndef shelf(books):\n    for book in books:\n        translate(book)\n"
    assert accept({"book.py": BOOK})({"book.py": BOOK + outer}) == (["book.py:16"] if accept.has_words else [])


@pytest.mark.parametrize("paths", [(), ("novel.py",)])
def test_a_moved_entry_is_not_stale_and_is_rewritten_under_its_new_name(project, paths):
    project.write({"book.py": BOOK})
    project.run("--write-baseline", "base.json")
    project.write(CHANGES["move"])
    result = project.run("--baseline", "base.json", *paths)
    assert (result.exit_code, result.stderr) == (0, "")
    project.run("--write-baseline", "base.json", *paths)
    (finding,) = project.report()["findings"]
    assert list(json.loads(Path("base.json").read_bytes())) == [finding["fingerprint"], "version"]


LONG = ", ".join(f"'item{number}'" for number in range(40))


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("for (i, x) in enumerate(f(a,b))", "for n, item in enumerate( f( a, b, ) )"),
        ("for x in [U'it\\'s', 'a' 'b', F'{x+1}']", 'for x in ["it\'s", "ab", f"{x + 1}"]'),
        ("for x in steps(.50, 5., 1E3, 0XFF)", "for x in steps(0.5, 5.0, 1e3, 0xff)"),
        ("for (let i=0;i<n.length;i++)", "for (let at = 0; at < n.length; at++)"),
        ("for (const {id} of xs.filter(x => x.a))", "for (const { id: key } of xs .filter((x) => x.a))"),
        ("for (const [k] of f({'a': 1}))", "for (const [k] of f({ a: 1, }))"),
        ("while turn < self.limit", "while (step < self.limit)"),
        (f"for x in [{LONG}]"[:200], f"for item in [ {LONG.replace(' ', '')} ]"[:200]),
    ],
)
def test_headers_that_differ_in_layout_and_own_variables_are_equal(first, second):
    assert header_of(first, "f").equals(header_of(second, "f"))
    assert header_of(second, "f").equals(header_of(first, "f"))


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("for x in xs", "for x in ys"),
        ("for x in xs", "for x in xs[1:]"),
        ("for x in range(10)", "for x in range(100)"),
        ("for x in a.x", "for y in a.y"),
        ("while True", "while running"),
        ("while a < b", "while a > b"),
        ("f", "while True"),
    ],
)
def test_headers_that_say_something_else_differ(first, second):
    assert not header_of(first, "f").equals(header_of(second, "f"))


def test_a_sample_of_words_estimates_how_much_two_long_runs_share():
    def sample(start):
        return words_of(" ".join(f"word{number}" for number in range(start, start + 200)), "")

    assert share(sample(0), sample(0)) == 1
    assert share(sample(0), sample(20)) > 0.7
    assert share(sample(0), sample(200)) < 0.3
