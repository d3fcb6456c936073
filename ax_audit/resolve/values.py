"""What may this expression hold, in terms of its function's parameters? Follows names, imports, fields and calls.

A collection stands for its elements wherever those are not known apart, so `list[Agent]` is simply an `Agent`.
"""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

from ax_audit.catalog.lookup import libraries_of, named
from ax_audit.database import Database, memo
from ax_audit.flow.code import Change, Module, Scope, Site
from ax_audit.flow.expressions import ITERATING, last_name
from ax_audit.resolve.annotations import Annotations
from ax_audit.resolve.arguments import arguments_for, default_of
from ax_audit.resolve.classes import Classes
from ax_audit.resolve.containers import just_put
from ax_audit.resolve.exports import exporters
from ax_audit.resolve.index import Index as Modules
from ax_audit.resolve.kinds import (
    ELEMENT,
    ITEM,
    Data,
    Foreign,
    Instance,
    Namespace,
    Parameter,
    Part,
    Value,
    Values,
    foreign_in,
    root_of,
    widened,
)
from ax_audit.resolve.loaded import exposed_as
from ax_audit.resolve.project import Project
from ax_audit.resolve.results import Results, only_carries
from ax_audit.syntax import facts
from ax_audit.syntax.facts import Attr, Bind, Choice, Const, Expr, Imported, Index, Items, Name, Op, Record, Spread

_LITERALS = (Const, facts.Text)
# A library that has wrapped a function gives it the last two.
_SAME_FUNCTION = ("bind", "call", "apply", "invoke", "ainvoke")


def _is_known_object(value: Value) -> bool:
    return type(value) is Instance or (type(value) is Foreign and value.is_object and value.known.is_library)


