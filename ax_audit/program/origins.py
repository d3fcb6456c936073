"""Where a value was copied from, along one chain of calls.

`Evaluator` merges all of a function's callers. Here a parameter stands for the argument of the call that led in, or one
`write_json(path)` helper would merge every store.
"""

from __future__ import annotations

from collections.abc import Iterator

from msgspec import Struct

from ax_audit.program.arguments import ITERATING, argument_for, handed_to
from ax_audit.program.calls import Calls
from ax_audit.program.code import Scope, Site
from ax_audit.program.expressions import is_this
from ax_audit.program.indexes import Change
from ax_audit.program.kinds import Instance, Namespace
from ax_audit.syntax.facts import Attr, Choice, Const, Defined, Each, Expr, Imported, Name, Record, Result, Spread

_MOST_CALLERS, _MOST_ROOTS, _DEEPEST_CALL, _DEEPEST_FIELD = 8, 40, 8, 4


class Frame(Struct, frozen=True, gc=False):
    """A scope, as entered by `site` from the frame `above`. With no site, any caller may have entered it,
    and with a site but nothing above, none is followed."""

    scope: Scope
    site: Site | None = None
    above: Frame | None = None
    depth: int = 0

    def enter(self, site: Site, function: Scope) -> Frame:
        return Frame(function, site, self, self.depth + 1)

    def chain(self) -> Iterator[Frame]:
        frame: Frame | None = self
        while frame:
            yield frame
            frame = frame.above

    def at(self, scope: Scope) -> Frame:
        """The frame of an enclosing or calling scope."""
        return next((frame for frame in self.chain() if frame.scope is scope), None) or Frame(scope)

    def can_enter(self, function: Scope) -> bool:
        return self.depth < _DEEPEST_CALL and all(frame.scope is not function for frame in self.chain())


Origin = tuple[Expr, Frame]


