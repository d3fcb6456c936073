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


@pytest.mark.parametrize(
    ("path", "code", "impact", "words"),
    [
        ("app.py", BATCH + STARTED, "high", "its length follows the input and `app.py` starts it as a command or job"),
        ("app.py", NESTED + HANDED_ON, "high", "each pass is a run of several steps"),
        ("app.py", HALF_BUILT + HANDED_ON, "high", "its resume is half built"),
        ("app.py", BATCH + HANDED_ON, "medium", "its length follows the input"),
        ("app.py", THREE + HANDED_ON, "low", "it makes only 3 calls"),
        ("app.py", FOUR_PASSES + HANDED_ON, "low", "it takes at most 4 passes"),
        ("app.py", BATCH, "low", "nothing in the project calls `work`"),
        ("examples/app.py", BATCH + HANDED_ON, "low", "it is an example or experiment (`examples`)"),
    ],
)
def test_impact(path, code, impact, words):
    (finding,) = [each for each in judge({path: HEAD + code}).verdicts if each.result == "fail"]
    assert finding.impact == impact
    assert words.lower() in finding.impact_reason.lower()
