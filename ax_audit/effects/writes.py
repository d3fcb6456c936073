"""What a call writes: itself, through the functions that it runs, and through those that it sets going."""

import math
from collections.abc import Iterable, Iterator
from itertools import product
from typing import NamedTuple

from ax_audit.catalog.lookup import named
from ax_audit.database import Database, Reachable, memo
from ax_audit.effects.climbing import FEW, is_optional
from ax_audit.effects.steps import Steps
from ax_audit.effects.stores import Stores
from ax_audit.effects.touches import Touch, Touches
from ax_audit.effects.vastness import Vastness
from ax_audit.flow.code import Scope, Site
from ax_audit.resolve.calls import Calls, Chain
from ax_audit.resolve.links import TOOL, Links

# A vast function leads to a write of nearly everything. One behind more choices than this is too rare to be a run's
# record. In such a function, an `if` around a call is one choice, and so is a detour from the steps.
MOST_CHOICES = 3


class Write(NamedTuple):
    """A write that is `in_tool` is a tool's work. It may be a checkpoint, but is no record of the run by itself."""

    touch: Touch
    in_tool: bool


class _Entry(NamedTuple):
    function: Scope
    way: Chain
    # Whether the call filled the function's parameters in, so that its open writes are the caller's.
    is_filled: bool
    in_tool: bool
    # Whether the function is a tool, or one of many that a step may run. The steps below those are not the run's.
    is_aside: bool = False
    # How many choices lie on the way.
    choices: int = 0


