"""What a drill is asked to do."""

import re
from dataclasses import dataclass


class DrillError(Exception):
    """The drill could not be carried out. The message is for the user."""


class Interrupted(BaseException):
    """The drill itself received a signal to stop."""

    def __init__(self, signal_number: int) -> None:
        self.signal_number = signal_number


@dataclass(frozen=True, slots=True, kw_only=True)
class Plan:
    """`resume_command` is a shell command line, and `timeout` bounds each of the two runs."""

    command: tuple[str, ...]
    resume_command: str | None
    step: re.Pattern[str]
    interrupt_after: int
    expect: re.Pattern[str] | None
    max_repeated: int | None
    max_lost: float
    timeout: float
