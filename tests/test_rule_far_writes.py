"""A write behind more choices than a search takes in leaves a run in doubt only if it may be that run's record."""

import pytest
from expectations import judge
from snippets import HEADS

from ax_audit.effects.suppliers import MOST_SLOTS
from ax_audit.effects.vastness import MOST_BELOW
from ax_audit.effects.writes import MOST_CHOICES

OTHERS = "".join(f"def other{at}(): return 1\n" for at in range(MOST_BELOW))
OTHERS += "def others():\n" + "".join(f"    other{at}()\n" for at in range(MOST_BELOW))


def reason_of(text):
    (found,) = judge({"job.py": HEADS["py"] + text}).verdicts
    return found.reason


def far_saver(path):
    """`save`, which leads to a write through vast helpers."""
    text = OTHERS + f'def save0(text):\n    open("{path}", "a").write(text)\n'
    text += "".join(f"def save{at + 1}(text):\n    others()\n    save{at}(text)\n" for at in range(MOST_CHOICES + 1))
    return text + f"def save(text):\n    others()\n    save{MOST_CHOICES + 1}(text)\n"


@pytest.mark.parametrize(("path", "reason"), [("pages.txt", "incomplete"), ("debug.log", "no-checkpoint")])
def test_a_far_log_leaves_no_doubt(path, reason):
    loop = "def main(pages):\n    for page in pages:\n        save(complete(page))\n"
    assert reason_of(far_saver(path) + loop) == reason


def test_what_a_step_stores_far_inside_itself_leaves_no_doubt():
    step = "def improve(text):\n    reply = complete(text)\n    save(reply)\n    return reply\n"
    loop = "def main(text):\n    for _ in range(20):\n        text = improve(text)\n"
    assert reason_of(far_saver("last_reply.txt") + step + loop) in ("no-checkpoint", "no-resume")


@pytest.mark.parametrize(("database", "reason"), [("book.db", "incomplete"), (":memory:", "volatile-store")])
def test_a_store_in_memory_fails_wherever_the_search_for_its_read_stops(database, reason):
    text = f"""
db = sqlite3.connect("{database}", isolation_level=None)
def hop0(pages, done):
    for page in pages:
        if page not in done:
            db.execute("INSERT INTO pages VALUES (?, ?)", (page, complete(page)))
"""
    calls = "".join(f"def hop{at + 1}(pages, done): hop{at}(pages, done)\n" for at in range(MOST_SLOTS))
    assert reason_of(text + calls) == reason
