"""A search that stops early says so, and only where that could change the verdict."""

from expectations import judge, program_of

from ax_audit.effects.suppliers import MOST_SLOTS
from ax_audit.effects.vastness import MOST_BELOW
from ax_audit.effects.writes import MOST_CHOICES

START = """\
import json
from pathlib import Path

from openai import OpenAI

client = OpenAI()


def hop0(pages, done):
    for page in pages:
        if page not in done:
            text = client.responses.create(model="m", input=page).output_text
"""
SAVE = '            open("done.jsonl", "a").write(json.dumps([page, text]))\n'


def verdict(hops, save=SAVE):
    calls = "".join(f"def hop{at + 1}(pages, done):\n    hop{at}(pages, done)\n" for at in range(hops))
    main = f'hop{hops}(input().split(), Path("done.jsonl").read_text())\n'
    (found,) = judge({"job.py": START + save + calls + main}).verdicts
    return found


def test_a_read_within_reach_is_found():
    assert verdict(MOST_SLOTS // 4).reason == "own-checkpoint"


def test_a_read_out_of_reach_gives_unknown_and_says_where_the_search_stopped():
    found = verdict(MOST_SLOTS + 10)
    assert (found.result, found.reason) == ("unknown", "incomplete")
    assert "stopped at `hop" in found.observed
    assert found.trace[-1].note == "the search for a read stopped here"


def test_a_run_that_saves_nothing_fails_however_far_the_search_got():
    assert verdict(MOST_SLOTS + 10, save="").reason == "no-checkpoint"


def detoured(detours, bulk, stored="row"):
    """A loop whose write lies below so many helpers, each of which leads to `bulk` other functions."""
    helpers = "".join(f"def save{at + 1}(row):\n    others()\n    save{at}(row)\n" for at in range(detours))
    others = "".join(f"def other{at}(): return 1\n" for at in range(bulk))
    others += "def others():\n    pass\n" + "".join(f"    other{at}()\n" for at in range(bulk))
    save = f'def save0(row):\n    open("done.jsonl", "a").write(json.dumps({stored}))\n'
    main = 'hop0(input().split(), Path("done.jsonl").read_text())\n'
    loop = f"{START}            save{detours}([page, text])\n"
    (found,) = judge({"job.py": loop + save + helpers + others + main}).verdicts
    return found.reason


def test_only_vast_helpers_put_a_write_out_of_a_runs_reach():
    assert detoured(10 * MOST_CHOICES, bulk=0) == "own-checkpoint"
    assert detoured(MOST_CHOICES, bulk=MOST_BELOW) == "own-checkpoint"
    assert detoured(MOST_CHOICES + 1, bulk=MOST_BELOW) == "incomplete"
    assert detoured(MOST_CHOICES + 1, bulk=MOST_BELOW, stored='"alive"') == "no-checkpoint"


def errand(last_lines):
    """A loop whose step lies in a vast client, which stores something behind two tests."""
    others = "".join(f"def other{at}(): return 1\n" for at in range(MOST_BELOW))
    others += "def others():\n" + "".join(f"    other{at}()\n" for at in range(MOST_BELOW))
    gateway = START.partition("def hop0")[0] + others
    gateway += 'def keep(text):\n    open("kept.txt", "a").write(text)\n'
    gateway += "def route(text, way):\n    others()\n    if way:\n        return relay(text, way)\n"
    gateway += "def relay(text, way):\n    others()\n    if way.is_open:\n        return send(text)\n"
    gateway += f"def send(text):\n{last_lines}"
    job = "from gateway import route\ndef work(pages, way):\n    for page in pages:\n        route(page, way)\n"
    program = program_of({"job.py": job, "gateway.py": gateway})
    steps = program.steps.taken_in(program.project.files["job.py"].module.top.children[0])
    return [write.touch.site.scope.name for write in program.writes.under(steps)]


def test_what_a_vast_client_stores_before_its_request_is_no_write_of_the_run():
    step = "    reply = client.responses.create(input=text).output_text\n"
    assert errand(f"{step}    keep(reply)\n") == ["keep"]
    assert errand(f"    keep(text)\n{step}") == []


INNER = """\
from openai import OpenAI
def translate(page, done):
    if page not in done:
        open("done.txt", "a").write(OpenAI().responses.create(model="gpt-5", input=page).output_text)
def hop0(done):
    for page in input().split():
        translate(page, done)
"""


def test_a_trail_that_gives_up_on_the_way_to_the_run_is_incomplete(monkeypatch):
    text = INNER + 'def main():\n    print(open("done.txt").read())\n    hop0([])\n'
    assert [each.reason for each in judge({"a.py": text}).verdicts] == ["no-resume"]
    monkeypatch.setattr("ax_audit.rule.own.trails.MOST_VISITS", 0)
    assert [each.reason for each in judge({"a.py": text}).verdicts] == ["incomplete"]
