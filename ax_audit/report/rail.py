"""The HTML report's picture of a run: its steps, its checkpoints, an interruption, and what a restart does.

It is drawn from the verdict alone, and is no record of a real run.
"""

from dataclasses import dataclass
from typing import Literal

from ax_audit.report.types import Run

Fate = Literal["kept", "redone", "missing", "unknown", "new"]
Checkpoints = Literal["none", "each", "last", "doubtful"]

_MOST_STEPS = 6


@dataclass(frozen=True, slots=True)
class Story:
    """What a restart does with the `finished` steps, and with the `current` one that was cut short."""

    caption: str
    checkpoints: Checkpoints
    finished: Fate
    current: Fate = "new"
    event: str = "crash"


@dataclass(frozen=True, slots=True)
class Rail:
    """`restart` has each step's fate. The interruption comes after the first `finished` of them."""

    story: Story
    finished: int
    restart: tuple[Fate, ...]


_STORIES = {
    "no-checkpoint": Story("Nothing was saved, so a restart repeats every finished step.", "none", "redone"),
    "saved-only-at-end": Story("The crash comes before the only write, so a restart begins again.", "last", "redone"),
    "no-resume": Story("The checkpoints survive, but a restart never reads them.", "each", "redone"),
    "volatile-store": Story("The checkpoints die with the process, so a restart begins again.", "doubtful", "redone"),
    "client-only-resume": Story(
        "The client asks to resume, but the server has no run to serve.", "none", "redone", event="disconnect"
    ),
    "partial-snapshot": Story("A restart skips the finished steps, but their results are gone.", "each", "missing"),
    "unstable-run-id": Story("A restart looks under a new key, and finds nothing there.", "each", "redone"),
    "checkpoint-before-step": Story(
        "The interrupted step is already marked done, so it never runs.", "each", "kept", "missing"
    ),
    "torn-write": Story("A crash during the write leaves a file that cannot be parsed.", "doubtful", "redone"),
    "temp-dir-store": Story("The temporary folder is emptied with the machine.", "doubtful", "redone", event="reboot"),
    "unguarded-side-effect": Story("The replayed step sends or charges a second time.", "each", "kept", "redone"),
    "resumes-cancelled": Story("Recovery carries on a run that its user stopped.", "each", "kept", event="cancel"),
    "dangling-tool-call": Story(
        "A restart sends a tool call without its result, which the provider refuses.", "each", "kept", "missing"
    ),
    "failed-marked-done": Story(
        "The step that failed is recorded as done, so no restart tries it again.", "each", "kept", "missing", "error"
    ),
    "incomplete": Story("The scan could not follow the code far enough to tell.", "doubtful", "unknown"),
    "covered": Story("The outer run keeps its finished steps, and repeats only the one cut short.", "each", "kept"),
    "test-file": Story("Runs in test files are not judged.", "none", "unknown"),
    "short": Story("The run is so short that a restart costs little.", "none", "redone"),
}
_BY_RESULT = {
    "fail": _STORIES["no-checkpoint"],
    "warn": Story("There is a checkpoint, but a restart cannot rely on it.", "doubtful", "unknown"),
    "pass": Story("A restart keeps the finished steps and carries on.", "each", "kept"),
    "unknown": Story("What a restart keeps is decided outside the scanned code.", "doubtful", "unknown"),
    "skip": Story("This is not one task of several steps, so there is nothing to resume.", "none", "kept"),
}
_DISCONNECT = Story(
    "The run outlives a disconnect, but would still die with its process.", "each", "kept", event="disconnect"
)


def rail(run: Run) -> Rail:
    story = _DISCONNECT if run.survives == "disconnect" else _STORIES.get(run.reason, _BY_RESULT[run.result])
    if run.result == "skip" and run.reason != "test-file":
        steps = 2 if run.reason == "short" else 1
    else:
        steps = max(2, min(run.max_steps or _MOST_STEPS, _MOST_STEPS))
    finished = steps * 2 // 3
    later: list[Fate] = ["new"] * (steps - finished - 1)
    return Rail(story, finished, (*[story.finished] * finished, story.current, *later))
