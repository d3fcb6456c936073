"""Walks back from an expression to the reads that its value depends on."""

from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from ax_audit.catalog.lookup import named
from ax_audit.program.calls import Calls
from ax_audit.program.code import LOOPS, Scope, Site
from ax_audit.program.expressions import children, is_this
from ax_audit.program.indexes import Change
from ax_audit.program.keys import role_in
from ax_audit.program.origins import Frame, Origin, Origins
from ax_audit.program.steps import Steps
from ax_audit.program.stores import Stores, Touch
from ax_audit.syntax.facts import Attr, Choice, Collected, Defined, Expr, Index, Name, Op, Record, Result, This

_BUDGET, SHORT_WALK = 1500, 200
_CONDITIONS = ("~", "&", "|", "==", "!=", "<", "<=", ">", ">=")
# An expression, its frame, and whether it gets to the start of the walk by way of a condition or a position.
_Node = tuple[Expr, Frame, bool]


@dataclass(slots=True)
class Slice:
    """`reads` maps each read to whether it selects or positions, rather than only supplying data.

    `changes` are the in-memory changes that were met, and `steps` the steps whose results were.
    """

    reads: dict[Touch, bool] = field(default_factory=dict)
    changes: dict[Change, None] = field(default_factory=dict)
    steps: list[Site] = field(default_factory=list)


def tests_around(scope: Scope, block: int, user: int = -1) -> Iterator[Expr]:
    """The conditions under which a block runs, but for those that also hold at the position `user`."""
    blocks = scope.module.facts.blocks
    for around in scope.blocks_around(block):
        if around.kind == "if" and not around.start <= user <= around.end:
            arms = (blocks[index] for index in scope.facts.blocks if blocks[index].group == around.group)
            yield from (arm.test for arm in arms if arm.test and arm.kind == "if" and arm.start <= around.start)


def skips_before(scope: Scope, at: int, since: int, ways: tuple[str, ...]) -> Iterator[Expr]:
    """The conditions of the exits between two positions, and the values that those return."""
    for each in scope.facts.exits:
        if since <= each.at <= at and each.how in ways:
            yield from tests_around(scope, each.block, at)
            yield from [each.value] if each.value else ()


