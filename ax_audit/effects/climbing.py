"""Which functions have an effect, themselves or through the functions that they call.

This is the fixed point of a summary that only says yes or no. It starts at the calls that have the effect and climbs
through their callers, so each function also gets its shortest way down.
"""

from collections.abc import Callable, Iterable
from typing import NamedTuple

from ax_audit.flow.code import Module, Scope, Site
from ax_audit.resolve.calls import Calls
from ax_audit.resolve.index import Index

# A call that may run more functions than this has an effect as a rule only if a good share of them have.
FEW = 6


class _Way(NamedTuple):
    distance: int
    site: Site
    callee: Scope | None


class Effect:
    """`sources` gives the calls that have the effect themselves, and `carries` whether a call has its callee's.

    With `rarely`, a call that may run many functions has the effect even if only one of them has.
    """

    def __init__(
        self,
        calls: Calls,
        sources: Callable[[Index], Iterable[Site]],
        carries: Callable[[Site], bool],
        rarely: bool = True,
    ) -> None:
        self._calls = calls
        self._sources = sources
        self._carries = carries
        self._rarely = rarely
        self._searched: set[Index] = set()
        self._ways: dict[Scope, _Way] = {}
        # The calls that have the effect, each with the callee that it has it from.
        self._sites: dict[Site, Scope | None] = {}

    def distance(self, function: Scope) -> int | None:
        self._search(self._calls.link(function.module))
        return way.distance if (way := self._ways.get(function)) else None

    def at(self, site: Site) -> bool:
        self._search(self._calls.link(site.scope.module))
        return site in self._sites

    def among(self, module: Module) -> set[Site]:
        self._search(self._calls.link(module))
        return self._sites.keys() & module.sites

    def path(self, start: Scope) -> list[Site]:
        """A chain of calls from a function down to the effect: the shortest, but by calls that no `if` holds."""
        found: list[Site] = []
        seen: set[Scope] = set()
        function: Scope | None = start
        while function:
            _, site, callee = self._ways[function]
            if function not in seen and is_optional(site):
                usual = (each for each in function.sites if each in self._sites and not is_optional(each))
                site = next((each for each in usual if self._sites[each] not in (*seen, function)), site)
                callee = self._sites[site]
            seen.add(function)
            found += (site, *(self._calls.handed(site).get(callee, ()) if callee else ()))
            function = callee
        return found

    def _search(self, index: Index) -> None:
        if index in self._searched:
            return
        self._searched.add(index)
        level: list[tuple[Site, Scope | None]] = [(site, None) for site in self._sources(index)]
        if index.base:
            # The climb through the rest of the group did not enter this test.
            self._search(index.base)
            called = ((site, each) for site in index.sites for each in self._calls.runs(site))
            level += [(site, each) for site, each in called if each in self._ways and self._is_base(site, each)]
        votes: dict[Site, list[Scope]] = {}
        self._climb(level, votes, set())
        rare = {site: callees[0] for site, callees in votes.items() if self._rarely and site not in self._sites}
        self._climb(list(rare.items()), votes, set(rare))

    def _climb(self, level: list[tuple[Site, Scope | None]], votes: dict[Site, list[Scope]], rare: set[Site]) -> None:
        """One of many handlers may have the effect. By a guess, or behind a test or a second choice, it is unlikely."""
        while level:
            self._sites.update(level[::-1])
            reached = []
            for site, callee in sorted(level, key=lambda each: each[0].order):
                is_guessed = site in rare and self._calls.callees(site).is_guessed
                is_likely = not is_guessed and (not rare or site in rare or not is_optional(site))
                if is_likely and site.scope not in self._ways:
                    self._ways[site.scope] = _Way(self._ways[callee].distance + 1 if callee else 0, site, callee)
                    reached.append(site.scope)
            level = []
            for function in (each for each in reached if each.parent):
                for site in self._calls.callers(function):
                    if site not in self._sites and self._carries(site):
                        votes.setdefault(site, []).append(function)
                        level += [(site, votes[site][0])] if self._is_rule(site, len(votes[site])) else []

    def _is_rule(self, site: Site, votes: int) -> bool:
        count = len(self._calls.runs(site))
        return (4 if votes > 2 else 2) * votes >= count or (count <= FEW and not self._calls.callees(site).is_guessed)

    def _is_base(self, site: Site, callee: Scope) -> bool:
        return not callee.module.is_test and self._carries(site)


def is_optional(site: Site) -> bool:
    return any(block.kind in ("if", "catch") for block in site.scope.blocks_around(site.call.block))
