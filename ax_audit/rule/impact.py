"""How much a finding matters, from a few signals that a reader can check against the code."""

from typing import NamedTuple

from ax_audit.effects.program import Program
from ax_audit.model import Impact
from ax_audit.rule.outcome import Outcome
from ax_audit.runs.run import Run


class Rating(NamedTuple):
    level: Impact
    reason: str
    weight: int


def impact_of(program: Program, run: Run, outcome: Outcome, included: list[Run]) -> Rating:
    return Rating("medium", "", 0)
