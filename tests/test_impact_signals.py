"""Each signal of impact counts only for the code that it describes."""

import pytest
from test_impact import BATCH, FOLLOWS, GRAPH, HANDED_ON, HEAD, SCRIPT_HEAD, SCRIPT_LOOP, STARTED, WAVE, rating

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
