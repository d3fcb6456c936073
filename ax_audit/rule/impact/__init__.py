"""How much a finding matters, from a few signals that a reader can check against the code."""

from typing import NamedTuple

from ax_audit.effects.program import Program
from ax_audit.model import Impact
from ax_audit.rule.impact.size import of_size, steps_in_a_row
from ax_audit.rule.impact.use import of_use, place_named
from ax_audit.rule.outcome import Outcome
from ax_audit.runs.reasons import Reason
from ax_audit.runs.run import Run

_HIGH, _LOW = 2, -1


class Rating(NamedTuple):
    """`weight` orders the findings of one level."""

    level: Impact
    reason: str
    weight: int


def impact_of(program: Program, run: Run, outcome: Outcome, included: list[Run]) -> Rating:
    signals = [*of_size(program, run, included), *of_use(program, run)]
    if outcome.result == "warn" or outcome.reason in (Reason.NO_RESUME, Reason.VOLATILE_STORE):
        signals.append((1, "its resume is half built"))
    points = sum(each for each, _ in signals)
    level: Impact = "high" if points >= _HIGH else "low" if points <= _LOW else "medium"
    ups, downs = ([words for each, words in signals if each * sign > 0] for sign in (1, -1))
    if example := place_named("experiments", run.scope.module):
        level, downs = "low", [f"it is an example or experiment (`{example}`)"]
    told = {"high": [ups], "low": [downs], "medium": [ups, downs]}[level]
    sentence = (
        ", but ".join(map(_listed, filter(None, told))) or "nothing in the code shows it to be long, or to be rare"
    )
    if tooling := place_named("tooling", run.scope.module):
        sentence += f"; it ranks later as tooling (`{tooling}`)"
    # The product before its tooling, then the points. Among equals, the main run tends to have the most steps.
    breadth = min(steps_in_a_row(program, run) + len(included), 99)
    return Rating(level, f"{sentence[0].upper()}{sentence[1:]}.", 100 * (points - 100 * bool(tooling)) + breadth)


def _listed(phrases: list[str]) -> str:
    return " and ".join(phrases) if len(phrases) < 3 else f"{', '.join(phrases[:-1])}, and {phrases[-1]}"
