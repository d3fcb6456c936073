"""Reads the finished steps out of a command's terminal output."""

import codecs
import re
from dataclasses import dataclass

_ESCAPE = re.compile(
    r"""\x1b (?: \[ [0-?]* [ -/]* [@-~]                   # colours, cursor moves
               | [\]PX^_] [^\x07\x1b]* (?: \x07 | \x1b\\ )  # titles, links
               | [ -/]* [0-~] )                           # character sets, saved cursors
    """,
    re.VERBOSE,
)
# A lone CR ends a line too: it is how a spinner makes way for the text that follows.
_LINE_END = re.compile(r"[\r\n]+")
_LONGEST_LINE = 1 << 20


@dataclass(frozen=True, slots=True)
class Step:
    """`seconds` is the time since the step before, or since the command started."""

    id: str
    seconds: float


class Transcript:
    """Takes output in chunks of any size, and keeps the steps and whether `expect` was seen."""

    def __init__(self, step: re.Pattern[str] | None, expect: re.Pattern[str] | None = None) -> None:
        self.steps: list[Step] = []
        self.expect_seen = False
        self._step = step
        self._expect = expect
        self._decoder = codecs.getincrementaldecoder("utf-8")("backslashreplace")
        self._unfinished = ""
        self._last_step_at = 0.0

    def feed(self, chunk: bytes, elapsed: float) -> None:
        first, *rest = _LINE_END.split(self._decoder.decode(chunk))
        *lines, unfinished = [self._unfinished + first, *rest]
        self._unfinished = unfinished[:_LONGEST_LINE]
        for line in lines:
            self._read(line, elapsed)

    def close(self, elapsed: float) -> None:
        """The last line counts even without a line end."""
        self.feed(b"\n", elapsed)

    def _read(self, raw: str, elapsed: float) -> None:
        line = _ESCAPE.sub("", raw).rstrip()
        if not line:
            return
        if self._expect and self._expect.search(line):
            self.expect_seen = True
        if self._step and (match := self._step.search(line)):
            # In `tool (\w+)|model (\w+)` only one of the groups takes part.
            name = next((group for group in match.groups() if group is not None), line)
            self.steps.append(Step(name, elapsed - self._last_step_at))
            self._last_step_at = elapsed
