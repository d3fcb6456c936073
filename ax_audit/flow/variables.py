"""The definitions and uses of one function's variables: which assignments reach a use, and what is live."""

from collections.abc import Iterator

from ax_audit.database import lazy
from ax_audit.flow.expressions import children
from ax_audit.flow.graph import Event, Graph
from ax_audit.syntax.facts import Bind, Block, Call, Expr, Name

_ANYWHERE = -1


def _home_at(blocks: list[Block], binds: list[Bind], at: int) -> int:
    """The innermost block around an offset that declares the variable of these assignments, if one does."""
    declaring = (bind.block for bind in binds if bind.how in ("declare", "loop") and blocks[bind.block].parent >= 0)
    return max((index for index in declaring if blocks[index].start <= at <= blocks[index].end), default=_ANYWHERE)


def binds_at(blocks: list[Block], binds: list[Bind], at: int) -> tuple[list[Bind], bool]:
    """The assignments to the variable that a name means at an offset, and whether that is the function's own."""
    if all(bind.how not in ("declare", "loop") or blocks[bind.block].parent < 0 for bind in binds):
        return binds, True
    home = _home_at(blocks, binds, at)
    return [bind for bind in binds if _home_of_bind(blocks, binds, bind) == home], home == _ANYWHERE


def _home_of_bind(blocks: list[Block], binds: list[Bind], bind: Bind) -> int:
    if bind.how in ("declare", "loop"):
        return bind.block if blocks[bind.block].parent >= 0 else _ANYWHERE
    return _home_at(blocks, binds, bind.at)


def _read_by(event: Event | None) -> Iterator[Name]:
    waiting: list[Expr | None]
    if event is None:
        return
    if isinstance(event, Call):
        waiting = [event.callee, *event.args, *event.keywords.values()]
    elif isinstance(event, Block):
        waiting = [event.test]
    else:
        waiting = [event.value, event.target if isinstance(event, Bind) and type(event.target) is not Name else None]
    for expr in waiting:
        if type(expr) is Name:
            yield expr
        elif expr is not None:
            waiting += children(expr)


class Variables:
    def __init__(self, graph: Graph, blocks: list[Block], names: dict[str, list[Bind]]) -> None:
        self._graph = graph
        self._blocks = blocks
        self._names = names

    @lazy
    def _uses(self) -> dict[tuple[str, int], int]:
        """The node of each use. A test is copied into its `Choice`, and an iterable into its loop's variable."""
        found: dict[tuple[str, int], int] = {}
        for node, event in enumerate(self._graph.events):
            for name in _read_by(event):
                found.setdefault((name.id, name.at), node)
        return found

    @lazy
    def _before(self) -> list[list[int]]:
        graph = self._graph
        found: list[list[int]] = [[] for _ in graph.events]
        for node, following in (*enumerate(graph.after), *graph.handlers.items()):
            for other in following:
                found[other].append(node)
        for loop in graph.loops.values():
            found[loop.head].append(loop.latch)
        return found

    def reaching(self, name: Name, binds: list[Bind]) -> tuple[list[Bind], bool] | None:
        """Which of a variable's assignments reach a use, and whether the function's entry does too."""
        if (use := self._uses.get((name.id, name.at))) is None:
            return None
        node_of, before = self._graph.node_of, self._before
        stops = {node_of[bind] for bind in binds if bind.value is not None}
        seen = set(before[use])
        waiting = list(seen)
        for node in waiting:
            if node not in stops:
                for earlier in before[node]:
                    if earlier not in seen:
                        seen.add(earlier)
                        waiting.append(earlier)
        # A function or an import is visible before its line, and a bare declaration only gives a type.
        return [each for each in binds if node_of[each] in seen or each.how == "define" or not each.value], 0 in seen

    def live(self, node: int) -> set[str]:
        """The variables that may be read, from a node on, before they are assigned."""
        return {name for name, nodes in self._live.items() if node in nodes}

    @lazy
    def _live(self) -> dict[str, set[int]]:
        node_of, before = self._graph.node_of, self._before
        found: dict[str, set[int]] = {}
        for (name, _), node in self._uses.items():
            found.setdefault(name, set()).add(node)
        for name, live in found.items():
            stops = {node_of[bind] for bind in self._names.get(name, ()) if bind.value or bind.how == "declare"}
            waiting = list(live)
            for node in waiting:
                fresh = [each for each in before[node] if each not in live and each not in stops]
                live.update(fresh)
                waiting += fresh
        return found
