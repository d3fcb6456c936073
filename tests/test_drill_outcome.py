"""How the drill reads output, counts and draws, with no process involved."""

import re

import pytest
from click import unstyle

from ax_audit.drill.outcome import Attempt, Outcome
from ax_audit.drill.plan import Plan
from ax_audit.drill.render import as_text
from ax_audit.drill.transcript import Step, Transcript


def outcome(first, second, seconds=1.0, status=0, expect_seen=None):
    plan = Plan(
        command=("job",),
        resume_command=None,
        step=re.compile("."),
        interrupt_after=len(first),
        expect=None if expect_seen is None else re.compile("sum"),
        max_repeated=None,
        max_lost=60,
        timeout=600,
    )
    initial, recovery = (tuple(Step(str(name), seconds) for name in ids) for ids in (first, second))
    return Outcome(plan, Attempt(initial, -9), Attempt(recovery, status, bool(expect_seen)))


def text(result, width=80, encoding="utf-8"):
    return unstyle(as_text(result, width, encoding))


@pytest.mark.parametrize("size", [1, 3, 1000])
@pytest.mark.parametrize(
    ("pattern", "output", "ids"),
    [
        pytest.param(r"^done (\w+)$", "done é\r\ndone 12\r\r\ndone 3", ["é", "12", "3"], id="line ends"),
        pytest.param(r"^done (\w+)$", "\x1b[38;5;2mdone\x1b(B\x1b[m \x1b[1ma\x1b[0m  \n", ["a"], id="colours"),
        pytest.param(r"^done (\w+)$", "\x1b]0;title\x07done \x1b]8;;file\x1b\\a\x1b]8;;\x1b\\\n", ["a"], id="links"),
        pytest.param(r"done", "a done\nother\nb done\n", ["a done", "b done"], id="no group"),
        pytest.param(r"tool (\w+)|model (\w+)", "model a\ntool b\n", ["a", "b"], id="alternatives"),
        pytest.param(r".*", "a\r\n\r\nb\r\n", ["a", "b"], id="blank lines"),
    ],
)
def test_steps_are_the_same_however_the_output_is_cut_up(pattern, output, ids, size):
    transcript, data = Transcript(re.compile(pattern)), output.encode()
    for start in range(0, len(data), size):
        transcript.feed(data[start : start + size], 0)
    transcript.close(0)
    assert [step.id for step in transcript.steps] == ids


def test_a_step_takes_the_time_since_the_step_before():
    transcript = Transcript(re.compile(r"done (\d)"))
    for line, elapsed in [(b"done 1\n", 2), (b"thinking\n", 3), (b"done 2\n", 7)]:
        transcript.feed(line, elapsed)
    assert transcript.steps == [Step("1", 2), Step("2", 5)]


@pytest.mark.parametrize(("seconds", "lost", "exit_code"), [(30, 60, 0), (30.5, 61, 1)])
def test_only_repeated_steps_count_against_max_lost(seconds, lost, exit_code):
    result = outcome("123456", "5678", seconds)
    assert (result.verdict, result.lost_seconds, result.exit_code) == ("resumes", lost, exit_code)
    assert ("--max-lost is 60" in text(result)) == bool(exit_code)


def test_order_does_not_matter():
    assert outcome("abc", "dcab").verdict == "restarts"


def test_shared_ids_are_paired_one_to_one_and_noted():
    result = outcome("xxxxxx", "xxxxxxxx")
    assert (len(result.repeated), len(result.new_ids)) == (6, 2)
    assert "share an id" in text(result)


@pytest.mark.parametrize(
    ("second", "status", "expect_seen", "verdict", "exit_code"),
    [
        ("", 0, None, "no-new-steps", 2),
        ("3", 0, None, "no-new-steps", 2),
        ("", 0, False, "no-new-steps", 2),
        ("", 0, True, "resumes", 0),
        ("123", 0, None, "restarts", 1),
        ("", 1, None, "recovery-failed", 1),
    ],
)
def test_a_second_run_with_no_new_step(second, status, expect_seen, verdict, exit_code):
    result = outcome("123", second, status=status, expect_seen=expect_seen)
    assert (result.verdict, result.exit_code) == (verdict, exit_code)
    assert ("took no new step" in text(result)) == (status == 0)


def test_steps_that_a_failed_run_never_reached_are_not_called_kept():
    assert "not rerun 2 (2, 3)" in text(outcome("123", "1", status=1))


def test_eight_steps_on_the_rail():
    assert text(outcome("123456", "5678")).splitlines() == [
        "resumes: 2 of 6 finished steps ran again",
        "",
        "            1  2  3  4  5  6  7  8",
        "first run   ●──●──●──●──◆──◆──✕ killed",
        "second run              ◆──◆──●──●── exit 0",
        "",
        "● kept      4 (1, 2, 3, 4)",
        "◆ repeated  2 (5, 6)",
        "● new       2 (7, 8)",
        "executions  10",
        "time lost   2.0 s",
    ]


def test_one_repeat_among_500_steps_still_shows():
    assert text(outcome(range(1, 301), range(300, 501)), encoding="ascii").splitlines()[2:9] == [
        "            each mark is up to 10 steps",
        "first run   oooooooooooooooooooooooooooooo#X killed",
        "second run                                #oooooooooooooooooooo exit 0",
        "",
        "o kept      299 (1, ..., 299)",
        "# repeated  1 (300)",
        "o new       200 (301, ..., 500)",
    ]


@pytest.mark.parametrize("width", [50, 80, 120])
def test_the_rail_fits_the_terminal(width):
    for total in range(4, 300):
        result = outcome(range(total - 1), range(total // 2, total))
        assert max(map(len, text(result, width).splitlines()[2:5])) <= width


def test_ids_stay_text_on_any_console():
    drawn = as_text(outcome(["章\x07"], ["\x1b[2J", "x" * 500]), 80, "ascii")
    assert drawn.isascii()
    assert "\x07" not in drawn
    assert "\x1b[2J" not in drawn
    assert r"\u7ae0\x07" in drawn
    assert "x" * 30 not in drawn
