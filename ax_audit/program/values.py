"""What may this expression hold? Follows names, imports, fields, calls and annotations across files.

Within a function the order of assignments counts; across functions it does not. A collection stands for its elements
wherever those are not known apart, so `list[Agent]` is simply an `Agent`.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from typing import Any

from ax_audit.catalog.lookup import libraries_of, named
from ax_audit.program.annotations import Annotations
from ax_audit.program.arguments import ITERATING, argument_for
from ax_audit.program.classes import Classes
from ax_audit.program.code import Module, Scope, Site
from ax_audit.program.expressions import last_name
from ax_audit.program.fields import field_of, record_field, shared_state
from ax_audit.program.indexes import Change
from ax_audit.program.kinds import Data, Foreign, Instance, Namespace, Outside, Part, Value, Values
from ax_audit.program.memo import Memo
from ax_audit.program.project import Project
from ax_audit.program.registries import decorated_by
from ax_audit.program.results import result_of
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
        self.project = project
        self._first = first
        self.callers = callers
        self.ask = Memo[Value](_HOPS, _MOST_VALUES).ask
        # With a memo of their own, types are the same however deep the question that first needs them.
        shared = first or types
        self.classes: Classes = shared.classes if shared else Classes(project, self.of)
        self.annotations: Annotations = shared.annotations if shared else Annotations(self)
        self._by_type: dict[type, Callable[[Any, Scope], Values]] = {
            Name: self._name,
            Attr: self._attribute,
            facts.Result: lambda expr, scope: self.ask(0, result_of, self, scope.module.sites[expr.call]),
            facts.Defined: lambda expr, scope: (scope.module.scopes[expr.scope],),
            Choice: lambda expr, scope: self.all(expr.options, scope),
            Op: self._operation,
            Imported: lambda expr, scope: self.ask(1, self._imported, scope.module, expr.module, expr.name),
            facts.This: lambda expr, scope: tuple(self._this(expr, scope)),
            Index: self._subscript,
            **dict.fromkeys((facts.Each, Spread), lambda expr, scope: self.elements(self.of(expr.of, scope))),
        }

    def of(self, expr: Expr | None, scope: Scope) -> Values:
        if expr is None:
            return ()
        if self._first and Outside not in map(type, found := self._first.of(expr, scope)):
            return found
        evaluate = self._by_type.get(type(expr))
        return evaluate(expr, scope) if evaluate else (Data(expr, scope),)

    def _subscript(self, expr: Index, scope: Scope) -> Values:
        holders = self.of(expr.of, scope)
        found = self.elements(holders)
        # client[method]
        if scope.module.language != "python" and (objects := tuple(each for each in holders if type(each) is Instance)):
            for key in self.of(expr.key, scope):
                if isinstance(key, Data) and isinstance(key.expr, Const) and isinstance(key.expr.value, str):
                    found += self.members(objects, key.expr.value)
                elif isinstance(key, Outside) and not self._first:
                    found += (key,)
        return found

    def _operation(self, expr: Op, scope: Scope) -> Values:
        # prompt | model, and Path(folder) / name
        if expr.op == "/":
            return tuple(value for value in self.of(expr.operands[0], scope) if isinstance(value, Foreign))
        return self.all(expr.operands, scope) if expr.op == "|" else ()

    def all(self, exprs: Sequence[Expr], scope: Scope) -> Values:
        return tuple(dict.fromkeys(value for expr in exprs for value in self.of(expr, scope)))

    def elements(self, values: Values) -> Values:
        found: list[Value] = []
        for value in values:
            if isinstance(value, Part) or (isinstance(value, Data) and not isinstance(value.expr, Const | facts.Text)):
                found += self.ask(1, self._elements, value)
            elif not isinstance(value, Data):
                found.append(value)
        return tuple(dict.fromkeys(found))

    def _elements(self, value: Data | Part) -> Values:
        match value.expr:
            case _ if isinstance(value, Part):
                return self.of(value.expr, value.scope)
            case Items(items=items):
                return self.all(items[:_MOST_VALUES], value.scope)
            case Record(fields=fields, rest=rest):
                return self.all([*fields.values(), *rest][:_MOST_VALUES], value.scope)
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
            starred = self.ask(1, self._starred, scope.module, name.id) if scope.module.facts.stars else ()
            return (*starred, Foreign(scope.module.language, ("builtins", name.id)))
        binds, is_settled = declaring.visible(name, scope)
        found: Values = ()
        if not is_settled and name.id in declaring.params:
            found = self.ask(1, self._parameter, declaring, declaring.params[name.id])
        for bind in binds:
            is_earlier = declaring is scope and bind.at <= name.at and bind.how not in ("define", "loop")
            found += self.ask(0 if is_earlier else 1, self.bound, bind, declaring)
        if not (binds and binds[0].how == "define") and declaring.is_altered(name.id):
            found += self.ask(1, self._later_changes, declaring, name.id)
        return tuple(dict.fromkeys(found))[:_MOST_VALUES] if len(found) > 1 else found

    def bound(self, bind: Bind, scope: Scope) -> Iterator[Value]:
        yield from self.of(bind.value, scope) if bind.how != "update" else ()
        yield from self.typed(bind.type, scope)

    def _later_changes(self, declaring: Scope, name: str) -> Iterator[Value]:
        for change in declaring.module.changes_to(name, declaring):
            if change.depth or change.scope is not declaring:
                yield from self.changed(change)

    def changed(self, change: Change) -> Values:
        if change.how == "whole" or (change.how == "merge" and change.depth == 1):
            return self.all(change.values, change.scope)
        if change.how in ("set", "add") and change.depth == 1 and change.values:
            return (Part(change.member, change.values[-1], change.scope),)
        return ()

    def _parameter(self, function: Scope, position: int) -> Iterator[Value]:
        param = function.facts.params[position]
        outer = function.parent or function
        typed, is_complete = self.annotations.read(param.type, outer)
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
                for given in self._library_objects(site.call.callee, site.scope):
                    # persist((set, get) => ...)
                    yield named_so if (named_so := given.member(param.name)).known.access else given
        for decorator in function.facts.decorators:
            for value in self._library_objects(decorator, outer):
                yield from [value] if not typed and any(lib.engine for lib, _ in value.known.libraries) else ()
        callers = self.callers(function) if self.callers and not given_to else ()
        for site in callers:
            yield from self._argument(site, function, position)
        if self.callers and not callers and position in function.returned_params:
            yield from decorated_by(self.project, function)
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
        return self.annotations.read(annotation, scope)[0]

    def _imported(self, importer: Module, module: str, name: str) -> Iterator[Value]:
        path = self.project.resolve(importer.path, module)
        found: Values = ()
        if path is not None:
            found = self.ask(0, self._exported, path, name) if name else (Namespace(path),)
            if name == "default" and not found:
                found = (Namespace(path),)
        yield from found
        parts = self.project.imports.library_path(importer.path, module)
        is_library = module[:1] not in ("", ".") and (path is None or libraries_of(importer.language, parts[:4]))
        if is_library and not (found and name):
            yield Foreign(importer.language, parts if name in ("", "default") else (*parts, name))

    def _exported(self, path: str, name: str) -> Iterator[Value]:
        if file := self.project.files.get(path):
            top = file.module.top
            for bind in top.names.get(name, ()):
                yield from self.ask(1, self.bound, bind, top)
            if name in top.names:
                yield from self.ask(1, self._later_changes, top, name)
            else:
                yield from self.ask(1, self._starred, file.module, name)
                yield from (
                    self.members(self.ask(1, self._exported, path, "default"), name) if name != "default" else ()
                )
        if not path.endswith((".ts", ".js")) and (submodule := self.project.submodule(path, name)):
            yield Namespace(submodule)

    def _starred(self, module: Module, name: str) -> Iterator[Value]:
        for star in module.facts.stars:
            for value in self.ask(0, self._imported, module, star, name):
                # A library's star import may hold any name, so only one that the catalogue knows is taken.
                is_guess = isinstance(value, Foreign) and value.path[-1] == name and not value.known.libraries
                yield from () if is_guess or name == "default" else [value]

    def _attribute(self, expr: Attr, scope: Scope) -> Values:
        found = self.members(self.of(expr.of, scope), expr.name)
        holder = last_name(expr.of)
        if named("shared-state", holder) and all(isinstance(value, Foreign | Outside) for value in found):
            return self.ask(1, shared_state, self, scope.module, holder, expr.name) or found
        return found

    def members(self, values: Values, name: str) -> Values:
        found: list[Value] = []
        for value in values:
            match value:
                case Foreign():
                    found.append(value.member(name))
                case Instance():
                    found += self.ask(1, field_of, self, value, name)
                case Scope(is_class=True):
                    found += self.ask(1, field_of, self, Instance(value), name)
                case Scope() if name in ("bind", "call", "apply") or (
                    value.facts.decorators and named("runs-task", name)
                ):
                    found.append(value)
                case Namespace():
                    found += self.ask(1, self._exported, value.path, name)
                case Data(expr=Record() as record):
                    found += self.ask(1, record_field, self, record, value.scope, name)
                case Part() if value.member == name:
                    found += self.ask(1, self._elements, value)
                case Outside():
                    found.append(value)
        return tuple(dict.fromkeys(found))

    def returned(self, function: Scope) -> Values:
        return self.ask(1, self._returned, function)

    def _returned(self, function: Scope) -> Iterator[Value]:
        typed, is_complete = self.annotations.read(function.facts.returns, function.parent or function)
        yield from typed
        passed_on = {function.facts.params[position].name for position in function.returned_params}
        for each in () if is_complete else function.facts.exits:
            if each.how in ("return", "yield") and not (isinstance(each.value, Name) and each.value.id in passed_on):
                yield from self.of(each.value, function)
