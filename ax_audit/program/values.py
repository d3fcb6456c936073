"""What may this expression hold? Follows names, imports, fields, calls and annotations across files.

Within a function the order of assignments counts; across functions it does not. A collection stands for its elements
wherever those are not known apart, so `list[Agent]` is simply an `Agent`.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from typing import Any

from ax_audit.catalog.lookup import is_mentioned, libraries_of, named
from ax_audit.program.annotations import Annotations
from ax_audit.program.arguments import ITERATING, argument_for
from ax_audit.program.classes import Classes
from ax_audit.program.code import Change, Module, Scope, Site
from ax_audit.program.kinds import OTHER, Data, Foreign, Instance, Namespace, Outside, Part, Value, Values, functions_in
from ax_audit.program.memo import Memo
from ax_audit.program.project import Project
from ax_audit.syntax import facts
from ax_audit.syntax.facts import Attr, Bind, Choice, Const, Expr, Imported, Index, Items, Name, Op, Record, Spread

_HOPS, _MOST_VALUES = 12, 40


class Evaluator:
    """Without a `first` evaluator, every parameter is `Outside`. With one, it holds what its `callers` give it."""

    def __init__(
        self,
        project: Project,
        first: Evaluator | None = None,
        callers: Callable[[Scope], Sequence[Site]] | None = None,
        types: Evaluator | None = None,
    ) -> None:
        self._project = project
        self._first = first
        self._callers = callers
        self._ask = Memo[Value](_HOPS, _MOST_VALUES).ask
        # With a memo of their own, types are the same however deep the question that first needs them.
        shared = first or types
        self.classes: Classes = shared.classes if shared else Classes(project, self.of)
        self._annotations: Annotations = shared._annotations if shared else Annotations(self)
        self._by_type: dict[type, Callable[[Any, Scope], Values]] = {
            Name: self._name,
            Attr: lambda expr, scope: self.members(self.of(expr.of, scope), expr.name),
            facts.Result: lambda expr, scope: self._ask(0, self._result, scope.module.sites[expr.call]),
            facts.Defined: lambda expr, scope: (scope.module.scopes[expr.scope],),
            Choice: lambda expr, scope: self._all(expr.options, scope),
            Op: self._operation,
            Imported: lambda expr, scope: self._ask(1, self._imported, scope.module, expr.module, expr.name),
            facts.This: lambda expr, scope: tuple(self._this(expr, scope)),
            **dict.fromkeys((Index, facts.Each, Spread), lambda expr, scope: self.elements(self.of(expr.of, scope))),
        }

    def of(self, expr: Expr | None, scope: Scope) -> Values:
        if expr is None:
            return ()
        if self._first and Outside not in map(type, found := self._first.of(expr, scope)):
            return found
        evaluate = self._by_type.get(type(expr))
        return evaluate(expr, scope) if evaluate else (Data(expr, scope),)

    def _operation(self, expr: Op, scope: Scope) -> Values:
        # prompt | model, and Path(folder) / name
        if expr.op == "/":
            return tuple(value for value in self.of(expr.operands[0], scope) if isinstance(value, Foreign))
        return self._all(expr.operands, scope) if expr.op == "|" else ()

    def _all(self, exprs: Sequence[Expr], scope: Scope) -> Values:
        return tuple(dict.fromkeys(value for expr in exprs for value in self.of(expr, scope)))

    def elements(self, values: Values) -> Values:
        found: list[Value] = []
        for value in values:
            if isinstance(value, Part) or (isinstance(value, Data) and not isinstance(value.expr, Const | facts.Text)):
                found += self._ask(1, self._elements, value)
            elif not isinstance(value, Data):
                found.append(value)
        return tuple(dict.fromkeys(found))

    def _elements(self, value: Data | Part) -> Values:
        match value.expr:
            case _ if isinstance(value, Part):
                return self.of(value.expr, value.scope)
            case Items(items=items):
                return self._all(items[:_MOST_VALUES], value.scope)
            case Record(fields=fields, rest=rest):
                return self._all([*fields.values(), *rest][:_MOST_VALUES], value.scope)
            case facts.Collected(item=item):
                return self.of(item, value.scope)
        return ()

    def _this(self, expr: facts.This, scope: Scope) -> Iterator[Value]:
        if record := scope.module.record_holding(scope):
            yield Data(*record)
        elif cls := scope.owner:
            if expr.of != "super":
                yield cls if expr.of == "class" else Instance(cls)
            else:
                yield from (Instance(base, exact=True) for base in self.classes.lineage(cls)[1:2])
                yield from (base.result() for base in self.classes.library_bases(cls))

    def _name(self, name: Name, scope: Scope) -> Values:
        declaring = scope.declaring(name.id)
        if declaring is None:
            starred = self._ask(1, self._starred, scope.module, name.id) if scope.module.facts.stars else ()
            return (*starred, Foreign(scope.module.language, ("builtins", name.id)))
        binds, is_settled = declaring.visible(name, scope)
        found: Values = ()
        if not is_settled and name.id in declaring.params:
            found = self._ask(1, self._parameter, declaring, declaring.params[name.id])
        for bind in binds:
            is_earlier = declaring is scope and bind.at <= name.at and bind.how not in ("define", "loop")
            found += self._ask(0 if is_earlier else 1, self._bound, bind, declaring)
        if not (binds and binds[0].how == "define") and scope.module.is_altered(name.id, declaring):
            found += self._ask(1, self._later_changes, declaring, name.id)
        return tuple(dict.fromkeys(found))[:_MOST_VALUES] if len(found) > 1 else found

    def _bound(self, bind: Bind, scope: Scope) -> Iterator[Value]:
        yield from self.of(bind.value, scope) if bind.how != "update" else ()
        yield from self.typed(bind.type, scope)

    def _later_changes(self, declaring: Scope, name: str) -> Iterator[Value]:
        for change in declaring.module.changes_to(name, declaring):
            if change.depth or change.scope is not declaring:
                yield from self._changed(change)

    def _changed(self, change: Change) -> Values:
        if change.how == "whole" or (change.how == "merge" and change.depth == 1):
            return self._all(change.values, change.scope)
        if change.how in ("set", "add") and change.depth == 1 and change.values:
            return (Part(change.member, change.values[-1], change.scope),)
        return ()

    def _parameter(self, function: Scope, position: int) -> Iterator[Value]:
        param = function.facts.params[position]
        outer = function.parent or function
        typed, is_complete = self._annotations.read(param.type, outer)
        yield from typed
        yield from self.of(param.default, outer)
        if is_complete:
            return
        given_to = function.module.sites_given.get(function.index, ()) if function.is_inline else ()
        for site in given_to:
            if site.name in ITERATING and site.receiver and position == (site.name == "reduce"):
                yield from self.elements(self.of(site.receiver, site.scope))
            elif site.name == "then" and site.receiver:
                yield from self.of(site.receiver, site.scope)
            else:
                yield from self._library_objects(site.call.callee, site.scope)
        for decorator in function.facts.decorators:
            for value in self._library_objects(decorator, outer):
                yield from [value] if not typed and any(lib.engine for lib, _ in value.known.libraries) else ()
        callers = self._callers(function) if self._callers and not given_to else ()
        for site in callers:
            yield from self._argument(site, function, position)
        if not callers and not given_to:
            yield Outside(function, param.name)

    def _library_objects(self, expr: Expr, scope: Scope) -> list[Foreign]:
        found = [value for value in self.of(expr, scope) if isinstance(value, Foreign)]
        return [value.result() for value in found if value.path[0] != "builtins" and value.known.libraries]

    def _argument(self, site: Site, function: Scope, position: int) -> Iterator[Value]:
        param = function.facts.params[position]
        if param.kind == "options" or (site.call.form == "jsx" and position == 0):
            yield from (Part(key, value, site.scope) for key, value in site.call.keywords.items())
        if given := argument_for(site, function, position):
            yield from self.of(given, site.scope)
        elif site.call.args and isinstance(spread := site.call.args[-1], Spread):
            options = self.of(spread.of, site.scope)
            yield from options if param.kind == "options" else self.members(options, param.name)

    def typed(self, annotation: Expr | None, scope: Scope) -> Values:
        return self._annotations.read(annotation, scope)[0]

    def _imported(self, importer: Module, module: str, name: str) -> Iterator[Value]:
        path = self._project.resolve(importer.path, module)
        found: Values = ()
        if path is not None:
            found = self._ask(0, self._exported, path, name) if name else (Namespace(path),)
            if name == "default" and not found:
                found = (Namespace(path),)
        yield from found
        parts = tuple(module.split(".")) if importer.language == "python" else (module.removeprefix("node:"),)
        is_library = module[:1] not in ("", ".") and (path is None or libraries_of(importer.language, parts[:4]))
        if is_library and not (found and name):
            yield Foreign(importer.language, parts if name in ("", "default") else (*parts, name))

    def _exported(self, path: str, name: str) -> Iterator[Value]:
        if file := self._project.files.get(path):
            top = file.module.top
            for bind in top.names.get(name, ()):
                yield from self._ask(1, self._bound, bind, top)
            if name in top.names:
                yield from self._ask(1, self._later_changes, top, name)
            else:
                yield from self._ask(1, self._starred, file.module, name)
                yield from (
                    self.members(self._ask(1, self._exported, path, "default"), name) if name != "default" else ()
                )
        if not path.endswith((".ts", ".js")) and (submodule := self._project.submodule(path, name)):
            yield Namespace(submodule)

    def _starred(self, module: Module, name: str) -> Iterator[Value]:
        for star in module.facts.stars:
            for value in self._ask(0, self._imported, module, star, name):
                # A library's star import may hold any name, so only one that the catalogue knows is taken.
                is_guess = isinstance(value, Foreign) and value.path[-1] == name and not value.known.libraries
                yield from () if is_guess or name == "default" else [value]

    def members(self, values: Values, name: str) -> Values:
        found: list[Value] = []
        for value in values:
            match value:
                case Foreign():
                    found.append(value.member(name))
                case Instance():
                    found += self._ask(1, self._field, value, name)
                case Scope(is_class=True):
                    found += self._ask(1, self._field, Instance(value), name)
                case Scope() if name in ("bind", "call", "apply") or (
                    value.facts.decorators and named("runs-task", name)
                ):
                    found.append(value)
                case Namespace():
                    found += self._ask(1, self._exported, value.path, name)
                case Data(expr=Record() as record):
                    found += self._ask(1, self._record_field, record, value.scope, name)
                case Part() if value.member == name:
                    found += self._ask(1, self._elements, value)
                case Outside():
                    found.append(value)
        return tuple(dict.fromkeys(found))

    def _record_field(self, record: Record, scope: Scope, name: str) -> Iterator[Value]:
        for value in self.of(record.fields.get(name), scope):
            # The record may be an object type, whose fields name classes.
            yield value
            if isinstance(value, Scope) and value.is_class:
                yield Instance(value)
        for spread in record.rest:
            yield from self.members(self.of(spread.of, scope), name) if isinstance(spread, Spread) else ()

    def _field(self, instance: Instance, name: str) -> Iterator[Value]:
        lineage = self.classes.lineage(instance.of)
        below = [] if instance.exact else self.classes.descendants(instance.of)
        # A mixin's methods use what the other bases of its subclasses bring.
        related = dict.fromkeys([*lineage, *(cls for each in below for cls in self.classes.lineage(each))])
        nearest = next((cls for cls in lineage if name in cls.names), None)
        found: list[Value] = []
        for cls in related:
            if cls is nearest or cls not in lineage:
                for bind in cls.names.get(name, ()):
                    found += self._declared(bind, cls)
            for change in cls.module.changes.get(f".{name}", ()):
                found += self._changed(change) if change.scope.owner is cls else ()
            found += (value for bind, at in cls.module.field_types(cls, name) for value in self.typed(bind, at))
        yield from found
        if nearest and "__init__" not in nearest.names and nearest.module.language == "python":
            declared = nearest.names[name][0].type
            if declared and not self._annotations.read(declared, nearest)[1]:
                yield from (
                    self._constructed_with(instance.of, name, self._callers)
                    if self._callers
                    else [Outside(nearest, name)]
                )
        if not found and not nearest:
            made = (instance.made,) if instance.made else ()
            yield from (base.result(*made).member(name) for base in self.classes.library_bases(instance.of))
        if not found and not nearest:
            for cls in lineage:
                for bind in cls.names.get("__getattr__", ()):
                    for method in functions_in(self.of(bind.value, cls)):
                        yield from self.members(self.returned(method), name)

    def _declared(self, bind: Bind, cls: Scope) -> Iterator[Value]:
        for value in self._ask(1, self._bound, bind, cls):
            is_getter = isinstance(value, Scope) and value.facts.is_getter
            yield from self.returned(value) if isinstance(value, Scope) and is_getter else [value]

    def _constructed_with(self, cls: Scope, name: str, callers: Callable[[Scope], Sequence[Site]]) -> Iterator[Value]:
        """A dataclass's field holds what its constructor is given."""
        fields = [field for field, binds in cls.names.items() if binds[0].type]
        for site in callers(cls):
            given = dict(zip(fields, site.call.args, strict=False)) | site.call.keywords
            yield from self.of(given.get(name), site.scope)

    def _result(self, site: Site) -> Iterator[Value]:
        scope, args = site.scope, site.arguments
        callees = self.of(site.call.callee, scope)
        for callee in callees:
            if isinstance(callee, Namespace):
                yield from self._called(self.members((callee,), "default"), site)
            elif isinstance(callee, Instance):
                yield from self._called(self.members((callee,), "__call__"), site)
        yield from self._called(callees, site)
        if any(isinstance(callee, Scope) for callee in callees) and site.name != "bind":
            return
        is_builtin = any(
            isinstance(callee, Foreign) and callee.path[0] in ("builtins", "typing", "copy") for callee in callees
        )
        if site.name == "getattr" and len(args) > 1:
            names = [
                value.expr.value
                for value in self.of(args[1], scope)
                if isinstance(value, Data) and isinstance(value.expr, Const)
            ]
            yield from (value for name in names for value in self.members(self.of(args[0], scope), str(name)))
        elif named("same-arguments", site.name) and (is_builtin or not site.receiver or "context" in site.name):
            yield from self._all(args if site.name != "cast" else args[1:], scope)
            yield from (Part(key, value, scope) for key, value in site.call.keywords.items())
            yield from self.typed(args[0], scope) if site.name == "cast" and args else ()
        elif site.receiver and named("same-receiver", site.name):
            yield from (
                value
                for value in self.of(site.receiver, scope)
                if not isinstance(value, Foreign) or site.name in ("then", "catch")
            )
        elif site.receiver and named("element-of-receiver", site.name):
            holders = self.of(site.receiver, scope)
            key = args[0].value if args and isinstance(args[0], Const) else None
            yield from self.members(holders, key) if isinstance(key, str) else self.elements(holders)
            yield from self._all(args[1:], scope)

    def _called(self, callees: Values, site: Site) -> Iterator[Value]:
        for callee in callees:
            if isinstance(callee, Foreign):
                called = callee.as_callee(site)
                if called.known.is_library:
                    yield called.result(site)
                elif called.path[0] != "builtins" or is_mentioned(called.language, called.path[:1], called.path[-1]):
                    yield called.result()
                else:
                    yield Foreign(called.language, ("builtins", OTHER)).result()
                if "wraps" in called.known.roles:
                    given = self._all(site.arguments, site.scope)
                    yield from given + self.elements(given)
                elif site.call.form != "jsx":
                    yield from self._wrapped(site)
            elif isinstance(callee, Scope) and callee.is_class:
                yield Instance(callee, True, site if self.classes.library_bases(callee) else None)
            elif isinstance(callee, Scope):
                returned = self.returned(callee)
                yield from returned
                for position in callee.returned_params:
                    yield from self.of(argument_for(site, callee, position), site.scope)
                yield from self._wrapped(site) if functions_in(returned) else ()
            elif isinstance(callee, Outside):
                yield callee
            elif isinstance(callee, Data) and isinstance(callee.expr, Record):
                # A store hook returns the state that it was made from.
                yield callee
        if site.name in ("map", "flatMap") and not any(isinstance(callee, Scope | Foreign) for callee in callees):
            yield from self._wrapped(site)

    def _wrapped(self, site: Site) -> Iterator[Value]:
        """A library that is given a function may return it wrapped (`useCallback`), or its result (`useMemo`)."""
        for arg in site.call.args:
            if isinstance(arg, facts.Defined) or (isinstance(arg, Name) and site.scope.defines(arg.id)):
                for function in functions_in(self.of(arg, site.scope)):
                    yield from () if site.name in ITERATING else [function]
                    yield from self.returned(function)

    def returned(self, function: Scope) -> Values:
        return self._ask(1, self._returned, function)

    def _returned(self, function: Scope) -> Iterator[Value]:
        typed, is_complete = self._annotations.read(function.facts.returns, function.parent or function)
        yield from typed
        passed_on = {function.facts.params[position].name for position in function.returned_params}
        for each in () if is_complete else function.facts.exits:
            if each.how in ("return", "yield") and not (isinstance(each.value, Name) and each.value.id in passed_on):
                yield from self.of(each.value, function)
