"""What saves for a run without being called by it, and which calls set the state of a view."""

import pytest
from snippets import Snippet, paths

from ax_audit.rule.own.cells import actions_of, set_by, sets_store
from ax_audit.rule.own.watchers import DEEPEST_CHANGE, unprompted, watchers


def watching(snippet):
    return [each.name for each in watchers(snippet.program, snippet.run)]


@pytest.mark.parametrize(
    ("change", "names"),
    [
        ("shelf[page] = complete(page)", ["__setitem__"]),
        ("shelf.last = complete(page)", []),
        ("shelf[page].append(complete(page))", []),
    ],
)
def test_only_an_assignment_to_an_item_runs_its_setter(change, names):
    snippet = Snippet(f"""
        class Shelf:
            def __getitem__(self, key): return []
            def __setitem__(self, key, value): Path(key).write_text(value)
        def main(pages):
            shelf = Shelf()
            for page in pages:
                {change}
    """)
    assert watching(snippet) == names


@pytest.mark.parametrize(
    ("change", "watched", "names"),
    [("shared.append", "shared.pop()", ["keep"]), ("shared.notes.append", "shared.name", [])],
)
def test_a_worker_and_a_writer_share_the_queue_that_both_are_given(change, watched, names):
    snippet = Snippet(f"""
        import asyncio
        async def keep(shared):
            while True:
                Path("out.txt").write_text({watched})
        async def main(pages, shared):
            for page in pages:
                {change}(complete(page))
        async def start(pages, make):
            shared = make()
            asyncio.create_task(keep(shared))
            await main(pages, shared)
    """)
    assert watching(snippet) == names


@pytest.mark.parametrize(
    ("body", "count"),
    [("console.log(this.turns); this.turns = []", 1), ("this.turns.push(Date.now())", 0)],
)
def test_a_timer_that_only_adds_to_a_list_does_not_watch_it(body, count):
    text = f"""
        class Talk {{
          turns = [];
          constructor() {{ setInterval(() => this.tick(), 1000) }}
          tick() {{ {body} }}
          async main(pages) {{ for (const page of pages) this.turns.push(await complete(page)) }}
        }}
    """
    assert len(watching(Snippet(text, "ts"))) == count


@pytest.mark.parametrize(("depth", "count"), [(DEEPEST_CHANGE, 1), (2 * DEEPEST_CHANGE, 0)])
def test_changes_are_searched_for_only_near_the_run(depth, count):
    helpers = "".join(f"function note{at + 1}(text) {{ note{at}(text) }}\n" for at in range(1, depth))
    text = f"""
        const texts = [];
        setInterval(() => fs.writeFileSync("texts.json", JSON.stringify(texts)), 1000);
        function note1(text) {{ texts.push(text) }}
        {helpers}
        async function main(pages) {{ for (const page of pages) note{depth}(await complete(page)) }}
    """
    assert len(watching(Snippet(text, "ts"))) == count


@pytest.mark.parametrize(
    ("call", "written"),
    [("flush()", ["texts.json"]), ("beat()", []), ("beat(count())", ["alive.txt"])],
)
def test_a_function_of_another_module_saves_only_what_it_is_given_or_can_read(call, written):
    store = """
        import fs from "node:fs";
        const texts = [];
        export function note(text) { texts.push(text) }
        export function count() { return texts.length }
        export function flush() { fs.writeFileSync("texts.json", JSON.stringify(texts)) }
        export function beat(size) { fs.writeFileSync("alive.txt", String(size)) }
    """
    text = f"""
        import {{ beat, count, flush, note }} from "./store";
        setInterval(() => {{ if (count()) {call} }}, 1000);
        async function main(pages) {{ for (const page of pages) note(await complete(page)) }}
    """
    snippet = Snippet(text, "ts", store=store)
    assert paths(each.touch for each in unprompted(snippet.program, snippet.run)) == written


@pytest.mark.parametrize(("hook", "places"), [("useState", ["text"]), ("useTransition", [])])
def test_only_the_second_of_a_pair_of_state_sets_the_first(hook, places):
    text = f"""
        import {{ {hook} }} from "react";
        function View() {{
          const [text, change] = {hook}();
          change("new");
        }}
    """
    snippet = Snippet(text, "ts")
    assert [each.place for each in set_by(snippet.program, snippet.call("change"))] == places


@pytest.mark.parametrize(
    ("library", "parameters", "expected"),
    [("zustand", "give, take", True), ("zustand", "take, give", False), ("forms", "give, take", False)],
)
def test_a_store_is_set_by_the_first_parameter_of_its_maker(library, parameters, expected):
    text = f"""
        import {{ create }} from "{library}";
        const useBook = create(({parameters}) => ({{ open: (pages) => give({{ pages }}) }}));
    """
    snippet = Snippet(text, "ts")
    assert sets_store(snippet.program, snippet.call("give")) is expected


@pytest.mark.parametrize(("library", "count"), [("zustand", 1), ("forms", 0)])
def test_an_action_of_a_store_is_found_by_its_name_where_an_unknown_library_builds_the_state(library, count):
    book = f"""
        import {{ create }} from "{library}";
        import {{ actions }} from "./actions";
        import {{ assemble }} from "slicer";
        export const useBook = create(assemble([actions]));
    """
    actions = """
        export const actions = (set) => ({ addPage: (page) => set({ page }) });
        export class Printer { addPage(page) {} }
    """
    text = """
        import { useBook } from "./book";
        function main(page) { useBook.getState().addPage(page) }
    """
    snippet = Snippet(text, "ts", book=book, actions=actions)
    assert [each.owner for each in actions_of(snippet.program, snippet.call("addPage"))] == [None] * count
