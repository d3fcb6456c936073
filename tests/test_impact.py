"""A finding's impact follows from the code, and its sentence says how."""

import pytest
from expectations import judge

HEAD = """\
from openai import OpenAI

client = OpenAI()


def ask(prompt):
    return client.responses.create(model="m", input=prompt).output_text

"""
BATCH = "def work(items):\n    return [ask(item) for item in items]\n"
THREE = "def work(items):\n    return ask(ask(ask(items)))\n"
FOUR_PASSES = "def work(text):\n    for _ in range(4):\n        text = ask(text)\n    return text\n"
NESTED = BATCH.replace("work", "chapter") + "def work(books):\n    return [chapter(book) for book in books]\n"
HALF_BUILT = "def work(items):\n    for item in items:\n        open(f'{item}.txt', 'w').write(ask(item))\n"
STARTED = "import sys\nwork(sys.argv)\n"
HANDED_ON = "import server\nserver.register(work)\n"
PIPELINE = "def draft(text):\n    return ask(ask(text))\n" + "def work(text):\n    return ask(ask(ask(draft(text))))\n"
REVISING = "def work(text):\n    while len(text) < 900:\n        text += ask(text)\n    return text\n"
WAVE = """\
import asyncio

async def one(item):
    return ask(item)

async def work(items):
    return await asyncio.gather(*[one(item) for item in items])
"""
THROTTLED = WAVE.replace("    return ask", "    async with semaphore:\n        return ask")
AGENT = """\
from agents import Agent, Runner

def work(task, tool):
    return Runner.run_sync(Agent(name="a", tools=[tool]), task, max_turns=30)
"""
GRAPH = """\
from langgraph.graph import StateGraph

builder = StateGraph(dict)
builder.add_node("plan", lambda state: ask(state))
builder.add_node("search", lambda state: ask(state))
builder.add_node("write", lambda state: ask(state))
builder.add_edge("plan", "search")
builder.add_edge("search", "write")
graph = builder.compile()

def work(question):
    return graph.invoke(question)
"""
METHOD = "class Worker:\n    def work(self, items):\n        return [ask(item) for item in items]\n"
FOLLOWS = "Its length follows the input"


def findings(files):
    return [each for each in judge(files).verdicts if each.result == "fail"]


def rating(files):
    (finding,) = findings(files)
    return finding.impact, finding.impact_reason.removesuffix(".")


@pytest.mark.parametrize(
    ("code", "impact", "reason"),
    [
        (AGENT, "high", "It is an agent's own loop and it can take 30 steps"),
        (NESTED, "high", "Each pass holds another run and its length follows the input"),
        (HALF_BUILT, "high", f"{FOLLOWS} and its resume is half built"),
        (BATCH, "medium", FOLLOWS),
        (THROTTLED, "medium", FOLLOWS),
        (REVISING, "medium", "No small cap on its passes was found"),
        (PIPELINE, "medium", "It takes up to 5 steps in all"),
        (GRAPH, "medium", "It is a graph of 3 steps"),
        (THREE, "low", "It takes only 3 steps"),
        (FOUR_PASSES, "low", "It takes at most 4 passes"),
        (WAVE, "low", "Its calls go out in one wave"),
    ],
)
def test_the_size_of_a_run(code, impact, reason):
    assert rating({"app.py": HEAD + code + HANDED_ON}) == (impact, reason)


@pytest.mark.parametrize(
    ("path", "code", "impact", "reason"),
    [
        ("app.py", BATCH + STARTED, "high", f"{FOLLOWS} and the script `app.py` starts it"),
        ("app.py", "@celery.task\n" + BATCH, "high", f"{FOLLOWS} and `work` starts it as a `@task`"),
        (
            "jobs/app.py",
            BATCH + HANDED_ON,
            "high",
            f"{FOLLOWS} and it runs from a file of commands or jobs (`jobs/app.py`)",
        ),
        ("app.py", THREE + STARTED, "medium", "The script `app.py` starts it, but it takes only 3 steps"),
        ("app.py", METHOD + "Worker().work.remote()\n", "medium", FOLLOWS),
        ("app.py", "import luigi\n" + METHOD.replace("Worker", "Worker(luigi.Task)"), "medium", FOLLOWS),
        ("sandbox/app.py", BATCH + HANDED_ON, "medium", FOLLOWS),
        ("app.py", METHOD, "low", "No code outside tests calls `Worker.work`"),
        ("jobs/app.py", BATCH, "low", "No code outside tests calls `work`"),
        ("examples/app.py", HALF_BUILT + STARTED, "low", "It is an example or experiment (`examples`)"),
    ],
)
def test_what_starts_a_run(path, code, impact, reason):
    assert rating({path: HEAD + code}) == (impact, reason)


def test_a_function_that_a_package_offers_has_callers_elsewhere():
    files = {"pkg/app.py": HEAD + BATCH, "pkg/__init__.py": "from .app import work\n"}
    assert rating(files) == ("medium", FOLLOWS)


SCRIPT_HEAD = """\
import OpenAI from "openai";

const ask = (input) => new OpenAI().responses.create({ model: "m", input });
const guarded = (handler) => (request) => handler(request);
"""
SCRIPT_LOOP = "async (items) => {\n  for (const item of items) await ask(item);\n}"


@pytest.mark.parametrize(
    ("code", "impact", "reason"),
    [
        (f"const main = {SCRIPT_LOOP};\nmain(process.argv);", "high", f"{FOLLOWS} and the script `app.ts` starts it"),
        (
            f'import {{ Worker }} from "bullmq";\nnew Worker("books", {SCRIPT_LOOP});',
            "high",
            f"{FOLLOWS} and `Worker` in `app.ts` starts it as a command or job",
        ),
        (f"export const POST = guarded({SCRIPT_LOOP});", "medium", FOLLOWS),
        ("export const POST = (xs) => Promise.all(xs.map((x) => ask(x)));", "low", "Its calls go out in one wave"),
        ("export const POST = (xs) => Promise.all(xs.map((x) => limit(() => ask(x))));", "medium", FOLLOWS),
    ],
)
def test_the_same_holds_in_typescript(code, impact, reason):
    assert rating({"app.ts": SCRIPT_HEAD + code}) == (impact, reason)


def test_tooling_keeps_its_impact_and_ranks_after_the_product():
    product, tooling = findings({"app.py": HEAD + BATCH + STARTED, "evals/app.py": HEAD + HALF_BUILT + STARTED})
    assert (product.impact, tooling.impact) == ("high", "high")
    assert product.weight > tooling.weight
    assert tooling.impact_reason.endswith("; it ranks later as tooling (`evals`).")


def test_among_equals_the_run_with_more_steps_ranks_first():
    longer = BATCH.replace("ask(item)", "ask(ask(item))")
    one, two = findings({"a.py": HEAD + BATCH + STARTED, "b.py": HEAD + longer + STARTED})
    assert one.impact_reason.replace("a.py", "b.py") == two.impact_reason
    assert two.weight > one.weight


def test_a_run_that_nothing_calls_ranks_after_one_whose_caller_is_unused():
    called = BATCH.replace("work", "part") + "def whole(items):\n    return part(items)\n"
    direct, indirect = findings({"a.py": HEAD + BATCH, "b.py": HEAD + called})
    assert direct.impact_reason == "No code outside tests calls `work`."
    assert indirect.impact_reason == "No code outside tests calls `whole`."
    assert direct.weight < indirect.weight
