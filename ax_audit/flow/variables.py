"""The definitions and uses of one function's variables: which assignments reach a use, and what is live."""

from collections.abc import Iterator

from ax_audit.database import closure, lazy
from ax_audit.flow.expressions import children, walk
from ax_audit.flow.graph import Event, Graph
from ax_audit.syntax.facts import Bind, Block, Call, Expr, FileFacts, Name

_ANYWHERE = -1


def _home_at(file: FileFacts, binds: list[Bind], at: int) -> int:
    """The innermost block around an offset that declares the variable of these assignments, if one does."""
    declaring = (bind.block for bind in binds if _is_local(file, bind))
    return max((index for index in declaring if _holds(file, file.blocks[index], at)), default=_ANYWHERE)


def _is_local(file: FileFacts, bind: Bind) -> bool:
    return bind.how in ("declare", "loop") and file.blocks[bind.block].parent >= 0


def _holds(file: FileFacts, block: Block, at: int) -> bool:
    """In `for node in node.children`, the second `node` is the outer one."""
    iterable = walk(file, [block.test] if block.kind == "for" else [])
    return block.start <= at <= block.end and not any(type(each) is Name and each.at == at for each in iterable)


def binds_at(file: FileFacts, binds: list[Bind], at: int) -> tuple[list[Bind], bool]:
    """The assignments to the variable that a name means at an offset, and whether that is the function's own."""
    if not any(_is_local(file, bind) for bind in binds):
        return binds, True
    home = _home_at(file, binds, at)
    homes = {home}
    if home == _ANYWHERE:
        homes |= {bind.block for bind in binds if file.blocks[bind.block].leaks}
    return [bind for bind in binds if _home_of_bind(file, binds, bind) in homes], home == _ANYWHERE


def _home_of_bind(file: FileFacts, binds: list[Bind], bind: Bind) -> int:
    if bind.how in ("declare", "loop"):
        return bind.block if _is_local(file, bind) else _ANYWHERE
    return _home_at(file, binds, bind.at)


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
    def __init__(self, graph: Graph, names: dict[str, list[Bind]]) -> None:
        self._graph = graph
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
        """Each node's predecessors. Dead code leads to no code that runs."""
        graph = self._graph
        found: list[list[int]] = [[] for _ in graph.events]
        heads = {loop.latch: [loop.head] for loop in graph.loops.values()}
        after = [heads.get(node) or each + graph.handlers.get(node, []) for node, each in enumerate(graph.after)]
        reached = set(closure([0], after.__getitem__))
        for node, following in enumerate(after):
            for other in following:
                if node in reached or other not in reached:
                    found[other].append(node)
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
