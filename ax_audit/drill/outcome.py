"""Compares the two runs of a drill and judges them."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from ax_audit.drill.plan import Plan
from ax_audit.drill.transcript import Step
from ax_audit.errors import counted

Verdict = Literal["resumes", "restarts", "recovery-failed", "no-new-steps", "not-interrupted"]


@dataclass(frozen=True, slots=True)
class Attempt:
    """One run of the command. A negative `status` is the signal that ended it."""

    steps: tuple[Step, ...]
    status: int
    expect_seen: bool = False

    @property
    def ids(self) -> list[str]:
        return [step.id for step in self.steps]

    @property
    def ending(self) -> str:
        return f"exit {self.status}" if self.status >= 0 else f"signal {-self.status}"


@dataclass(frozen=True, slots=True)
class Outcome:
    """`recovery` is None when the first run ended before the kill. The last two fields come from a model endpoint."""

    plan: Plan
    initial: Attempt
    recovery: Attempt | None
    repeated_tokens: int | None = None
    endpoint_notes: tuple[str, ...] = ()

    @property
    def recovery_ids(self) -> list[str]:
        return self.recovery.ids if self.recovery else []

    @property
    def redone(self) -> list[bool]:
        """For each step of the first run, whether the second ran it again."""
        return _found_in(self.initial.ids, self.recovery_ids)

    @property
    def repeated(self) -> list[Step]:
        return [step for step, again in zip(self.initial.steps, self.redone, strict=True) if again]

    @property
    def new_ids(self) -> list[str]:
        ids = self.recovery_ids
        return [name for name, old in zip(ids, _found_in(ids, self.initial.ids), strict=True) if not old]

    @property
    def executions(self) -> int:
        return len(self.initial.steps) + len(self.recovery_ids)

    @property
    def lost_seconds(self) -> float:
        return round(sum((step.seconds for step in self.repeated), 0.0), 3)

    @property
    def expect_met(self) -> bool | None:
        return self.recovery.expect_seen if self.recovery and self.plan.expect else None

    @property
    def verdict(self) -> Verdict:
        if self.recovery is None:
            return "not-interrupted"
        if self.recovery.status != 0:
            return "recovery-failed"
        if all(self.redone):
            return "restarts"
        return "resumes" if self.new_ids or self.expect_met else "no-new-steps"

    @property
    def exit_code(self) -> int:
        if self.verdict in ("not-interrupted", "no-new-steps"):
            return 2
        return 1 if self.verdict != "resumes" or any(self.broken_limits()) else 0

    def broken_limits(self) -> Iterator[str]:
        plan, repeated = self.plan, len(self.repeated)
        if plan.max_repeated is not None and repeated > plan.max_repeated:
            yield f"{counted(repeated, 'step')} ran again, and --max-repeated is {plan.max_repeated}"
        if self.lost_seconds > plan.max_lost:
            yield f"{self.lost_seconds:g} s of work was lost, and --max-lost is {plan.max_lost:g}"
        if plan.expect and self.expect_met is False:
            yield f"no line of the second run matches --expect '{plan.expect.pattern}'"

    def notes(self) -> Iterator[str]:
        """What a reader must know to trust the counts."""
        yield from self.endpoint_notes
        if self.recovery is None:
            return
        if late := len(self.initial.steps) - self.plan.interrupt_after:
            yield f"{counted(late, 'more step')} finished before the kill landed; the counts include every one"
        if any(len(set(ids)) < len(ids) for ids in (self.initial.ids, self.recovery_ids)):
            yield "some steps of one run share an id, so repeats may be overcounted; capture a unique id in --step"
        if self.recovery.status == 0 and not self.new_ids:
            yield "the second run took no new step: the kill came after the last one, or the rest were dropped"


def _found_in(ids: Sequence[str], others: Sequence[str]) -> list[bool]:
    """Pairs ids off one to one, so that an id which occurs twice needs two partners."""
    unpaired = Counter(others)
    found = []
    for name in ids:
        found.append(unpaired[name] > 0)
        unpaired[name] -= 1
    return found
