"""Follows the slots that a value depends on to what supplies them: the callers, and the assignments to a field."""

from collections.abc import Iterator, Sequence
from itertools import filterfalse
from typing import NamedTuple

from msgspec import json

from ax_audit.database import memo
from ax_audit.effects.dependence import THIS, Dependence
from ax_audit.effects.sources import Bundle, Field, Path, Returned, Source, Sources, choosing, is_end
from ax_audit.effects.touches import Touch, Touches
from ax_audit.flow.code import Change, Module, Scope, Site
from ax_audit.flow.expressions import is_this
from ax_audit.resolve.calls import Calls, Chain
from ax_audit.resolve.imports.outline import words_in
from ax_audit.resolve.kinds import WIDEST, Parameter
from ax_audit.resolve.links import Links
from ax_audit.resolve.origins import Origins, is_constructed_with
from ax_audit.syntax.facts import Attr, Expr, Index

# How many parameters and fields one search follows, nearest first: for a run, and for a test inside its step.
MOST_SLOTS, MOST_NEAR = 1000, 80
_SLOTS = frozenset([Parameter, Field, Bundle, Returned])


def _is_slot(source: Source) -> bool:
    return type(source.what) in _SLOTS


def _is_global(source: Source) -> bool:
    return isinstance(source.what, Field) and not source.what.home.is_class


class Settled(NamedTuple):
    """`stop` is where the search gave up, if it did."""

    sources: list[Source]
    stop: Scope | None = None


