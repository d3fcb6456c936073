"""Which functions have an effect, themselves or through the functions that they call."""

from collections.abc import Callable, Iterable, Iterator
from heapq import heapify, heappop, heappush
from itertools import count

from ax_audit.program.code import Scope, Site


class Effect:
    """Each function is explored once, when first asked about, and keeps its distance in calls from the effect."""

    def __init__(
        self, is_direct: Callable[[Site], object], runs: Callable[[Site], Iterable[Scope]], farthest: int
    ) -> None:
        self._is_direct = is_direct
        self._runs = runs
        self._farthest = farthest
        self._distances: dict[Scope, int | None] = {}

    def distance(self, function: Scope) -> int | None:
        if function not in self._distances:
            self._explore(function)
        return self._distances[function]

    def nearest(self, functions: Iterable[Scope]) -> list[Scope]:
        """Those of the functions that have the effect, nearest first."""
        found = [function for function in functions if self.distance(function) is not None]
        return sorted(found, key=lambda function: self._distances[function] or 0)

    def at(self, site: Site) -> bool:
        return bool(self._is_direct(site) or self.nearest(self._runs(site)))

    def path(self, function: Scope) -> Iterator[Site]:
        """The shortest chain of calls from a function down to the effect."""
        while distance := self.distance(function):
            site, function = next(
                (site, callee)
                for site in function.sites
                for callee in self._runs(site)
                if self.distance(callee) == distance - 1
            )
            yield site
        yield next(filter(self._is_direct, function.sites))

    def _explore(self, start: Scope) -> None:
        callers: dict[Scope, list[Scope]] = {start: []}
        waiting = [start]
        order = count()
        reached: list[tuple[int, int, Scope]] = []
        while waiting:
            function = waiting.pop()
            if any(map(self._is_direct, function.sites)):
                reached.append((0, next(order), function))
                continue
            for callee in {callee: None for site in function.sites for callee in self._runs(site)}:
                if callee in self._distances:
                    if (known := self._distances[callee]) is not None:
                        reached.append((known + 1, next(order), function))
                elif callee in callers:
                    callers[callee].append(function)
                else:
                    callers[callee] = [function]
                    waiting.append(callee)
        heapify(reached)
        while reached:
            distance, _, function = heappop(reached)
            if function not in self._distances and distance <= self._farthest:
                self._distances[function] = distance
                for caller in callers[function]:
                    heappush(reached, (distance + 1, next(order), caller))
        for function in callers:
            self._distances.setdefault(function, None)