class Slicer:
    def __init__(self, calls: Calls, origins: Origins, steps: Steps, stores: Stores) -> None:
        self._calls = calls
        self._origins = origins
        self._steps = steps
        self._stores = stores

    def back_from(
        self, starts: Iterable[Origin], tested: bool, budget: int = _BUDGET, data_only: bool = False
    ) -> Slice:
        found = Slice()
        waiting = deque(dict.fromkeys((expr, frame, tested) for expr, frame in starts))
        seen = set(waiting)
        for _ in range(budget):
            if not waiting:
                break
            for node in self._inputs(*waiting.popleft(), found):
                if node not in seen and not (data_only and node[2]):
                    seen.add(node)
                    waiting.append(node)
        return found

    def _inputs(self, expr: Expr, frame: Frame, tested: bool, found: Slice) -> Iterator[_Node]:
        scope = frame.scope
        match expr:
            case Result():
                yield from self._call(expr, frame, tested, found)
                return
            case Name() | Attr() if access := self._stores.mapping_read(expr, scope):
                found.reads[self._stores.touch(access, frame.at(access.site.scope))] = tested
                return
            case Name() if declaring := scope.declaring(expr.id):
                changes = declaring.module.changes_to(expr.id, declaring)
                yield from self._changed(
                    [each for each in changes if _may_precede(each, expr, scope)], expr.at, frame, tested, found
                )
            case This() if frame.site and frame.above and frame.site.receiver and not is_this(frame.site.receiver):
                yield frame.site.receiver, frame.above, tested
            case Attr() if access := self._stores.property_read(expr, scope):
                found.reads[self._stores.touch(access, frame)] = True
            case Attr():
                changes = self._origins.field_changes(expr, scope)
                yield from self._changed(changes, -1, frame, tested, found)
                if not is_this(expr.of):
                    yield from self._holder(expr, frame, tested, found)
                elif not any(change.how == "whole" for change in changes):
                    # A dataclass's field is whatever the object was made from.
                    yield expr.of, frame, tested
            case Collected():
                blocks = scope.module.facts.blocks
                loop = blocks[expr.loop]
                inside = [blocks[at] for at in scope.facts.blocks if loop.start <= blocks[at].start <= loop.end]
                is_filtered = any(block.kind == "if" for block in inside)
                yield from ((block.test, frame, tested or is_filtered) for block in inside if block.test)
                yield expr.item, frame, tested
            case Choice(test=test) if test:
                yield test, frame, True
            case Index(key=Op(op="slice") as bounds):
                yield from ((expr.of, frame, tested), (bounds, frame, True))
            case Index() if self._is_mask(expr.key, frame):
                yield from ((expr.of, frame, tested), (expr.key, frame, True))
            case Defined():
                inner = Frame(scope.module.scopes[expr.scope], None, frame, frame.depth)
                yield from (
                    (e.value, inner, tested) for e in inner.scope.facts.exits if e.value and not inner.scope.name
                )
            case _:
                is_difference = isinstance(expr, Op) and expr.op == "-"
                yield from ((child, frame, tested or is_difference) for child in children(expr))
        yield from ((earlier, at, tested) for earlier, at in self._origins.of(expr, frame))

    def _is_mask(self, key: Expr, frame: Frame) -> bool:
        """A condition as an index filters a table: `rows[~rows.id.isin(done)]`."""
        return any(isinstance(root, Op) and root.op in _CONDITIONS for root, _ in self._origins.roots(key, frame))

    def _holder(self, expr: Attr, frame: Frame, tested: bool, found: Slice) -> Iterator[_Node]:
        """A field depends on its holder, unless that is a literal whose fields are known apart."""
        for root, at in self._origins.roots(expr.of, frame):
            site = at.scope.module.sites[root.call] if isinstance(root, Result) else None
            is_built = site and self._calls.callees(site).classes and not site.call.args
            yield from () if is_built or (isinstance(root, Record) and not root.rest) else [(root, at, tested)]
        if isinstance(expr.of, Name) and (declaring := frame.scope.declaring(expr.of.id)):
            changes = declaring.module.changes_to(expr.of.id, declaring)
            own = [each for each in changes if each.depth and each.member in ("", expr.name)]
            yield from self._changed(own, -1, frame, tested, found)

    def _changed(self, changes: list[Change], user: int, frame: Frame, tested: bool, found: Slice) -> Iterator[_Node]:
        for change in changes:
            found.changes[change] = None
            at = frame.at(change.scope)
            user = user if change.scope is frame.scope else -1
            yield from ((test, at, True) for test in tests_around(change.scope, change.block, user))
            if change.how != "whole" or user < 0 or change.at > user:
                yield from ((value, at, tested) for value in change.values)
            if change.how != "whole":
                loop = next((b for b in change.scope.blocks_around(change.block) if b.kind in LOOPS), None)
                since = loop.start if loop else change.scope.body.start
                ways = ("continue",) if loop else ("return",) if not change.scope.name else ()
                yield from ((test, at, True) for test in skips_before(change.scope, change.at, since, ways))

    def _call(self, expr: Result, frame: Frame, tested: bool, found: Slice) -> Iterator[_Node]:
        site = frame.scope.module.sites[expr.call]
        found.steps += [site] if self._steps.at(site) else []
        if self._steps.direct(site):
            return
        if site.name == "Promise" and site.call.form == "new":
            # new Promise((resolve) => readFile(path, (error, data) => resolve(data)))
            for executor in self._calls.given(site):
                inner = frame.enter(site, executor)
                yield from ((Result(each.index), inner, tested) for each in executor.sites if self._stores.access(each))
        if (access := self._stores.access_from(site, frame)) and access.reads:
            touch = self._stores.touch(access, frame)
            found.reads[touch] = found.reads.get(touch, False) or tested
            # A query may hold others, and a file may be the newest of a listing or the text of another read.
            if access.kind == "table" or not any(role_in(key) == "item" for key in touch.keys):
                yield from ((arg, frame, tested or access.kind == "table") for arg in site.arguments)
            return
        callees = self._calls.callees(site)
        if callees.functions and not callees.classes:
            for function in callees.functions[:3]:
                if frame.can_enter(function) and self._steps.any.distance(function) is None:
                    inner = frame.enter(site, function)
                    for each in function.facts.exits:
                        if each.how in ("return", "yield"):
                            yield from [(each.value, inner, tested)] if each.value else ()
                            is_filter = each.how == "yield"
                            yield from (
                                (test, inner, tested or is_filter) for test in tests_around(function, each.block)
                            )
                    yield from self._probes(function, inner, tested)
            return
        selects = tested or named("selects", site.name)
        yield from ((arg, frame, selects) for arg in site.arguments)
        yield from [(site.receiver, frame, tested or site.name == "filter")] if site.receiver else ()
        yield from self._fetched(site, frame, tested)

    def _probes(self, function: Scope, frame: Frame, tested: bool) -> Iterator[_Node]:
        """`try { await access(path); return true } catch { return false }`: the read decides by not throwing."""
        for site in function.sites:
            if function.module.facts.blocks[site.call.block].kind == "try" and self._stores.access(site):
                yield Result(site.index), frame, tested

    def _fetched(self, site: Site, frame: Frame, tested: bool) -> Iterator[_Node]:
        """`cursor.execute(query)`, then `cursor.fetchall()`."""
        if site.name.startswith("fetch") and site.receiver:
            earlier = [each for each in site.scope.sites if each.name == "execute" and each.index < site.index]
            yield from ((Result(each.index), frame, tested) for each in earlier[-1:])


def _may_precede(change: Change, use: Name, scope: Scope) -> bool:
    if change.scope is not scope or change.at <= use.at:
        return True
    loops = (block for block in scope.blocks_around(change.block) if block.kind in LOOPS)
    return any(loop.start <= use.at for loop in loops)
