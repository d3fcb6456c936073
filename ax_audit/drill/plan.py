"""What a drill is asked to do."""

import re
from dataclasses import dataclass
from urllib.parse import SplitResult

DEFAULT_TURNS = 6
NEVER_CALLED = (
    "the command never called the drill's endpoint. Its client must take its address from the environment "
    "(OPENAI_BASE_URL, ANTHROPIC_BASE_URL or GOOGLE_GEMINI_BASE_URL); an address in the code, or in a .env file that "
    "overrides the environment, takes precedence"
)


class DrillError(Exception):
    """The drill could not be carried out. The message is for the user."""


class Interrupted(BaseException):
    """The drill itself received a signal to stop."""

    def __init__(self, signal_number: int) -> None:
        self.signal_number = signal_number


@dataclass(frozen=True, slots=True, kw_only=True)
class Model:
    """Who answers the command's requests: the endpoint at `url`, or else the stand-in, which the rest is for."""

    url: SplitResult | None = None
    turns: int = DEFAULT_TURNS
    tools: tuple[str, ...] = ()
    any_tool: bool = False


@dataclass(frozen=True, slots=True, kw_only=True)
class Plan:
    """`resume_command` is a shell command line, and `timeout` bounds each of the two runs.

    With no `step`, each request that `model` answers is a step.
    """

    command: tuple[str, ...]
    resume_command: str | None
    step: re.Pattern[str] | None
    interrupt_after: int
    expect: re.Pattern[str] | None
    max_repeated: int | None
    max_lost: float
    timeout: float
    model: Model | None = None
