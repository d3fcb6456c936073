"""Which assignments come before a use of a variable, asked of the control-flow graph that the scan uses too."""

import re
from collections.abc import Iterable
from functools import cached_property

from ax_audit.database import closure
from ax_audit.fix.outline import Jump, Loop, Outline, Unfit, Use
from ax_audit.flow.code import Module, Scope
from ax_audit.flow.graph import Event
from ax_audit.flow.variables import binds_at
from ax_audit.syntax.facts import Bind, Block, Call, Defined, Expr, Name
from ax_audit.syntax.lower import lower


def module_of(name: str, outline: Outline) -> Module:
    language = "python" if outline.is_python else "typescript"
    return Module(name, language, False, lower(name, outline.text.encode(), is_whole=True), False)


class Assignments:
    """The view from one loop. A use that the graph does not show counts as one that nothing is assigned before."""

    def __init__(self, module: Module, outline: Outline, loop: Loop) -> None:
        self._module, self._text = module, outline.text
        start, opens = self._byte(loop.keyword), self._byte(loop.opens)
        blocks = (each for each in module.facts.blocks if each.kind in ("for", "while") and start <= each.start < opens)
        if (block := min(blocks, key=lambda each: each.start, default=None)) is None:
            raise Unfit("cannot be parsed", "the scan does not see this loop")
        self._scope = module.scopes[block.scope]
        self._loop = self._scope.graph.loops[block]

    def may_be_carried(self, use: Use) -> bool:
        """Whether a pass can come to a use without having assigned its variable."""
        return self._is_reached(self._scope, use, [self._loop.head])

    def may_outlast(self, use: Use) -> bool:
        """Whether a use after the loop can see what the loop left."""
        return self._is_reached(self._scope, use, self._exits)

    def is_set_before(self, use: Use) -> bool:
        """Whether a variable surely has a value when the loop starts."""
        home, head = self._scope.declaring(use.path[0]), self._loop
        if home is None:
            return False
        node = head.head if home is self._scope else _node_at(home, head.block.start)
        return node is not None and node not in self._unassigned(home, use.path[0], head.block.start, [0])

    def ends_pass(self, jump: Jump) -> bool:
        """Whether every pass that gets to the end of the body takes this jump there."""
        start, end = map(self._byte, jump.statement.span)
        exits = (each for each in self._scope.facts.exits if each.how != "yield" and start < each.at <= end)
        if (found := next(exits, None)) is None:
            return False
        inner = (each for each in self._scope.blocks_around(found.block) if each.start > self._loop.block.start)
        return all(each.kind in ("with", "finally") for each in inner)

    @cached_property
    def _exits(self) -> list[int]:
        loop = self._loop
        onward = (each for node in range(loop.head, loop.latch + 1) for each in _following(self._scope, node))
        return [*loop.ways_out, *(each for each in onward if not loop.holds(each))]

    def _is_reached(self, scope: Scope, use: Use, starts: list[int]) -> bool:
        name = use.path[0]
        found = re.compile(rf"(?<![\w$]){re.escape(name)}").search(self._text, use.span.start)
        at = self._byte(found.start() if found else use.span.start)
        node = _node_at(scope, at)
        return node is None or node in self._unassigned(scope, name, at, starts)

    def _unassigned(self, scope: Scope, name: str, at: int, starts: Iterable[int]) -> set[int]:
        """The nodes that can follow `starts` with no assignment between to the variable that `name` means there."""
        binds, _ = binds_at(self._module.facts, scope.names.get(name, []), at)
        stops = {scope.graph.node_of[each] for each in binds if each.value and each.how != "update"}
        return set(closure(starts, lambda node: () if node in stops else _following(scope, node)))

    def _byte(self, offset: int) -> int:
        return len(self._text[:offset].encode())


def _following(scope: Scope, node: int) -> list[int]:
    graph = scope.graph
    heads = [loop.head for loop in graph.loops.values() if loop.latch == node]
    return [*heads, *graph.after[node], *graph.handlers.get(node, ())]


def _node_at(scope: Scope, at: int) -> int | None:
    """The first node that reads the name at an offset, or that defines the function around it."""

    def holds(part: Expr) -> bool:
        if type(part) is Defined:
            body = scope.module.scopes[part.scope].body
            return body.start <= at < body.end
        return type(part) is Name and part.at == at

    events = enumerate(scope.graph.events)
    return next((node for node, event in events if any(map(holds, scope.parts(*_read_by(event))))), None)


def _read_by(event: Event | None) -> list[Expr | None]:
    if isinstance(event, Call):
        return [event.callee, *event.args, *event.keywords.values()]
    if isinstance(event, Bind):
        return [event.value, event.target]
    return [event.test if isinstance(event, Block) else event.value] if event else []
