"""Which tests skip a step, and which reads lie behind those tests and behind its history."""

import pytest
from snippets import Snippet, paths

from ax_audit.effects.sources import Field, Source
from ax_audit.effects.suppliers import MOST_NEAR
from ax_audit.effects.touches import Touch
from ax_audit.rule.own import deciders
from ax_audit.rule.own.deciders import Role
from ax_audit.rule.own.trails import reads_in


def reads_among(sources):
    return paths(each.what for each in sources if isinstance(each.what, Touch))


@pytest.mark.parametrize(
    ("test", "jump", "is_skip"),
    [
        ("Path(page).exists()", "continue", True),
        ("Path(page).exists()", "break", False),
        ("not Path(page).exists()", "continue", False),
        ("not Path(page).read_text()", "continue", True),
    ],
)
def test_neither_a_stop_nor_a_missing_input_is_a_skip(test, jump, is_skip):
    snippet = Snippet(f"""
        def main(pages):
            for page in pages:
                if {test}:
                    {jump}
                complete(page)
    """)
    forks = deciders.skips(snippet.program, snippet.call("complete"), snippet.run)
    assert [each.block.kind for each in forks] == ["for", *["if"] * is_skip]


def test_a_conversation_has_no_work_list():
    snippet = Snippet("""
        def main(turns):
            while "DONE" not in turns:
                turns.append(client.responses.create(model="m", input=turns))
    """)
    assert deciders.tests_at(snippet.program, snippet.call("create"), snippet.run)[Role.WORK] == []


def test_what_a_library_maps_a_step_over_is_a_work_list():
    snippet = Snippet("function main(pages) { return pages.map((page) => complete(page)) }", "ts")
    step = snippet.call("map")
    assert step.receiver in deciders.tests_at(snippet.program, step, None)[Role.WORK]


def test_a_position_is_decided_by_where_it_starts_and_not_by_what_moves_it_on():
    snippet = Snippet("""
        def main(stages):
            at = int(Path("start.txt").read_text())
            while at < len(stages):
                complete(stages[at])
                at += int(Path("stride.txt").read_text())
    """)
    found = deciders.tested(snippet.program, snippet.call("complete"), snippet.run)
    assert paths(each.read for each in found) == ["start.txt"]


def history_of(given):
    snippet = Snippet(f'db = sqlite3.connect("chats.db")\ndef main(prompts):\n    complete({given})\n')
    return [each.read for each in deciders.history(snippet.program, snippet.call("complete"))]


def test_a_read_that_only_chooses_a_prompt_is_no_history():
    assert paths(history_of('Path("talk.txt").read_text()')) == ["talk.txt"]
    assert history_of('[each for each in prompts if each not in Path("talk.txt").read_text()]') == []


def test_a_column_of_a_plain_query_is_no_related_table():
    found = history_of('db.execute("SELECT * FROM chats").fetchone()["messages"]')
    assert {table for each in found for table in each.tables} == {"chat"}


@pytest.mark.parametrize(
    ("role", "is_inner", "is_found"),
    [(Role.TEST, False, True), (Role.HISTORY, True, True), (Role.TEST, True, False)],
)
def test_only_the_search_for_a_test_inside_a_step_is_short(role, is_inner, is_found):
    hops = 2 * MOST_NEAR
    calls = "".join(f"def hop{at + 1}(done): hop{at}(done)\n" for at in range(hops))
    snippet = Snippet(f'def hop0(done): use(done)\n{calls}hop{hops}(Path("done.txt").read_text())\n')
    program, use, stops = snippet.program, snippet.call("use"), []
    uses, homes = {role: program.dependence.all(use.arguments, use.scope)}, program.suppliers.homes([use.scope])
    found = deciders.deciders(program, uses, homes, is_inner=is_inner, stops=stops)
    assert (len(found), len(stops)) == ((1, 0) if is_found else (0, 1))


@pytest.mark.parametrize(
    ("before", "after", "loaded"),
    [
        ("pass", 'else: text = Path("draft.txt").read_text()', ["draft.txt"]),
        ('text = Path("draft.txt").read_text()', "pass", []),
    ],
)
def test_what_is_loaded_before_a_step_does_not_stand_in_for_it(before, after, loaded):
    snippet = Snippet(f"""
        def main(text, is_wanted):
            {before}
            if is_wanted: text = complete(text)
            {after}
            return text
    """)
    assert reads_among(deciders.loaded_for(snippet.program, snippet.call("complete"))) == loaded


@pytest.mark.parametrize(("way_out", "read"), [("raise ValueError(key)", ["book.json"]), ("return", [])])
def test_a_refusal_is_a_test_of_a_status_that_raises(way_out, read):
    snippet = Snippet(f"""
        def describe(key):
            if json.loads(Path("book.json").read_text())["status"] != "new":
                {way_out}
            complete(key)
        def main(keys):
            for key in keys:
                try:
                    describe(key)
                except ValueError:
                    pass
    """)
    found = deciders.refused_by(snippet.program, snippet.call("complete"), snippet.call("describe"), snippet.run)
    assert reads_among(found) == read


def test_a_field_may_tell_items_apart_and_a_variable_of_the_module_may_not():
    snippet = Snippet("is_ready = False\nclass Page:\n    is_ready = False\n")
    for home, expected in ((snippet.module.top, True), (snippet.function("Page"), False)):
        assert deciders.is_one_off(snippet.program, {Role.TEST: [Source(Field(home, "is_ready"))]}, ()) is expected


@pytest.mark.parametrize(("parameter", "expected"), [("", True), ("book", False)])
def test_an_unknown_folder_is_the_same_for_all_items_if_its_function_is_given_nothing(parameter, expected):
    snippet = Snippet(f"""
        from folders import locate
        def main({parameter}):
            return (Path(locate({parameter})) / "style.md").read_text()
    """)
    (read,) = reads_in(snippet.program, snippet.module)
    assert deciders.is_one_off(snippet.program, {Role.TEST: [Source(read)]}, ()) is expected
