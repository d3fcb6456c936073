"""What can follow what in a control-flow graph, what must, and which tests decide it.

A set of nodes is kept as the bits of a number. A path is *normal* if no exception is raised on it.
"""

from collections.abc import Callable, Iterable, Iterator

from ax_audit.database import lazy
from ax_audit.flow.expressions import is_this, last_name
from ax_audit.flow.graph import Branch, Graph, Loop
from ax_audit.syntax.facts import Attr, Bind, Call, Const, Expr, Op, Result


def bits(nodes: Iterable[int]) -> int:
    return sum(1 << node for node in set(nodes))


class Paths:
    def __init__(self, graph: Graph, call_numbers: Callable[[Call], int]) -> None:
        self.graph = graph
        self._call_numbers = call_numbers

    @lazy
    def _onward(self) -> list[list[int]]:
        """Each node's successors, where what follows a loop follows its last pass."""
        found = list(self.graph.after)
        for loop in self.graph.loops.values():
            found[loop.latch] = loop.ways_out
        return found

    def _reach(self, with_handlers: bool) -> list[int]:
        """For each node, itself and what follows it without going round a loop again."""
        graph = self.graph
        reach = [0] * len(graph.events)
        for node in reversed(range(len(reach))):
            found = 1 << node
            for other in self._onward[node]:
                found |= reach[other]
            for other in graph.handlers.get(node, ()) if with_handlers else ():
                found |= reach[other]
            reach[node] = found
        return reach

    @lazy
    def normal(self) -> list[int]:
        return self._reach(with_handlers=False)

    @lazy
    def possible(self) -> list[int]:
        return self._reach(with_handlers=True) if self.graph.handlers else self.normal

    def leads_to(self, node: int, later: int) -> bool:
        """Whether a normal path goes from one node to the other, within one pass of each loop."""
        return bool(self.normal[node] >> later & 1)

    def may_lead_to(self, node: int, later: int) -> bool:
        return bool(self.possible[node] >> later & 1)

    def completes(self, node: int) -> bool:
        """Whether the function can go on from here without raising."""
        ends = bits([self.graph.end, *(loop.latch for loop in self.loops_around(node))])
        return bool(self.normal[node] & ends)

    def loops_around(self, node: int) -> list[Loop]:
        """Innermost first."""
        return [loop for loop in reversed(self.graph.loops.values()) if loop.holds(node)]

    @lazy
    def dominators(self) -> list[int]:
        """For each node, the nodes that every normal path to it passes. Where there is no such path, every node."""
        found = [-1] * len(self.graph.events)
        found[0] = 0
        for node, following in enumerate(self.graph.after):
            found[node] |= 1 << node
            for other in following:
                found[other] &= found[node]
        return found

    def dominates(self, node: int, later: int) -> bool:
        return self.dominators[later] >= 0 and bool(self.dominators[later] >> node & 1)

    def passes_by(self, start: int, goal: int, avoided: Iterable[int]) -> bool:
        """Whether a normal path goes from `start` to `goal` and meets none of these nodes."""
        reached, closed = {start}, set(avoided)
        for node in range(start, goal):
            if node in reached and node not in closed:
                reached.update(self.graph.after[node])
        return goal in reached

    @lazy
    def _forks(self) -> list[Branch]:
        """The tests, and the calls that decide by raising: `try: stat(output); continue` `except: pass`."""
        graph = self.graph
        probes = [
            Branch(Result(self._call_numbers(call)), node, node, handler, None)
            for node, handlers in graph.handlers.items()
            if isinstance(call := graph.events[node], Call)
            for handler in handlers[:1]
        ]
        return sorted(graph.branches + probes, key=lambda branch: branch.node)

    def deciding(self, node: int, since: int = 0) -> Iterator[tuple[Branch, int]]:
        """The forks with one way that can lead to a node and another that cannot, each with that other way."""
        bit, normal, possible = 1 << node, self.normal, self.possible
        for branch in self._forks:
            if branch.node >= node:
                break
            if branch.node >= since:
                if possible[branch.no] & bit and not normal[branch.yes] & bit:
                    yield branch, branch.yes
                elif possible[branch.yes] & bit and not normal[branch.no] & bit and branch.block:
                    yield branch, branch.no

    def longest(self, counted: Iterable[int], start: int = 0) -> list[int]:
        """The most of these nodes that one normal path passes, with each loop gone through once."""
        graph, wanted = self.graph, set(counted)
        assigned = {_subject(each.target): node for node, each in enumerate(graph.events) if type(each) is Bind}
        found = ((branch, _case(branch)) for branch in graph.branches)
        # `if stage == 1: ...; stage = 2` leads on to `if stage == 2:`.
        cases = {branch.yes: case for branch, case in found if case and assigned.get(case[0], 0) < branch.node}
        best: dict[int, tuple[int, ...]] = {start: ()}
        chosen: dict[int, tuple[str, object]] = {}
        for node in range(start, max(wanted, default=start) + 1):
            if (path := best.get(node)) is None:
                continue
            if case := cases.get(node):
                path = tuple(each for each in path if not _excludes(chosen.get(each), case))
            if node in wanted:
                path = best[node] = (*path, node)
                around = (cases[yes] for yes in reversed(cases) if self.dominates(yes, node))
                chosen.update((node, case) for case in [next(around, None)] if case)
            for other in self._onward[node]:
                if len(best.setdefault(other, path)) < len(path):
                    best[other] = path
        paths = [list(best.get(node, ())) for node in sorted(wanted)]
        return max(paths, key=len, default=[])


def _case(branch: Branch) -> tuple[str, object] | None:
    """`if mode == "a":`, which excludes a separate `if mode == "b":`."""
    match branch.test:
        case Op(op="==", operands=(subject, Const(value=value))):
            return _subject(subject), value
    return None


def _subject(expr: Expr) -> str:
    """`job.stage`, or nothing for what is no plain variable or member."""
    if type(expr) is Attr:
        return f"{owner}.{expr.name}" if (owner := _subject(expr.of)) else ""
    return "this" if is_this(expr) else last_name(expr)


def _excludes(one: tuple[str, object] | None, other: tuple[str, object]) -> bool:
    return one is not None and one[0] == other[0] != "" and one[1] != other[1]
