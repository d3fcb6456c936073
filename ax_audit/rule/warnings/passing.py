"""A run that has passed, with what several warnings ask about it."""

from collections.abc import Iterable
from dataclasses import replace
from functools import cached_property
from itertools import islice

from ax_audit.durability.flow import Flow
from ax_audit.durability.frameworks import location_keys
from ax_audit.durability.writes import entries_of, writes_from
from ax_audit.effects.keys import Template
from ax_audit.effects.program import Program
from ax_audit.effects.stores import Touch
from ax_audit.flow.code import Scope, Site
from ax_audit.flow.expressions import place_of
from ax_audit.resolve.origins import Frame
from ax_audit.rule.outcome import Outcome
from ax_audit.rule.warnings.ingredients import ingredients, trail
from ax_audit.runs.frameworks.setups import Options
from ax_audit.runs.run import Run
from ax_audit.syntax.facts import Expr

_MOST_WRITES = 40


class Passing:
    def __init__(self, program: Program, run: Run, outcome: Outcome) -> None:
        self.program = program
        self.run = run
        self.outcome = outcome
        self.inline = set(run.scopes())

    def warn(self, reason: str, subject: str = "", site: Site | None = None) -> Outcome:
        return replace(self.outcome, reason=reason, subject=subject, site=site or self.outcome.site)

    @cached_property
    def flow(self) -> Flow:
        return Flow(self.program, self.run)

    @cached_property
    def writes(self) -> list[Touch]:
        """What the run writes between its steps, to any store."""
        if self.run.setup or not self.run.steps:
            return self.outcome.writes
        return list(islice(writes_from(self.program, entries_of(self.program, self.run)[0]), _MOST_WRITES))

    @cached_property
    def locations(self) -> list[list[Template]]:
        """For each thing that says where the checkpoint is, the templates that it may spell."""
        program, outcome = self.program, self.outcome
        if outcome.write and outcome.read:
            return [list(outcome.read.keys or outcome.write.keys), program.stores.location(outcome.write.access)]
        if self.run.setup and outcome.site:
            return location_keys(self.run.setup, Options(program, [outcome.site], anything=True))
        return []

    def written_at(self, touch: Touch) -> Site | None:
        """The call in the run's own text that leads to a read or write."""
        return next((site for site in reversed(trail(touch)) if site.scope in self.inline), None)

    def sites_of(self, scope: Scope) -> list[Site]:
        """The calls of a function that one pass makes, in the order in which they finish."""
        return [site for site in scope.sites if scope is not self.run.scope or self.run.holds(site.call.start)]

    def depends_on(self, places: set[str], exprs: Iterable[Expr | None], frame: Frame) -> bool:
        """Whether expressions, which may lie in a helper, are made from any of these places of the run."""
        return any(
            at.scope in self.inline and (placed := place_of(expr)) and placed[0] in places
            for expr, at in ingredients(self.program, exprs, frame)
        )


def leads_to(site: Site, later: Site) -> bool:
    """Whether a later call of the same function can follow this one: no exit or other branch lies between them."""
    scope = site.scope
    own = [block for block in scope.blocks_around(site.call.block) if not block.start <= later.call.start <= block.end]
    groups = {block.group for block in scope.blocks_around(later.call.block) if block.kind == "if"}
    left = [scope.module.facts.blocks[each.block] for each in scope.facts.exits if each.how != "yield"]
    return not any(block in left or block.group in groups for block in own)