class Evaluator:
    def __init__(self, project: Project, database: Database) -> None:
        self._project = project
        self.classes = Classes(project, self)
        self.results = Results(project, self, self.classes)
        self._annotations = Annotations(self, self.classes)
        self.arguments = memo(arguments_for)
        self._bound = database.query(self._find_bound, root_of)
        self._changed = database.query(self._find_changed, root_of)
        self._parameter = database.query(self._find_parameter, root_of)
        self._imported = database.query(self._find_imported, root_of)
        self._exported = database.query(self._find_exported, root_of)
        self._field = database.query(self._find_field, root_of)
        self._set_on = database.query(self._find_set_on)
        self._attached = database.query(self._find_attached, root_of)
        self._record_field = database.query(self._find_record_field, root_of)
        self._elements = database.query(self._find_elements, root_of)
        self._item = database.query(lambda pair, at: self.of(pair.expr.items[at], pair.scope), root_of)
        self._filled = database.query(self._find_filled, root_of)
        self._argument = database.query(self._find_argument, root_of)
        self._result = database.query(self.results.of, root_of)
        self._returned = database.query(self._find_returned, root_of)
        self._by_type: dict[type, Callable[[Any, Scope], Values]] = {
            Name: self._name,
            Attr: self._attribute,
            facts.Result: lambda expr, scope: self._result(scope.module.sites[expr.call]),
            facts.Defined: lambda expr, scope: (scope.module.scopes[expr.scope],),
            Choice: lambda expr, scope: self.all(expr.options[-1:] if expr.is_and else expr.options, scope),
            Op: self._operation,
            Imported: lambda expr, scope: self._imported(scope.module, expr.module, expr.name),
            facts.This: lambda expr, scope: tuple(self._this(expr, scope)),
            Index: self._subscript,
            **dict.fromkeys((facts.Each, Spread), lambda expr, scope: self.items(self.of(expr.of, scope))),
        }

    def of(self, expr: Expr | None, scope: Scope) -> Values:
        if expr is None:
            return ()
        evaluate = self._by_type.get(type(expr))
        return evaluate(expr, scope) if evaluate else (Data(expr, scope),)

    def all(self, exprs: Sequence[Expr], scope: Scope) -> Values:
        return widened([value for expr in exprs for value in self.of(expr, scope)])

    def typed(self, annotation: Expr | None, scope: Scope) -> tuple[Values, bool]:
        return self._annotations.read(annotation, scope)

    def returned(self, function: Scope) -> Values:
        return self._returned(function)

    def _find_returned(self, function: Scope) -> Values:
        typed, is_complete = self.typed(function.facts.returns, function.parent or function)
        exits = () if is_complete else function.facts.exits
        return typed + self.all([each.value for each in exits if each.value and each.how != "raise"], function)

    def filled_in(self, parameter: Parameter, site: Site, is_handed: bool = False) -> Values:
        """What a parameter holds at one call, in terms of the caller's own parameters."""
        # A call on the way may lead back here.
        fill = self._filled if Site in map(type, parameter.path) else self._find_filled
        return fill(parameter, site, is_handed)

    def _find_filled(self, parameter: Parameter, site: Site, is_handed: bool) -> Values:
        return self.along(self._argument(site, parameter.function, parameter.name, is_handed), parameter.path)

    def _find_argument(self, site: Site, function: Scope, name: str, is_handed: bool) -> Values:
        given = self.arguments(site, function, name, is_handed)
        return (
            self.all(given, site.scope) if given else self.of(default_of(function, name), function.parent or function)
        )

    def along(self, values: Values, path: tuple[str | Site, ...]) -> Values:
        for step in path:
            if not values:
                break
            if isinstance(step, Site):
                values = widened(self.results.called(values, step))
            else:
                values = (
                    self.items(values)
                    if step == ITEM
                    else self.members(values, step)
                    if step
                    else self.elements(values)
                )
        return values

    def _subscript(self, expr: Index, scope: Scope) -> Values:
        holders = self.of(expr.of, scope)
        if type(expr.key) is Const and type(at := expr.key.value) is int:
            # first, second = pair
            pairs = [each for each in holders if type(each) is Data and 0 <= at < len(getattr(each.expr, "items", ()))]
            picked = [value for each in pairs for value in self._item(each, at)]
            return widened([*picked, *self.items(tuple(each for each in holders if each not in pairs))])
        found = self.elements(holders)
        found += just_put(expr, scope, self) if type(expr.of) is Attr else ()
        # client[method]
        if scope.module.language != "python" and (objects := tuple(each for each in holders if type(each) is Instance)):
            for key in self.of(expr.key, scope):
                if isinstance(key, Data) and isinstance(key.expr, Const) and isinstance(key.expr.value, str):
                    found += self.members(objects, key.expr.value)
        return found

    def _operation(self, expr: Op, scope: Scope) -> Values:
        # prompt | model, and Path(folder) / name
        if expr.op == "/":
            return tuple(each for each in self.of(expr.operands[0], scope) if isinstance(each, (Foreign, Parameter)))
        return self.all(expr.operands, scope) if expr.op == "|" else ()

    def items(self, values: Values) -> Values:
        """What iterating gives. A record there is an item that stands for its list."""
        found: list[Value] = []
        for value in values:
            if type(value) is Parameter:
                found += value.then(ITEM)
            elif (type(value) is Data and type(value.expr) is Record) or (type(value) is Part and value.member):
                found.append(value)
            else:
                found += self.elements((value,))
        return widened(found)

    def elements(self, values: Values) -> Values:
        found: list[Value] = []
        for value in values:
            if type(value) is Part or (type(value) is Data and type(value.expr) not in _LITERALS):
                found += self._elements(value)
            elif type(value) is Parameter:
                found += value.then(ELEMENT)
            elif type(value) is not Data and not (type(value) is Foreign and only_carries(value)):
                found.append(value)
        return widened(found)

    def _find_elements(self, value: Data | Part) -> Values:
        match value.expr:
            case _ if isinstance(value, Part):
                return self.of(value.expr, value.scope)
            case Items(items=items):
                return self.all(items, value.scope)
            case Record(fields=fields, rest=rest):
                spread = self.elements(self.all([each.of for each in rest if type(each) is Spread], value.scope))
                return (
                    self.all([*fields.values(), *(each for each in rest if type(each) is not Spread)], value.scope)
                    + spread
                )
            case facts.Collected(item=item):
                return self.of(item, value.scope)
        return ()

    def _this(self, expr: facts.This, scope: Scope) -> Iterator[Value]:
        if record := scope.module.record_holding(scope):
            yield Data(*record)
        elif cls := scope.owner:
            if scope.name == "__init_subclass__" and expr.of != "super":
                yield from self.classes.descendants(cls)
            elif expr.of != "super":
                yield cls if expr.of == "class" else Instance(cls)
            else:
                yield from (Instance(base, exact=True) for base in self.classes.lineage(cls)[1:2])
                yield from (base.result() for base in self.classes.library_bases(cls))

    def _name(self, name: Name, scope: Scope) -> Values:
        declaring = scope.declaring(name.id)
        if declaring is None:
            peers = self._project.routes.peers.get(scope.module.path, {}).get(name.id, ())
            if shared := tuple(value for path in peers for value in self._exported(path, name.id)):
                return shared
            starred = self._starred(scope.module, name.id) if scope.module.facts.stars else ()
            return (*starred, Foreign(scope.module.language, ("builtins", name.id)))
        binds, may_be_given = declaring.reaching(name, scope)
        found = self._parameter(declaring, name.id) if may_be_given else ()
        for bind in binds:
            found += self._bound(bind, declaring)
        if name.id in declaring.altered and not (binds and binds[0].how == "define"):
            found += self._changed(declaring, name.id)
        return widened(found) if len(found) > 1 else found

    def _find_bound(self, bind: Bind, scope: Scope) -> Values:
        # `total += 1` leaves what it held before.
        held = bind.value.operands[0] if bind.how == "update" and isinstance(bind.value, Op) else bind.value
        return self.of(held, scope) + self.typed(bind.type, scope)[0]

    def _find_changed(self, declaring: Scope, name: str) -> Iterator[Value]:
        """What is put into a variable's object, or assigned to it by another function."""
        for change in declaring.altered.get(name, ()):
            if change.members or change.scope is not declaring:
                yield from self._put_by(change, len(change.members))

    def _put_by(self, change: Change, depth: int) -> Values:
        if not change.values or change.how in ("update", "remove") or depth > 1:
            return ()
        if not depth or change.how == "merge":
            return self.all(change.values if change.how == "merge" else change.values[-1:], change.scope)
        return (Part(change.member, change.values[-1], change.scope),)

    def _find_parameter(self, function: Scope, name: str) -> Iterator[Value]:
        position, outer = function.params[name], function.parent or function
        typed, is_complete = self.typed(function.facts.params[position].type, outer)
        yield from typed
        if is_complete:
            return
        is_settled = False
        for site in function.module.sites_given.get(function.index, ()):
            if site.receiver and (site.name in ITERATING or site.name == "then"):
                is_settled = True
                yield from self.all(self.arguments(site, function, name, True), site.scope)
            else:
                for given in self._library_objects(site.call.callee, site.scope):
                    is_settled = True
                    # persist((set, get) => ...)
                    yield placed if (placed := given.member(f"argument{position + 1}")).known.access else given
        for decorator in () if typed else function.facts.decorators:
            made = self._library_objects(decorator, outer)
            yield from (value for value in made if any(library.engine for library, _ in value.known.libraries))
        if not is_settled:
            yield Parameter(function, name)

    def _library_objects(self, expr: Expr, scope: Scope) -> list[Foreign]:
        found = foreign_in(self.of(expr, scope))
        return [value.result() for value in found if value.path[0] != "builtins" and value.known.libraries]

    def _find_imported(self, importer: Module, module: str, name: str) -> Iterator[Value]:
        path = self._project.resolve(importer.path, module)
        found: Values = ()
        if path is not None:
            found = self._exported(path, name) if name else (Namespace(path),)
            if name == "default" and not found:
                found = (Namespace(path),)
        yield from found
        parts = self._project.imports.library_path(importer.path, module)
        is_library = module[:1] not in ("", ".") and (path is None or libraries_of(importer.language, parts[:4]))
        if is_library and not (found and name):
            yield Foreign(importer.language, parts if name in ("", "default") else (*parts, name))

    def _find_exported(self, path: str, name: str) -> Iterator[Value]:
        modules = exporters(self._project, path, name)
        for top in (module.top for module in modules):
            yield from (value for bind in top.names[name] for value in self._bound(bind, top))
            yield from self._changed(top, name)
        if not modules and name != "default" and (file := self._project.files.get(path)):
            yield from self._starred(file.module, name)
            yield from self.members(self._exported(path, "default"), name)
        if not path.endswith((".ts", ".js")) and (submodule := self._project.submodule(path, name)):
            yield Namespace(submodule)

    def _starred(self, module: Module, name: str) -> Iterator[Value]:
        for star in module.facts.stars:
            for value in self._imported(module, star, name):
                # A library's star import may hold any name, so only one that the catalogue knows is taken.
                if not (type(value) is Foreign and value.path[-1] == name and not value.known.libraries):
                    yield value

    def _attribute(self, expr: Attr, scope: Scope) -> Values:
        found = self.members(self.of(expr.of, scope), expr.name)
        if last_name(expr.of) == "window":
            return exposed_as(expr.name, self._project.index(scope.module), self) or found
        # What any file puts on a web framework's shared state: `app.state.graph = graph`.
        if (type(expr.of) is Attr and named("shared-state", expr.of.name)) or last_name(expr.of) == "globalThis":
            if all(isinstance(value, (Foreign, Parameter)) for value in found):
                changes = self._project.index(scope.module).changes_through(expr.name)
                shared = [
                    each for each in changes if (each.place, *each.members)[-2:] == (last_name(expr.of), expr.name)
                ]
                return widened(value for each in shared for value in self._assigned(each)) or found
        if found and type(first := found[0]) is Foreign and not first.known.libraries:
            index = self._project.index(scope.module)
            if index.changes_through(expr.name):
                return self._attached(index, first.path[0], expr.name) or found
        return found

    def _find_attached(self, index: Modules, package: str, name: str) -> Iterator[Value]:
        """The objects that the project hangs on those of a package: `bot.engine = Engine()`."""
        for change in index.changes_through(name):
            if change.how == "set" and change.member == name and type(change.target) is Attr:
                if any(each.path[0] == package for each in foreign_in(self.of(change.target.of, change.scope))):
                    yield from filter(_is_known_object, self._assigned(change))

    def _assigned(self, change: Change) -> Values:
        return self._bound(change.event, change.scope) if isinstance(change.event, Bind) else ()

    def members(self, values: Values, name: str) -> Values:
        found: list[Value] = []
        for value in values:
            if type(value) is Foreign:
                found.append(value.member(name))
            elif type(value) is Instance:
                found += self._field(value, name)
            elif type(value) is Parameter:
                found += value.then(name)
            elif type(value) is Data:
                if type(record := value.expr) is Record and (name in record.fields or record.rest):
                    found += self._record_field(record, value.scope, name)
                elif name == "value" and type(record) is Const and value.scope.is_class:
                    # A member of an enumeration.
                    found.append(value)
            elif type(value) is Namespace:
                found += self._exported(value.path, name)
            elif type(value) is Part:
                found += self._elements(value) if value.member == name else ()
            elif type(value) is Scope and value.is_class:
                found += self._field(Instance(value, exact=name == "__init__"), name)
            elif type(value) is Scope:
                is_same = name in _SAME_FUNCTION or (value.facts.decorators and named("runs-task", name))
                found += [value] if is_same else ()
        return widened(found) if len(found) > 1 else tuple(found)

    def _find_record_field(self, record: Record, scope: Scope, name: str) -> Iterator[Value]:
        for value in self.of(record.fields.get(name), scope):
            # The record may be an object type, whose fields name classes.
            yield value
            if isinstance(value, Scope) and value.is_class:
                yield Instance(value)
        for spread in record.rest:
            yield from self.members(self.of(spread.of, scope), name) if isinstance(spread, Spread) else ()

    def _find_field(self, instance: Instance, name: str) -> Values:
        classes = self.classes
        lineage = classes.lineage(instance.of)
        nearest = next((cls for cls in lineage if name in cls.names), None)
        found: list[Value] = []
        for cls in lineage if instance.exact else classes.family(instance.of):
            if name in cls.names and (cls is nearest or cls not in lineage):
                found += (value for bind in cls.names[name] for value in self._declared(bind, cls))
            for change in cls.altered.get(f".{name}", ()):
                found += self._put_by(change, len(change.members))
            found += self.typed(*cls.field_types[name])[0] if name in cls.field_types else ()
        if nearest and "__init__" not in nearest.names and nearest.module.language == "python":
            if (declared := nearest.names[name][0].type) and not self.typed(declared, nearest)[1]:
                found.append(Parameter(nearest, name))
        if found and all(isinstance(value, (Data, Parameter)) for value in found):
            found += self._set_from_outside(instance.of, name)
        if not found and not nearest:
            made = (instance.made,) if instance.made else ()
            found += (base.result(*made).member(name) for base in classes.library_bases(instance.of))
            for method in (each for cls in lineage for each in cls.children if each.name == "__getattr__"):
                found += self.members(self.returned(method), name)
        return widened(found)

    def _declared(self, bind: Bind, cls: Scope) -> Iterator[Value]:
        for value in self._bound(bind, cls):
            yield from self.returned(value) if type(value) is Scope and value.facts.is_getter else [value]

    def _set_from_outside(self, cls: Scope, name: str) -> Iterator[Value]:
        """`runner.on_step = save`"""
        family = self.classes.family(cls)
        for holder, change in self._set_on(self._project.index(cls.module), name):
            yield from self._assigned(change) if holder in family else ()

    def _find_set_on(self, index: Modules, name: str) -> Iterator[tuple[Scope, Change]]:
        for change in index.changes_through(name):
            if change.how == "set" and change.member == name and type(change.values[-1]) not in _LITERALS:
                holders = self.of(change.target.of, change.scope) if type(change.target) is Attr else ()
                yield from ((each.of, change) for each in holders if type(each) is Instance)
