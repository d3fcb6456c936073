"""What came of judging a run."""

from dataclasses import dataclass, field

from ax_audit.catalog.schema import Library
from ax_audit.effects.touches import Touch
from ax_audit.flow.code import Site
from ax_audit.model import Place, Result, Survives
from ax_audit.runs.reasons import Reason
from ax_audit.runs.run import Run


@dataclass(eq=False)
class Outcome:
    """A reason of the rule, with its evidence. `subject` is the variable or call that the reason is about.

    `site` or `place` is the line that decides it, where no write does. `unkept` has the steps, however deep, that a
    passing run takes again after a restart.
    """

    reason: Reason
    write: Touch | None = None
    read: Touch | None = None
    writes: list[Touch] = field(default_factory=list)
    reads: list[Touch] = field(default_factory=list)
    library: Library | None = None
    subject: str = ""
    site: Site | None = None
    place: Place | None = None
    survives: Survives = "crash"
    by_name: bool = False
    advice: str = ""
    outer: Run | None = None
    unkept: set[Site] = field(default_factory=set)

    @property
    def result(self) -> Result:
        return self.reason.result