class Origins:
    def __init__(self, calls: Calls) -> None:
        self._calls = calls
        self._found: dict[tuple[Expr, Frame, int], list[Origin]] = {}
        self._elements: dict[Expr, Each] = {}

    def of(self, expr: Expr, frame: Frame, depth: int = 0) -> list[Origin]:
        """The expressions that `expr` may be a copy of, one hop back."""
        if (found := self._found.get((expr, frame, depth))) is None:
            found = self._found[expr, frame, depth] = list(self._find(expr, frame, depth))
        return found

    def roots(self, expr: Expr, frame: Frame, depth: int = 0) -> list[Origin]:
        """The ends of every chain of copies."""
        seen = [(expr, frame)]
        ends = []
        for each in seen:
            earlier = self.of(*each, depth) if len(seen) < _MOST_ROOTS else []
            ends += [] if earlier else [each]
            seen += [origin for origin in earlier if origin not in seen]
        return ends

    def _find(self, expr: Expr, frame: Frame, depth: int) -> Iterator[Origin]:
        match expr:
            case Name():
                yield from self._variable(expr, frame)
            case Attr() if depth < _DEEPEST_FIELD:
                yield from self._member(expr, frame, depth + 1)
            case Choice():
                yield from ((option, frame) for option in expr.options)
            case Imported() if (path := self._calls.project.resolve(frame.scope.module.path, expr.module)) is not None:
                yield from self._exported(path, expr.name, set())
            case Result():
                site = frame.scope.module.sites[expr.call]
                # field(default_factory=lambda: value)
                if isinstance(factory := site.call.keywords.get("default_factory"), Defined):
                    made = frame.scope.module.scopes[factory.scope]
                    yield from ((each.value, Frame(made)) for each in made.facts.exits if each.value)
                callees = self._calls.callees(site)
                for function in () if callees.classes else callees.functions[:3]:
                    if frame.can_enter(function):
                        inner = frame.enter(site, function)
                        yield from ((e.value, inner) for e in function.facts.exits if e.value and e.how != "raise")

    def _variable(self, name: Name, frame: Frame) -> Iterator[Origin]:
        if not (declaring := frame.scope.declaring(name.id)):
            for star in frame.scope.module.facts.stars:
                if path := self._calls.project.resolve(frame.scope.module.path, star):
                    yield from self._exported(path, name.id, set())
            return
        home = frame.at(declaring)
        binds, is_settled = declaring.visible(name, frame.scope)
        yield from ((bind.value, home) for bind in binds if bind.value)
        if not is_settled and name.id in declaring.params:
            yield from self._arguments(home, declaring.params[name.id])
        for change in declaring.module.changes_to(name.id, declaring):
            if change.how == "whole" and change.scope is not declaring:
                yield change.values[-1], frame.at(change.scope)

    def _arguments(self, frame: Frame, position: int) -> Iterator[Origin]:
        function = frame.scope
        default = function.facts.params[position].default
        if frame.site:
            entries = [(frame.site, frame.above)] if frame.above else []
        else:
            entries = [(site, Frame(site.scope)) for site in self._calls.callers(function)[:_MOST_CALLERS]]
        for site, above in entries:
            if handed_to(function, site) and (given := argument_for(site, function, position)):
                yield given, above
            elif function not in self._calls.callees(site).functions:
                # items.map((item) => ...), or pool(items, (item) => ...)
                lists = [site.receiver] if site.name in ITERATING else site.call.args
                for given in lists if position == 0 else ():
                    if given and not self._calls.is_function(given, site.scope):
                        yield self._elements.setdefault(given, Each(given)), above
            elif given := argument_for(site, function, position):
                yield given, above
            elif default:
                yield default, Frame(function.parent or function)
            else:
                yield from ((arg.of, above) for arg in site.call.args if isinstance(arg, Spread))

    def _exported(self, path: str, name: str, seen: set[str]) -> Iterator[Origin]:
        project = self._calls.project
        if name and path in project.files and path not in seen:
            module = project.files[path].module
            yield from ((bind.value, Frame(module.top)) for bind in module.top.names.get(name, ()) if bind.value)
            for star in module.facts.stars if name not in module.top.names else ():
                yield from self._exported(project.resolve(path, star) or "", name, seen | {path})

    def _member(self, expr: Attr, frame: Frame, depth: int) -> Iterator[Origin]:
        given = [] if is_this(expr.of) else list(self._given_as(expr.name, expr.of, frame, depth))
        yield from given
        if given:
            return
        for change in self.field_changes(expr, frame.scope):
            if change.how == "whole":
                yield change.values[-1], frame.at(change.scope)
        for holder in self._calls.values.of(expr.of, frame.scope):
            if isinstance(holder, Namespace):
                yield from self._exported(holder.path, expr.name, set())
        for cls in self._classes_of(expr, frame.scope):
            yield from ((bind.value, Frame(cls)) for bind in cls.names.get(expr.name, ()) if bind.value)
            for method in cls.children:
                if method.name == expr.name and method.facts.is_getter:
                    yield from ((each.value, Frame(method)) for each in method.facts.exits if each.value)
            if expr.name in cls.names and "__init__" not in cls.names:
                for site in self._calls.direct_callers(cls)[:_MOST_CALLERS]:
                    if expr.name in site.call.keywords:
                        yield site.call.keywords[expr.name], Frame(site.scope)

    def _given_as(self, name: str, holder: Expr, frame: Frame, depth: int) -> Iterator[Origin]:
        """The field of a literal, or the keyword of a constructor, that the holder was made from."""
        for root, at in self.roots(holder, frame, depth):
            if isinstance(root, Record):
                yield from [(root.fields[name], at)] if name in root.fields else ()
                for spread in root.rest if depth < _DEEPEST_FIELD else ():
                    yield from self._given_as(name, spread.of, at, depth + 1) if isinstance(spread, Spread) else ()
            elif isinstance(root, Each) and depth < _DEEPEST_FIELD:
                # work.push({ path }), and later: for (const item of work) write(item.path)
                for change in self._changes_to(root.of, at.scope):
                    added = change.values[-1] if change.how == "add" and change.values else None
                    if isinstance(added, Record) and name in added.fields:
                        yield added.fields[name], at.at(change.scope)
            elif isinstance(root, Result) and name in (keywords := at.scope.module.facts.calls[root.call].keywords):
                yield keywords[name], at
        if isinstance(holder, Name) and (declaring := frame.scope.declaring(holder.id)):
            for change in declaring.module.changes_to(holder.id, declaring):
                if change.member == name and change.depth == 1 and change.how == "set":
                    yield change.values[-1], frame.at(change.scope)

    def _changes_to(self, place: Expr, scope: Scope) -> list[Change]:
        if isinstance(place, Name) and (declaring := scope.declaring(place.id)):
            return declaring.module.changes_to(place.id, declaring)
        return self.field_changes(place, scope) if isinstance(place, Attr) else []

    def _classes_of(self, expr: Attr, scope: Scope) -> list[Scope]:
        holders = self._calls.values.of(expr.of, scope)
        classes = [
            each.of if isinstance(each, Instance) else each for each in holders if isinstance(each, Instance | Scope)
        ]
        return list(
            dict.fromkeys(cls for each in classes if each.is_class for cls in self._calls.classes.lineage(each))
        )

    def field_changes(self, expr: Attr, scope: Scope) -> list[Change]:
        """What the methods of a project class do to this field."""
        return [
            change
            for cls in self._classes_of(expr, scope)
            for change in cls.changes.get(f".{expr.name}", ())
            if change.scope.owner is cls
        ]

    def constants(self, expr: Expr, frame: Frame) -> list[object] | None:
        """Every value of an expression, if all of them are literals."""
        roots = [root for root, _ in self.roots(expr, frame)]
        values: list[object] = [root.value for root in roots if isinstance(root, Const)]
        return values if roots and len(values) == len(roots) else None