class Writes:
    def __init__(
        self,
        calls: Calls,
        links: Links,
        steps: Steps,
        stores: Stores,
        touches: Touches,
        vastness: Vastness,
        database: Database,
    ) -> None:
        self._calls = calls
        self._links = links
        self._steps = steps
        self._stores = stores
        self._touches = touches
        self._is_vast = vastness.is_vast
        self._reach: Reachable[Scope, bool] = Reachable(self._expand)
        self._may_write = memo(lambda function: not self._signs_in(function) and bool(self._reach.bits([function])))
        self._sites = memo(self._find_sites)
        self._below = memo(self._find_below)
        self._choices = memo(self._find_choices)
        self._is_tool = memo(self._find_is_tool)
        self._entries = memo(
            lambda site, passed: [each for each in self._find_entries(site, passed) if self._may_write(each.function)]
        )
        self._at = database.query(self._find_at, lambda touch: touch.access.site)
        # The summary: a function's writes whose keys are up to its callers.
        self._open = database.query(self._find_open, lambda touch: touch.access.site)

    def _is_write(self, site: Site) -> bool:
        # Whether a request writes may be up to the caller.
        access = self._stores.access(site)
        return access is not None and (access.writes or access.kind == "backend") and not self._steps.direct(site)

    def _is_listed(self, site: Site) -> bool:
        """In a library's own source, the catalogue stands for the body of a step, as it does for its users."""
        return (step := self._steps.direct(site)) is not None and step.library is not None

    def _onward(self, site: Site) -> list[Scope]:
        found = self._calls.runs(site)
        if found and self._is_listed(site):
            found = list(self._calls.handed(site))
        if links := self._links.of(site):
            found = found + [link.function for link in links]
        if not found:
            return found
        return found + [
            each.scope for function in found if function.facts.decorators for each in self._calls.wrappers(function)
        ]

    def _signs_in(self, function: Scope) -> bool:
        """What `get_access_token` stores, however it does, is no run's record."""
        return named("gets-credentials", function.name) and not self._steps.steps_in(function)

    def _expand(self, function: Scope) -> tuple[list[bool], list[Scope]]:
        if any(map(self._is_write, function.sites)):
            return [True], []
        return [], [each for site in function.sites for each in self._onward(site)]

    def _find_sites(self, function: Scope) -> list[Site]:
        """The calls that may lead to a write when nothing goes wrong, or beside a step."""
        sites = [
            site for site in function.sites if self._is_write(site) or any(map(self._may_write, self._onward(site)))
        ]
        paths, steps = function.paths, self._steps.taken_in(function)
        # A cache miss may be an error, which puts the step and its write in a handler.
        starts = [0, *(step.node for step in steps if paths.may_lead_to(0, step.node))] if sites else []
        taken = (site for site in sites if any(paths.leads_to(at, site.node) for at in starts))
        return [site for site in taken if paths.completes(site.node) or not paths.completes(0)]

    def _find_at(self, site: Site) -> Iterator[Touch]:
        if self._is_write(site) and (access := self._stores.access(site)):
            yield self._touches.at(access)
            return
        for function in filter(self._may_write, self._calls.callees(site).functions):
            yield from (self._touches.lifted(touch, site) for touch in self._open(function))

    def _find_open(self, function: Scope) -> list[Touch]:
        return [touch for site in self._sites(function) for touch in self._at(site) if touch.is_open]

    def inside(self, functions: Iterable[Scope], in_tool: bool = False) -> Iterator[Write]:
        return self._walk([_Entry(function, (), False, in_tool) for function in functions], set(), MOST_CHOICES)

    def under(self, sites: Iterable[Site], with_passed: bool = True) -> Iterator[Write]:
        """The writes that these calls make, nearest first. `with_passed` adds those of what any caller passes in."""
        return self._under(sites, with_passed, MOST_CHOICES)

    def far_under(self, site: Site) -> Iterator[Touch]:
        """The writes of a call that `under` leaves aside."""
        near = {write for write, _ in self.under([site])}
        return (write for write, _ in self._under([site], True, math.inf) if write not in near)

    def _under(self, sites: Iterable[Site], with_passed: bool, most: float) -> Iterator[Write]:
        entries: list[_Entry] = []
        seen: set[object] = set()
        for site in sites:
            yield from self._new(
                self._within(self._at(site), most + self._choices(site)), (), self._is_tool(site), seen
            )
            entries += self._entries(site, with_passed)
        yield from self._walk(entries, seen, most)

    def _walk(self, entries: list[_Entry], seen: set[object], most: float) -> Iterator[Write]:
        visited: dict[tuple[Scope, bool, bool], int] = {}
        # What the run writes for itself comes before what its tools write.
        for in_tool in (False, True):
            waiting = [entry for entry in entries if entry.in_tool is in_tool]
            for function, way, is_filled, _, is_aside, choices in waiting:
                if visited.get((function, is_filled, is_aside), most + 1) <= choices:
                    continue
                # A visit takes in all that a narrower one would.
                for key in product([function], {True, is_filled}, {True, is_aside}):
                    visited[key] = min(choices, visited.get(key, choices))
                for site in self._sites(function) if self._may_write(function) else ():
                    if touches := self._at(site):
                        own = (touch for touch in touches if not (touch.is_open and is_filled))
                        yield from self._new(
                            self._within(own, most - choices), way, in_tool or self._is_tool(site), seen
                        )
                for inner, through, filled, is_tool, aside, more in self._below(function, is_aside or in_tool):
                    # With no limit there is nothing to count, and so no reason for a second visit.
                    total = choices + more if most < math.inf else 0
                    if total < visited.get((inner, filled, aside), most + 1):
                        entry = _Entry(inner, way + through, filled, in_tool or is_tool, aside, total)
                        (waiting if entry.in_tool is in_tool else entries).append(entry)

    def is_remote(self, write: Touch) -> bool:
        """Whether a write lies behind a second choice."""
        return sum(map(self._choices, write.sites[1:-1])) > 1

    def _within(self, touches: Iterable[Touch], most: float) -> Iterator[Touch]:
        return (each for each in touches if sum(map(self._choices, each.sites[:-1])) <= most)

    def _find_choices(self, site: Site) -> int:
        if not self._is_vast(site.scope):
            return 0
        is_detour, is_wide = not self._steps.steps_in(site.scope), len(self._calls.runs(site)) > FEW
        return is_optional(site) + is_detour + self._calls.callees(site).is_guessed + 2 * is_wide

    def _find_below(self, function: Scope, leaves_steps: bool) -> list[_Entry]:
        steps = self._steps
        sites = (
            each for each in self._sites(function) if not (leaves_steps and steps.at(each) and steps.on_model(each))
        )
        found: dict[object, _Entry] = {}
        for site in sites:
            for entry in self._entries(site, False):
                counted = entry._replace(choices=self._choices(site))
                found.setdefault((entry.function, *counted[2:]), counted)
        return list(found.values())

    def _new(self, touches: Iterable[Touch], way: Chain, in_tool: bool, seen: set[object]) -> Iterator[Write]:
        for touch in map(self._touches.settled, touches):
            if touch.access.writes and (touch, way[-1:], touch.sites[0]) not in seen:
                if not self._is_errand(write := touch.under(way)):
                    seen.add((touch, way[-1:], touch.sites[0]))
                    yield Write(write, in_tool or any(map(self._is_tool, touch.sites[:-1])))

    def _is_errand(self, write: Touch) -> bool:
        """What a step's own code sends out now and then, or stores on its way to the model: a check, or a login."""
        taken_in = self._steps.taken_in
        way = [site for site in write.sites if taken_in(site.scope)]
        if not way or way[-1].scope.module is write.sites[0].scope.module or not self.is_remote(write):
            return False
        if write.access.kind in ("backend", "service"):
            return not any(named("saves", site.scope.name) for site in write.sites)
        last, paths = way[-1], way[-1].scope.paths
        return not last.in_loop and not any(paths.may_lead_to(at.node, last.node) for at in taken_in(last.scope))

    def _find_is_tool(self, site: Site) -> bool:
        if step := self._steps.direct(site):
            return step.does == "tool"
        # tools[name].execute(arguments)
        is_dispatched = len(self._calls.callees(site).functions) > 2 and named("runs-tool", site.name)
        return is_dispatched and not all(map(self._steps.steps_in, self._calls.callees(site).functions))

    def _find_entries(self, site: Site, with_passed: bool) -> Iterator[_Entry]:
        if self._is_write(site):
            return
        called, in_tool = self._calls.callees(site).functions, self._is_tool(site)
        # The models that a caller may pass in are further down, and no alternatives to what this call runs.
        runs, below = self._calls.runs(site), self._steps.below(site) if self._steps.at(site) else []
        own = [way.function for way in below if not way.through]
        handed = [way.function for way in below if way.through and way.function in runs]
        aside = {function for group in (own, handed) if len(group) > 2 for function in group[1:]}
        for function, through in self._calls.ways(site, with_passed):
            if function in called and self._is_listed(site):
                continue
            yield _Entry(function, (site, *through), function in called, in_tool, function in aside)
            for wrapper in self._calls.wrappers(function) if function.facts.decorators else ():
                yield _Entry(wrapper.scope, (site,), False, in_tool)
        for function, role in self._links.of(site):
            yield _Entry(function, (site,), False, in_tool or role == TOOL)
