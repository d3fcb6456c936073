"""Each signal of impact counts only for the code that it describes."""

import pytest
from test_impact import (
    AGENT,
    BATCH,
    FOLLOWS,
    FOUR_PASSES,
    GRAPH,
    HANDED_ON,
    HEAD,
    SCRIPT_HEAD,
    SCRIPT_LOOP,
    STARTED,
    WAVE,
    rating,
)

TWO_CALLS = "def both(item):\n    return ask(ask(item))\n" + BATCH.replace("ask(item)", "both(item)")
GATHERS_FIRST = """\
import asyncio

async def work(sources):
    items = await asyncio.gather(*sources)
    return [ask(item) for item in items]
"""
GATHERS_LATER = """\
import asyncio

async def work(items, sinks):
    for item in items:
        print(ask(item))
    await asyncio.gather(*sinks)
"""
WITH_TOOLS = GRAPH.replace('"search", lambda state: ask(state)', '"search", ToolNode([])')
INNER = "def work(items):\n    def inner():\n        return [ask(item) for item in items]\n"
MAIN = 'if __name__ == "__main__":\n    work([])\n'


@pytest.mark.parametrize(
    ("code", "reason"),
    [
        (TWO_CALLS, FOLLOWS),
        (GATHERS_FIRST, FOLLOWS),
        (GATHERS_LATER, FOLLOWS),
        (WAVE.replace("asyncio.gather(*", "asyncio.wait(").replace("one(item) for", "await one(item) for"), FOLLOWS),
        (
            "from langgraph.prebuilt import ToolNode\n" + WITH_TOOLS,
            "It is an agent's own loop and the model decides when it ends",
        ),
    ],
    ids=["a helper is no run", "gathered before", "gathered after", "not gathered", "a graph with tools"],
)
def test_the_size_of_a_look_alike(code, reason):
    assert rating({"app.py": HEAD + code + HANDED_ON})[1] == reason


def test_a_function_inside_an_unused_one_is_unused():
    assert rating({"app.py": HEAD + INNER}) == ("low", "No code outside tests calls `work`")


@pytest.mark.parametrize(
    ("start", "reason"),
    [
        (MAIN, f"{FOLLOWS} and the script `app.py` starts it"),
        (MAIN.replace('__name__ == "__main__"', "client"), FOLLOWS),
        (STARTED, FOLLOWS),
    ],
)
def test_an_imported_file_is_a_script_only_under_its_main_test(start, reason):
    assert rating({"app.py": HEAD + BATCH + start, "other.py": "import app\n"})[1] == reason


def test_an_import_that_no_package_offers_is_no_use():
    files = {"pkg/app.py": HEAD + BATCH, "pkg/other.py": "from .app import work\n", "pkg/__init__.py": ""}
    assert rating(files) == ("low", "No code outside tests calls `work`")


def test_a_callback_of_any_other_call_is_no_job():
    code = f'import {{ app }} from "server";\nexport const serve = () => app.use({SCRIPT_LOOP});\nserve.call(app);'
    assert "command or job" not in rating({"app.ts": SCRIPT_HEAD + code})[1]


def sequence_around(inner):
    return inner.replace("def work", "def part") + "def work(items):\n    return ask(ask(part(items)))\n"


@pytest.mark.parametrize(
    ("inner", "impact", "reason"),
    [
        (AGENT.replace("task, tool", "task, tool=len"), "high", "It holds a long run in `part`"),
        (BATCH, "medium", "It holds a long run in `part`"),
        (FOUR_PASSES, "medium", "Nothing in the code shows it to be long, or to be rare"),
    ],
)
def test_a_sequence_weighs_as_its_longest_inner_run(inner, impact, reason):
    assert rating({"app.py": HEAD + sequence_around(inner) + HANDED_ON}) == (impact, reason)


def test_a_sequence_does_not_name_itself_as_the_home_of_its_inner_run():
    code = BATCH.replace("return", "first = ask(ask(items))\n    return")
    assert rating({"app.py": HEAD + code + HANDED_ON})[1] == "It holds a long run"


@pytest.mark.parametrize(
    ("call", "reason"),
    [("asyncio.create_task(one(item))", "Its calls go out in one wave"), ("await one(item)", FOLLOWS)],
)
def test_a_loop_that_only_starts_tasks_is_one_wave(call, reason):
    loop = f"tasks = []\n    for item in items:\n        tasks.append({call})\n    return await asyncio.gather(*tasks)"
    code = WAVE.replace("return await asyncio.gather(*[one(item) for item in items])", loop)
    assert rating({"app.py": HEAD + code + HANDED_ON})[1] == reason


@pytest.mark.parametrize(("folder", "impact"), [("tools", "high"), ("examples", "medium")])
def test_an_example_that_starts_a_run_adds_nothing(folder, impact):
    assert rating({"app.py": HEAD + BATCH, f"{folder}/go.py": "from app import work\n" + STARTED})[0] == impact


@pytest.mark.parametrize(
    ("path", "imports", "name", "impact"),
    [
        ("app.ts", "", "Chat", "low"),
        ("app.tsx", "", "chat", "low"),
        ("app.tsx", "", "Chat", "medium"),
        ("app.ts", 'import { sleep } from "@temporalio/workflow";\n', "chat", "medium"),
    ],
)
def test_a_component_and_a_workflow_are_used_without_a_call(path, imports, name, impact):
    assert rating({path: f"{imports}{SCRIPT_HEAD}export const {name} = {SCRIPT_LOOP};"})[0] == impact
