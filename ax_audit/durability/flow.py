"""What a run does with its steps' results: the variables that they reach, and those that it carries."""

from collections.abc import Iterable
from functools import cached_property

from ax_audit.catalog.lookup import named
from ax_audit.durability.run import Run
from ax_audit.program.arguments import ITERATING
from ax_audit.program.code import Scope, Site
from ax_audit.program.expressions import place_of, places_in
from ax_audit.program.indexes import Change
from ax_audit.program.program import Program
from ax_audit.syntax.facts import Expr, Name


class Flow:
    """A place is a variable (`name`) or a field of `this` (`.name`)."""

    def __init__(self, program: Program, run: Run) -> None:
        self._run = run
        self._calls = program.calls
        self._module = run.scope.module
        self._scopes = set(run.scopes())
        self.steps = [site for site in run.all_sites() if site in run.steps or program.steps.at(site)]
        self.changes = [
            (place, change)
            for place, changes in run.scope.changes.items()
            for change in changes
            if run.holds(change.at) and change.scope in self._scopes
        ]

    def reads(self, *exprs: Expr | None) -> set[str]:
        return places_in(self._module.facts, exprs)

    def _spread(self, places: set[str], from_steps: bool) -> set[str]:
        inputs = [(place, self.reads(*change.values)) for place, change in self.changes] + self._elements()
        places = places | {place for place, change in self.changes if from_steps and self._calls_step(change.values)}
        while more := {place for place, read in inputs if place not in places and read & places}:
            places |= more
        return places

    def _elements(self) -> list[tuple[str, set[str]]]:
        """In `reply.parts.forEach((part) => ...)`, `part` comes from `reply`."""
        return [
            (name, self.reads(site.receiver))
            for scope in self._run.scopes()
            for site in self._module.sites_given.get(scope.index, ())
            if site.name in ITERATING and scope is not self._run.scope
            for name in scope.params
        ]

    def _calls_step(self, exprs: Iterable[Expr | None]) -> bool:
        return any(site in self.steps for expr in exprs for site in self._run.scope.sites_in(expr))

    @cached_property
    def results(self) -> set[str]:
        """The places that hold something of a step's result."""
        return self._spread(set(), from_steps=True)

    def has_result(self, *exprs: Expr | None) -> bool:
        return bool(self.reads(*exprs) & self.results) or self._calls_step(exprs)

    @cached_property
    def loop_variables(self) -> set[str]:
        run = self._run
        if run.form == "fan-out":
            bodies = [scope for scope in self._scopes if scope.parent is run.scope]
            return {name for scope in bodies for name in scope.params}
        blocks = self._module.facts.blocks
        binds = (bind for bind in run.scope.facts.binds if bind.how == "loop" and blocks[bind.block] is run.block)
        return {bind.target.id for bind in binds if isinstance(bind.target, Name)}

    @cached_property
    def counters(self) -> set[str]:
        """The variables of a `while` test that each pass moves on."""
        tested = self.reads(self._run.source) if self._run.form == "while" else set()
        return {place for place, change in self.changes if change.how == "update" and place in tested}

    @cached_property
    def items(self) -> set[str]:
        """The places that hold something of the current item or position."""
        return self._spread(self.loop_variables | self.counters, from_steps=False)

    def outlives_pass(self, place: str, scope: Scope) -> bool:
        if place.startswith(".") or not (declaring := scope.declaring(place)):
            return place.startswith(".")
        if declaring is not self._run.scope:
            return declaring not in self._scopes
        return place in declaring.params or declaring.names[place][0].at <= self._run.start

    @cached_property
    def carried(self) -> dict[str, list[Change]]:
        """What the run changes and keeps from pass to pass."""
        found: dict[str, list[Change]] = {}
        for place, change in sorted(self.changes, key=lambda each: each[1].at):
            if place not in self.loop_variables and self.outlives_pass(place, change.scope):
                found.setdefault(place, []).append(change)
        return found

    @cached_property
    def accumulated(self) -> dict[str, list[Change]]:
        """The carried places that grow by the steps' results."""
        found = {
            place: [
                change
                for change in changes
                if self.has_result(*change.values)
                and (change.how not in ("whole", "remove") or place in self.reads(*change.values))
                and not named("bookkeeping", change.member or place.lstrip("."))
                and not any(block.kind == "catch" for block in self._run.blocks_around(change.scope, change.block))
            ]
            for place, changes in self.carried.items()
        }
        return {place: changes for place, changes in found.items() if changes}

    @cached_property
    def handed_over(self) -> list[Site]:
        """The calls that give a result to a lasting object to keep: `conversation.add_reply(reply)`."""
        return [
            site
            for site in self._run.all_sites()
            if self.has_result(*site.arguments)
            and site not in self.steps
            and (placed := place_of(site.call.callee))
            and (
                named("keeps", site.name)
                or (site.receiver and placed[0] in self.step_inputs and self._calls.callees(site).functions)
            )
            and self.outlives_pass(placed[0], site.scope)
        ]

    @cached_property
    def step_inputs(self) -> set[str]:
        """The places that the steps' arguments and receivers depend on."""
        places = {place for site in self.steps for place in self.reads(*site.arguments, site.call.callee)}
        inputs = [(place, self.reads(*change.values)) for place, change in self.changes]
        while more := {each for place, read in inputs if place in places for each in read} - places:
            places |= more
        return places

    @cached_property
    def feeds_back(self) -> bool:
        """Whether a later step is given what an earlier pass produced."""
        return bool(self.step_inputs & self.results & set(self.carried))

    @property
    def builds(self) -> bool:
        """Whether a pass leaves finished work behind for later ones."""
        return bool(self.accumulated or self.feeds_back or self.handed_over)

    def state(self) -> tuple[str, ...]:
        """What a checkpoint must hold, in the source's own names."""
        places = [
            place for place in self.carried if place in self.results and not named("bookkeeping", place.lstrip("."))
        ]
        places += [
            place for place, changes in self.carried.items() if place in self.step_inputs and changes[0].how != "whole"
        ]
        places += [placed[0] for site in self.handed_over if site.receiver and (placed := place_of(site.receiver))]
        places += sorted(self.counters)
        if self._run.form == "sequence":
            places = [place for place, change in self.changes if self._calls_step(change.values)]
        this = "self" if self._module.language == "python" else "this"
        kept = (place for place in dict.fromkeys(places) if place not in ("self", "_") and place[:1] != "$")
        return tuple(this + place if place.startswith(".") else place for place in kept)
