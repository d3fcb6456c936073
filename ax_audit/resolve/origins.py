"""Where a value was copied from, along one chain of calls.

Here a parameter stands for the argument of the call that led in, or one `write_json(path)` helper would merge every
store.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import pairwise

from msgspec import Struct

from ax_audit.catalog.lookup import named
from ax_audit.database import Database, memo
from ax_audit.flow.code import Change, Scope, Site
from ax_audit.flow.expressions import is_this
from ax_audit.resolve.arguments import default_of
from ax_audit.resolve.calls import Calls
from ax_audit.resolve.exports import exporters
from ax_audit.resolve.kinds import Instance, Namespace, Parameter, Values, widened
from ax_audit.syntax.facts import (
    Attr,
    Choice,
    Const,
    Defined,
    Each,
    Expr,
    Imported,
    Index,
    Items,
    Name,
    Record,
    Result,
    Spread,
)

# A value with more origins than this is its own: unknown, and equal only to itself.
MOST_ORIGINS = 200
_COPIES = frozenset([Name, Attr, Choice, Index, Imported, Result])


class Frame(Struct, frozen=True, gc=False, cache_hash=True):
    """A scope, as entered by `site` from the frame `above`.

    With no site, any caller may have entered it; unless it `is_sealed`, which leaves its parameters as they are.
    """

    scope: Scope
    site: Site | None = None
    above: Frame | None = None
    is_sealed: bool = False

    def enter(self, site: Site, function: Scope) -> Frame:
        return Frame(function, site, self)

    def chain(self) -> Iterator[Frame]:
        frame: Frame | None = self
        while frame:
            yield frame
            frame = frame.above

    def at(self, scope: Scope) -> Frame:
        """The frame of an enclosing or calling scope."""
        frame: Frame | None = self
        while frame and frame.scope is not scope:
            frame = frame.above
        return frame or Frame(scope)

    def can_enter(self, function: Scope) -> bool:
        return all(frame.scope is not function for frame in self.chain())


def frame_along(sites: Sequence[Site], is_sealed: bool = False) -> Frame:
    """The frame of the last of some calls, each of which leads to the next."""
    frame = Frame(sites[0].scope, is_sealed=is_sealed)
    for site, following in pairwise(sites):
        frame = frame.enter(site, following.scope)
    return frame


Origin = tuple[Expr, Frame]


class Origins:
    def __init__(self, calls: Calls, database: Database) -> None:
        self._calls = calls
        self._values = calls.values
        self.of = database.query(self._find)
        self.roots = database.query(self._find_roots)
        self._classes_given = memo(lambda parameter: self._classes_in(calls.values.callable(parameter)))
        self._members = memo(Attr)
        self._items = memo(Each)

    def _find_roots(self, expr: Expr, frame: Frame) -> list[Origin]:
        """The ends of every chain of copies."""
        seen = {(expr, frame)}
        waiting, ends = list(seen), []
        for each in waiting:
            if not (earlier := self.of(*each) if type(each[0]) in _COPIES else ()):
                ends.append(each)
            for origin in earlier:
                if origin not in seen:
                    seen.add(origin)
                    waiting.append(origin)
            if len(waiting) > MOST_ORIGINS:
                return [(expr, frame)]
        return ends

    def _find(self, expr: Expr, frame: Frame) -> Iterator[Origin]:
        """The expressions that `expr` may be a copy of, one hop back."""
        match expr:
            case Name():
                yield from self._variable(expr, frame)
            case Attr():
                yield from self._member(expr, frame)
            case Choice():
                yield from ((option, frame) for option in (expr.options[-1:] if expr.is_and else expr.options))
            case Index(key=Const(value=int(at))):
                pairs = ((root.items, home) for root, home in self.roots(expr.of, frame) if isinstance(root, Items))
                yield from ((items[at], home) for items, home in pairs if 0 <= at < len(items))
            case Imported() if (path := self._calls.project.resolve(frame.scope.module.path, expr.module)) is not None:
                yield from self._exported(path, expr.name)
            case Result():
                site = frame.scope.module.sites[expr.call]
                # field(default_factory=lambda: value)
                if isinstance(factory := site.call.keywords.get("default_factory"), Defined):
                    made = frame.scope.module.scopes[factory.scope]
                    yield from ((each.value, Frame(made)) for each in made.facts.exits if each.value)
                callees = self._calls.callees(site)
                if site.receiver and named("takes-off", site.name) and not site.arguments and not callees.functions:
                    yield self._items(site.receiver), frame
                for function in () if callees.classes or callees.is_guessed else callees.functions:
                    if frame.can_enter(function):
                        inner = frame.enter(site, function)
                        yield from ((e.value, inner) for e in function.facts.exits if e.value and e.how != "raise")

    def _variable(self, name: Name, frame: Frame) -> Iterator[Origin]:
        if not (declaring := frame.scope.declaring(name.id)):
            yield from self._exported(frame.scope.module.path, name.id) if frame.scope.module.facts.stars else ()
            return
        home = frame.at(declaring)
        binds, may_be_given = declaring.reaching(name, frame.scope)
        yield from ((bind.value, home) for bind in binds if bind.value)
        if may_be_given:
            yield from self.arguments(home, name.id)
        for change in declaring.altered.get(name.id, ()):
            if change.how == "whole" and change.scope is not declaring:
                yield change.values[-1], frame.at(change.scope)

    def arguments(self, frame: Frame, name: str) -> Iterator[Origin]:
        function = frame.scope
        if frame.is_sealed:
            return
        self._calls.link(function.module)
        givers = self._values.givers.get(function, {})
        is_entered = frame.site in givers or (frame.site and function in self._calls.callees(frame.site).functions)
        entries = [(frame.site, frame.above)] if is_entered else [(site, Frame(site.scope)) for site in givers]
        for site, above in entries:
            assert site and above
            given = self._values.local.arguments(site, function, name, givers.get(site, False))
            yield from ((each, above) for each in given)
            if not given and (default := default_of(function, name)):
                yield default, Frame(function.parent or function)

    def values(self, expr: Expr | None, frame: Frame) -> Values:
        """What an expression may hold on this chain of calls."""
        return self.settled(self._values.local.of(expr, frame.scope), frame)

    def settled(self, values: Values, frame: Frame) -> Values:
        found = []
        for value in values:
            if type(value) is not Parameter:
                found.append(value)
            elif (home := frame.at(value.function)).above and home.site in self._values.givers.get(home.scope, ()):
                assert home.site
                found += self.settled(self._values.filled_in(value, home.site), home.above)
            else:
                found += self._values.given(value)
        return widened(found)

    def _exported(self, path: str, name: str) -> Iterator[Origin]:
        for top in (module.top for module in exporters(self._calls.project, path, name)):
            yield from ((bind.value, Frame(top)) for bind in top.names[name] if bind.value)

    def _member(self, expr: Attr, frame: Frame) -> Iterator[Origin]:
        given = [] if is_this(expr.of) else list(self._given_as(expr.name, expr.of, frame))
        yield from given
        if given:
            return
        for holder in self._values.local.of(expr.of, frame.scope):
            if isinstance(holder, Namespace):
                yield from self._exported(holder.path, expr.name)
        for cls in self.classes_of(expr.of, frame.scope):
            for change in self.field_changes(cls, expr.name):
                if change.how == "whole":
                    yield change.values[-1], frame.at(change.scope)
            yield from ((bind.value, Frame(cls)) for bind in cls.names.get(expr.name, ()) if bind.value)
            for method in cls.children:
                if method.name == expr.name and method.facts.is_getter:
                    yield from ((each.value, Frame(method)) for each in method.facts.exits if each.value)
            if is_constructed_with(cls, expr.name):
                yield from self.arguments(Frame(cls), expr.name)

    def _given_as(self, name: str, holder: Expr, frame: Frame) -> Iterator[Origin]:
        """The field of a literal, or the keyword of a constructor, that the holder was made from."""
        for root, at in self.roots(holder, frame):
            if isinstance(root, Record):
                if name in root.fields:
                    yield root.fields[name], at
                else:
                    spreads = (each.of for each in root.rest if isinstance(each, Spread))
                    yield from ((self._members(each, name), at) for each in spreads)
            elif isinstance(root, Each):
                # work.push({ path }), and later: for (const item of work) write(item.path)
                for change in self.changes_to(root.of, at.scope):
                    added = change.values[-1] if change.how == "add" and change.values else None
                    if isinstance(added, Record) and name in added.fields:
                        yield added.fields[name], at.at(change.scope)
            elif isinstance(root, Result) and name in (keywords := at.scope.module.facts.calls[root.call].keywords):
                yield keywords[name], at
            elif (
                isinstance(root, Name)
                and at.at(at.scope.declaring(root.id) or at.scope).is_sealed
                and root is not holder
            ):
                yield self._members(root, name), at
        if isinstance(holder, Name):
            for change in self.changes_to(holder, frame.scope):
                if change.members == (name,) and change.how == "set":
                    yield change.values[-1], frame.at(change.scope)

    def changes_to(self, place: Expr, scope: Scope) -> list[Change]:
        """What alters a variable, or a field of a project class."""
        if isinstance(place, Name) and (declaring := scope.declaring(place.id)):
            return declaring.changes_to(place.id)
        if isinstance(place, Attr):
            return [each for cls in self.classes_of(place.of, scope) for each in self.field_changes(cls, place.name)]
        return []

    def classes_of(self, holder: Expr, scope: Scope) -> list[Scope]:
        """The project classes that may give an object its fields."""
        values = self._values.local.of(holder, scope)
        if not any(isinstance(each, (Instance, Scope)) for each in values):
            given = (each for each in values if isinstance(each, Parameter) and len(each.path) < 2)
            return list(dict.fromkeys(cls for each in given for cls in self._classes_given(each)))
        return self._classes_in(values)

    def _classes_in(self, values: Values) -> list[Scope]:
        found = [
            each.of if isinstance(each, Instance) else each for each in values if isinstance(each, (Instance, Scope))
        ]
        return list(dict.fromkeys(cls for each in found if each.is_class for cls in self._calls.classes.lineage(each)))

    @staticmethod
    def field_changes(cls: Scope, name: str) -> Sequence[Change]:
        """What a class's own methods do to a field."""
        return cls.altered.get(f".{name}", ())

    def constants(self, expr: Expr, frame: Frame) -> list[object] | None:
        """Every value of an expression, if all of them are literals."""
        roots = [root for root, _ in self.roots(expr, frame)]
        values: list[object] = [root.value for root in roots if isinstance(root, Const)]
        return values if roots and len(values) == len(roots) else None


def is_constructed_with(cls: Scope, name: str) -> bool:
    """Whether a field is a parameter of its class, as in a dataclass."""
    is_typed = name in cls.names and cls.names[name][0].type is not None
    return is_typed and "__init__" not in cls.names and cls.module.language == "python"
