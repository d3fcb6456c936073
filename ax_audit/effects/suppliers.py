"""Follows the slots that a value depends on to what supplies them: the callers, and the assignments to a field."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import partial, reduce
from operator import or_
from typing import Any, NamedTuple

from ax_audit.database import Reachable, memo
from ax_audit.effects.dependence import THIS, Dependence
from ax_audit.effects.sources import Bundle, Field, Path, Source, Sources, is_end, selecting
from ax_audit.effects.touches import Touch, Touches
from ax_audit.flow.code import Change, Scope, Site
from ax_audit.flow.expressions import is_this
from ax_audit.resolve.calls import Calls, Chain
from ax_audit.resolve.kinds import Parameter
from ax_audit.resolve.links import Links
from ax_audit.resolve.origins import Origins, is_constructed_with
from ax_audit.syntax.facts import Attr, Expr, Index


def _is_slot(source: Source) -> bool:
    return isinstance(source.what, Parameter | Field | Bundle)


def _is_global(source: Source) -> bool:
    return isinstance(source.what, Field) and not source.what.home.is_class


class _Whole(NamedTuple):
    """A field with all that is put into it, and not only the reads and steps."""

    slot: Source


class _Graph:
    """What each slot leads to. One graph serves every run: a field that is passed is noted, and opened on request."""

    def __init__(self, onward: Callable[[Source, bool], tuple[list[Source], list[Source]]]) -> None:
        self._onward = onward
        self._reach: Reachable[Source | _Whole, Any] = Reachable(self._expand)
        self.items = self._reach.items
        self._fields: defaultdict[Scope, int] = defaultdict(int)
        self._selectors = self._ends = 0
        self._chosen = memo(self._find_chosen)

    def reached(self, slots: Sources, selectors: Sources, homes: frozenset[Scope]) -> tuple[int, int]:
        """The ends that give the slots their values, and those that choose among them."""
        values = self._opened(self._reach.bits(slots), homes)
        choices = self._opened(self._reach.bits(selectors) | self._chosen(values & self._selectors), homes)
        return values & self._ends, choices & self._ends

    def _find_chosen(self, selectors: int) -> int:
        return self._reach.bits(Source(each.what, each.path) for each in self.items(selectors))

    def _opened(self, bits: int, homes: frozenset[Scope]) -> int:
        opened = 0
        while closed := bits & reduce(or_, (self._fields.get(home, 0) for home in homes), 0) & ~opened:
            opened |= closed
            bits |= self._reach.bits(self.items(closed))
        return bits

    def _expand(self, node: Source | _Whole) -> tuple[list[Source | _Whole], list[Source]]:
        slot = node.slot if isinstance(node, _Whole) else node
        field = slot.what if isinstance(slot.what, Field) and node is slot else None
        ends, slots = self._onward(slot, field is not None)
        for end in ends:
            if _is_slot(end):
                self._selectors |= self._reach.bit(end)
            else:
                self._ends |= self._reach.bit(end)
        if field is None:
            return [*ends], slots
        self._fields[field.home] |= self._reach.bit(_Whole(slot))
        return [*ends, _Whole(slot)], slots


class Suppliers:
    def __init__(self, calls: Calls, links: Links, origins: Origins, touches: Touches, dependence: Dependence) -> None:
        self._calls = calls
        self._links = links
        self._origins = origins
        self._touches = touches
        self._dependence = dependence
        self._graph = memo(lambda kind: _Graph(partial(self._onward, kind)))
        self._far = memo(self._find_far)
        self.supplied = memo(lambda slot, path: list(dict.fromkeys(self._find(slot, path))))
        self.changes = memo(self._find_changes)

    def homes(self, scopes: Sequence[Scope]) -> frozenset[Scope]:
        """The classes and modules that these functions belong to."""
        classes = {cls for scope in scopes if scope.owner for cls in self._calls.classes.lineage(scope.owner)}
        return frozenset({*classes, *(scope.module.top for scope in scopes)})

    def settled(self, sources: Sources, homes: frozenset[Scope] | None = None, kind: type = Touch) -> list[Source]:
        """The reads behind some sources, or with `Site` as the `kind` the steps. The nearest come first.

        State lives in the objects that use it, so only the fields of `homes` are followed all the way. Any other field
        is one slot for all objects of its class, and counts only for the reads and steps that are put straight into it.
        """
        sources = self._dependence.spelt_out(sources, only_ends=homes is not None)
        near, slots = self._split(sources, kind)
        if not slots and not any(map(_is_slot, near)):
            return list(dict.fromkeys(near))
        if homes is None:
            homes = frozenset(each.what.home for each in slots if isinstance(each.what, Field))
        graph = self._graph(kind)
        selectors = (Source(each.what, each.path) for each in near if _is_slot(each))
        far = self._far(kind, *graph.reached(slots, selectors, homes))
        return [*dict.fromkeys(each for each in near if not _is_slot(each)), *far]

    def _find_far(self, kind: type, values: int, selectors: int) -> list[Source]:
        items = self._graph(kind).items
        return sorted(dict.fromkeys([*items(values), *selecting(items(selectors))]), key=_order)

    def along(self, sources: Sources, sites: Chain) -> list[Source]:
        """The sources of something at the last of these calls, in terms of the function that holds the first."""
        found = list(sources)
        for inner, outer in zip(sites[:0:-1], sites[-2::-1], strict=True):
            if outer in self._calls.values.givers.get(inner.scope, ()):
                found = list(dict.fromkeys(self._dependence.filled_in(found, inner.scope, outer)))
        return found

    def _split(self, sources: Sources, kind: type) -> tuple[list[Source], list[Source]]:
        ends, slots = [], []
        for source in sources:
            if _is_slot(source) and not source.selects:
                slots.append(source)
            elif not _is_slot(source) and type(source.what) is not kind:
                continue
            elif type(source.what) is Touch:
                ends.append(Source(self._touches.settled(source.what), source.path, source.selects))
            else:
                ends.append(source)
        return ends, slots

    def _onward(self, kind: type, slot: Source, is_far: bool) -> tuple[list[Source], list[Source]]:
        """A slot that selects is an end here, so that what selects for it in turn is not followed."""
        found = self.supplied(slot.what, slot.path)
        if kind is not Touch:
            found = [each for each in found if not each.selects]
        if is_far:
            # A module's variable may be another module's, under a new name.
            found = [each for each in found if is_end(each) or (_is_global(slot) and _is_global(each))]
        # The reads that select are ends at any distance.
        tested = self._dependence.spelt_out(each for each in found if each.selects and is_end(each))
        ends, slots = self._split([*(each for each in found if not (each.selects and is_end(each))), *tested], kind)
        return ends, slots

    def _find(self, slot: object, path: Path) -> Iterator[Source]:
        if isinstance(slot, Bundle):
            yield from self._dependence.bundled(slot, path)
        elif isinstance(slot, Parameter):
            yield from self._given(slot, path)
        elif isinstance(slot, Field) and slot.home.is_class:
            yield from self._field(slot, path)
        elif isinstance(slot, Field):
            top, name = slot
            yield from (each for bind in top.names.get(name, ()) for each in self._dependence.bound(bind, top, path))
            # A library's module is no value of the project's, though some of its members may be: `st.session_state.x`.
            for change in top.changes_to(name) if path or not top.defines(name) else ():
                if change.members or change.scope is not top:
                    yield from self._dependence.changed(change, change.members, path)

    def _given(self, parameter: Parameter, path: Path) -> Iterator[Source]:
        function = parameter.function
        self._calls.link(function.module)
        givers = self._calls.values.givers.get(function, ())
        for site in givers:
            yield from self._dependence.given(parameter, site, path)
        if not givers and function.params.get(parameter.name) == 0:
            for node in self._links.siblings(function):
                yield from self._dependence.returned(node, path)

    def _field(self, field: Field, path: Path) -> Iterator[Source]:
        dependence, name = self._dependence, field.name
        for change, members in self.changes(field):
            yield from dependence.changed(change, members, path)
        for cls in self._calls.classes.family(field.home) if name else ():
            yield from (each for bind in cls.names.get(name, ()) for each in dependence.bound(bind, cls, path))
            for method in cls.children:
                if method.name == name and method.facts.is_getter:
                    found = dependence.returned(method, path)
                    yield from (each for each in found if each.what != Parameter(method, THIS))
            if is_constructed_with(cls, name):
                yield Source(Parameter(cls, name), path)

    def _find_changes(self, field: Field) -> list[tuple[Change, Path]]:
        """What alters a field, in its class or from outside, each with the members that lead from it to the change."""
        family, name = self._calls.classes.family(field.home), field.name
        if not name:
            names = {place[1:] for cls in family for place in cls.changes if place.startswith(".")}
            names.update(each for cls in family for each, binds in cls.names.items() if binds[0].type)
            return [(change, ()) for each in sorted(names) for change, _ in self.changes(Field(field.home, each))]
        found = [(each, each.members) for cls in family for each in self._origins.field_changes(cls, name)]
        for change in self._calls.project.index(field.home.module).changes_through(name):
            if (holder := _holder_of(change.target, name)) and self._is_of(holder, change.scope, family):
                found.append((change, change.members[change.members.index(name) + 1 :]))
        return found

    def _is_of(self, holder: Expr, scope: Scope, family: list[Scope]) -> bool:
        return not is_this(holder) and any(cls in family for cls in self._origins.classes_of(holder, scope))


def _holder_of(target: Expr, name: str) -> Expr | None:
    while isinstance(target, Attr | Index):
        if isinstance(target, Attr) and target.name == name:
            return target.of
        target = target.of
    return None


def _order(source: Source) -> tuple[object, ...]:
    sites = source.what.sites if isinstance(source.what, Touch) else (source.what,)
    return *(site.order for site in sites[-1:] if isinstance(site, Site)), source.path, source.selects
