"""A search that stops early says so, and only where that could change the verdict."""

from expectations import judge

from ax_audit.effects.suppliers import MOST_SLOTS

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