class Suppliers:
    def __init__(self, calls: Calls, links: Links, origins: Origins, touches: Touches, dependence: Dependence) -> None:
        self._calls = calls
        self._links = links
        self._origins = origins
        self._touches = touches
        self._dependence = dependence
        # One object for each slot, since a search compares them again and again.
        self._slots: dict[Source, Source] = {}
        self._onward = memo(self._find_onward)
        self._lifted = memo(
            lambda sources, function, site: list(dict.fromkeys(dependence.filled_in(sources, function, site)))
        )
        self._search = memo(self._find_settled)
        self._words_of = memo(_words_of)
        self._is_in_sight = memo(self._find_is_in_sight)
        self._leads_home = memo(self._find_leads_home)
        self._near_givers = memo(self._find_near_givers)
        self._from_near = memo(self._find_from_near)
        self.supplied = memo(lambda slot, path: list(dict.fromkeys(self._find(slot, path))))
        self.changes = memo(self._find_changes)

    def homes(self, scopes: Sequence[Scope]) -> frozenset[Scope]:
        """The classes and modules that these functions belong to."""
        classes = {cls for scope in scopes if scope.owner for cls in self._calls.classes.lineage(scope.owner)}
        return frozenset({*classes, *(scope.module.top for scope in scopes)})

    def settled(self, sources: Sources, homes: frozenset[Scope] | None = None, kind: type = Touch) -> list[Source]:
        return self.search(sources, homes, kind, MOST_SLOTS if kind is Touch else MOST_NEAR).sources

    def search(self, sources: Sources, homes: frozenset[Scope] | None, kind: type, most: int) -> Settled:
        """The reads behind some sources, or with `Site` as the `kind` the steps. The nearest come first.

        State lives in the objects that use it, so only the fields of `homes` are followed all the way. Any other field
        is one slot for all objects of its class. It counts only if their files name that class, and only for the reads
        and steps that are put straight into it.
        """
        if homes is None:
            sources = self._dependence.spelt_out(sources)
            homes = frozenset(each.what.home for each in sources if isinstance(each.what, Field))
        return self._search(tuple(sources), homes, kind, most)

    def _find_settled(self, sources: tuple[Source, ...], homes: frozenset[Scope], kind: type, most: int) -> Settled:
        ends, waiting = self._split(sources, kind)
        seen, left, stop = set(waiting), most, None
        for slot in waiting:
            what, is_far = slot.what, False
            if type(what) is Field and (is_far := what.home not in homes) and not self._is_in_sight(what, homes):
                continue
            if type(what) is Returned and not self._leads_home(what.function, homes):
                continue
            if type(what) is not Bundle and (left := left - 1) < 0:
                stop = what.home if isinstance(what, Field) else getattr(what, "function", None)
                break
            if type(what) is Parameter and len(self._calls.values.givers.get(what.function, ())) > WIDEST:
                found, slots = self._from_near(kind, slot, self._near_givers(what.function, homes))
            else:
                found, slots = self._onward(kind, slot, is_far)
            ends += found
            waiting += filterfalse(seen.__contains__, slots)
            seen.update(slots)
        return Settled(list(dict.fromkeys(ends)), stop)

    def _find_is_in_sight(self, field: Field, homes: frozenset[Scope]) -> bool:
        word = (field.home.name if field.home.is_class else field.name).encode()
        return field.home.module.top in homes or any(word in self._words_of(each.module) for each in homes)

    def _find_leads_home(self, function: Scope, homes: frozenset[Scope]) -> bool:
        top, files = function.module.top, self._calls.project.files
        return top in homes or any(each.module.top in homes for each in files[top.module.path].imports)

    def _find_near_givers(self, function: Scope, homes: frozenset[Scope]) -> tuple[Site, ...]:
        return tuple(site for site in self._calls.values.givers[function] if site.scope.module.top in homes)

    def _find_from_near(self, kind: type, slot: Source, sites: Chain) -> tuple[list[Source], list[Source]]:
        assert type(slot.what) is Parameter
        found = [each for site in sites for each in self._dependence.given(slot.what, site, slot.path)]
        return self._split(choosing(found) if slot.selects else found, kind)

    def along(self, sources: Sources, sites: Chain) -> list[Source]:
        """The sources of something at the last of these calls, in terms of the function that holds the first."""
        found = list(sources)
        for inner, outer in zip(sites[:0:-1], sites[-2::-1], strict=True):
            if outer in self._calls.values.givers.get(inner.scope, ()):
                found = self._lifted(tuple(found), inner.scope, outer)
        return found

    def _split(self, sources: Sources, kind: type) -> tuple[list[Source], list[Source]]:
        ends, slots = [], []
        for source in dict.fromkeys(sources):
            if source.selects and kind is not Touch:
                continue
            if _is_slot(source):
                slots.append(self._slots.setdefault(source, source))
            elif type(source.what) is Touch and kind is Touch:
                ends.append(Source(self._touches.settled(source.what), source.path, source.selects))
            elif type(source.what) is kind:
                ends.append(source)
        return ends, slots

    def _find_onward(self, kind: type, slot: Source, is_far: bool) -> tuple[list[Source], list[Source]]:
        found = self.supplied(slot.what, slot.path)
        if is_far:
            # A module's variable may be another module's, under a new name.
            found = [
                each
                for each in found
                if is_end(each) or type(each.what) is Returned or (_is_global(slot) and _is_global(each))
            ]
        return self._split(choosing(found) if slot.selects else found, kind)

    def _find(self, slot: object, path: Path) -> Iterator[Source]:
        if isinstance(slot, Bundle):
            yield from slot.contents
        elif isinstance(slot, Returned):
            found = self._dependence.returned(slot.function, path)
            yield from (
                each for each in found if type(each.what) is not Parameter or each.what.function is not slot.function
            )
        elif isinstance(slot, Parameter):
            yield from self._given(slot, path)
        elif isinstance(slot, Field) and slot.home.is_class:
            yield from self._field(slot, path)
        elif isinstance(slot, Field):
            top, name = slot.home, slot.name
            yield from (each for bind in top.names.get(name, ()) for each in self._dependence.bound(bind, top, path))
            # A library's module is no value of the project's, though some of its members may be: `st.session_state.x`.
            for change in top.altered.get(name, ()) if path or not top.defines(name) else ():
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
            yield from dependence.put_by_callees(cls, f".{name}", path)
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
            names = {place[1:] for cls in family for place in cls.altered if place.startswith(".")}
            names.update(each for cls in family for each, binds in cls.names.items() if binds[0].type)
            return [(change, ()) for each in sorted(names) for change, _ in self.changes(Field(field.home, each))]
        found = [(each, each.members) for cls in family for each in self._origins.field_changes(cls, name)]
        for change in self._calls.project.index(field.home.module).changes_through(name):
            if (holder := _holder_of(change.target, name)) and self._is_of(holder, change.scope, family):
                found.append((change, change.members[change.members.index(name) + 1 :]))
        return found

    def _is_of(self, holder: Expr, scope: Scope, family: list[Scope]) -> bool:
        return not is_this(holder) and any(cls in family for cls in self._origins.classes_of(holder, scope))


def _words_of(module: Module) -> frozenset[bytes]:
    """Those of its names and strings, among others. To encode the facts is far faster than to walk them."""
    return words_in(json.encode((module.facts.scopes, module.facts.blocks, module.facts.calls)))


def _holder_of(target: Expr, name: str) -> Expr | None:
    while isinstance(target, (Attr, Index)):
        if isinstance(target, Attr) and target.name == name:
            return target.of
        target = target.of
    return None
