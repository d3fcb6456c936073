"""Which functions have an effect, themselves or through the functions that they call.

Few functions of a project take a step, so the search starts at the steps and climbs through their callers. The calls
that lead nowhere are never resolved.
"""

from collections.abc import Callable, Iterable, Iterator

from ax_audit.program.code import Module, Scope, Site

# How far a function is from the effect, the call that leads there, and the function that this call runs.
_Way = tuple[int, Site, Scope | None]


class Effect:
    """`sources` lists the calls, in a module's group of files, that have the effect themselves."""

    def __init__(
        self,
        sources: Callable[[Module], list[Site]],
        callers: Callable[[Scope], Iterable[Site]],
        group_of: Callable[[Module], object],
        farthest: int,
    ) -> None:
        self._sources = sources
        self._callers = callers
        self._group_of = group_of
        self._farthest = farthest
        self._searched: set[object] = set()
        self._ways: dict[Scope, _Way] = {}
        self._sites: set[Site] = set()

    def distance(self, function: Scope) -> int | None:
        self._search(function.module)
        return way[0] if (way := self._ways.get(function)) else None

    def nearest(self, functions: Iterable[Scope]) -> list[Scope]:
        """Those of the functions that have the effect, nearest first."""
        found = [function for function in functions if self.distance(function) is not None]
        return sorted(found, key=lambda function: self._ways[function][0])

    def at(self, site: Site) -> bool:
        self._search(site.scope.module)
        return site in self._sites

    def path(self, start: Scope) -> Iterator[Site]:
        """The shortest chain of calls from a function down to the effect."""
        function: Scope | None = start
        while function:
            _, site, function = self._ways[function]
            yield site

    def _search(self, module: Module) -> None:
        if (group := self._group_of(module)) in self._searched:
            return
        self._searched.add(group)
        level: list[tuple[Site, Scope | None]] = [(site, None) for site in self._sources(module)]
        for distance in range(self._farthest + 1):
            self._sites.update(site for site, _ in level)
            reached = []
            for site, callee in sorted(level, key=lambda each: each[0].order):
                if site.scope not in self._ways:
                    self._ways[site.scope] = distance, site, callee
                    reached.append(site.scope)
            level = [(site, function) for function in reached if function.parent for site in self._callers(function)]
