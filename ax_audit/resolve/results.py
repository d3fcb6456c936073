"""What a call may return."""

from collections.abc import Iterator

from ax_audit.catalog.lookup import is_mentioned, named
from ax_audit.flow.code import Scope, Site
from ax_audit.flow.expressions import ITERATING, last_name
from ax_audit.resolve.annotations import is_plain
from ax_audit.resolve.classes import Classes
from ax_audit.resolve.containers import contained
from ax_audit.resolve.kinds import (
    OTHER,
    Data,
    Evaluating,
    Foreign,
    Instance,
    Namespace,
    Parameter,
    Part,
    Value,
    Values,
    foreign_in,
    functions_in,
)
from ax_audit.resolve.loaded import loaded_by, subclasses_made
from ax_audit.resolve.project import Project
from ax_audit.syntax import facts
from ax_audit.syntax.facts import Const, Name, Record


def only_carries(value: Foreign) -> bool:
    """What `sorted(jobs)` or `tqdm(jobs)` hands out is the project's own, and no object of that library."""
    return named("carriers", value.path[0]) or value.path[:2] == ("builtins", OTHER)


class Results:
    def __init__(self, project: Project, values: Evaluating, classes: Classes) -> None:
        self._project = project
        self._values = values
        self._classes = classes

    def is_builtin(self, site: Site) -> bool:
        """Whether a method is surely one of a string's or collection's own, by its receiver or else by its name."""
        name, module = site.name, site.scope.module
        if not site.receiver or not named("plain-methods", name):
            return False
        group = self._project.group(module)
        is_shared = self._project.index(module).has_member(name) or group.may("access", name) or group.may("step", name)
        return not is_shared or is_plain(site.receiver, site.scope)

    def of(self, site: Site) -> Iterator[Value]:
        callees = () if self.is_builtin(site) else self._values.of(site.call.callee, site.scope)
        if named("plain-methods", site.name) and site.name != "get":
            callees = tuple(callee for callee in callees if type(callee) is not Parameter)
        yield from self.called(callees, site)
        yield from contained(site, callees, self._values) if Foreign in map(type, callees) else ()
        if site.name == "bind" or not any(type(callee) is Scope for callee in callees):
            yield from self._passed_through(site, callees)
            yield from loaded_by(site, self._project, self._values) if site.call.args else ()

    def called(self, callees: Values, site: Site) -> Iterator[Value]:
        values = self._values
        for callee in callees:
            if type(callee) is Foreign:
                yield from self._from_library(callee.as_callee(site.call.form), site)
            elif type(callee) is Scope and callee.is_class:
                yield Instance(callee, True, site if self._classes.library_bases(callee) else None)
            elif type(callee) is Scope:
                yield from self._from_function(callee, site)
            elif type(callee) is Parameter:
                yield from callee.then(site)
            elif type(callee) is Data and type(callee.expr) is Record:
                # A store hook returns the state that it was made from.
                yield callee
            elif isinstance(callee, (Namespace, Instance)):
                inner = values.members((callee,), "default" if type(callee) is Namespace else "__call__")
                yield from self.called(tuple(each for each in inner if isinstance(each, (Scope, Foreign))), site)

    def _from_function(self, function: Scope, site: Site) -> Iterator[Value]:
        returned = self._values.returned(function)
        for value in returned:
            if type(value) is Parameter and value.function is function:
                yield from self._values.filled_in(value, site)
            elif type(value) is Foreign and function.params and value.known.builds and site not in value.via:
                yield value.handed_out(site)
            elif type(value) is Instance and value.exact and value.of is function.parent and site.receiver:
                yield from subclasses_made(value, site, self._values)
            else:
                yield value
        # const patientAsk = withRetries(ask)
        if any(each.parent is function for each in functions_in(returned)):
            yield from functions_in(self._values.all(site.arguments, site.scope))

    def _from_library(self, called: Foreign, site: Site) -> Iterator[Value]:
        is_plain_global = called.path[0] == "builtins" and not called.known.is_library
        if named("picks", site.name) and (is_plain_global or only_carries(called)):
            return
        if called.known.is_library:
            yield called.result(site) if site not in called.sites else called.result()
        elif called.path[0] != "builtins" or is_mentioned(called.language, called.path[:1], called.path[-1]):
            yield called.result()
        else:
            yield Foreign(called.language, ("builtins", OTHER)).result()
        if "wraps" in called.known.roles:
            given = self._values.all(site.arguments, site.scope)
            yield from given + self._values.elements(tuple(each for each in given if type(each) is not Parameter))
        elif site.call.form != "jsx" and not named("keeps-order", site.name):
            # A library that is given a function may return it wrapped (`useCallback`), or its result (`useMemo`).
            for function in self._functions_given(site):
                yield from () if site.name in ITERATING or named("runs-at-once", site.name) else [function]
                yield from self._values.returned(function)

    def _functions_given(self, site: Site) -> Iterator[Scope]:
        for arg in site.call.args:
            if type(arg) is facts.Defined or (type(arg) is Name and site.scope.defines(arg.id)):
                yield from functions_in(self._values.of(arg, site.scope))

    def _passed_through(self, site: Site, callees: Values) -> Iterator[Value]:
        """The language's own functions and methods, whose results hold what they were given."""
        values, scope, args, name = self._values, site.scope, site.arguments, site.name
        is_builtin = any(each.path[0] in ("builtins", "typing") or only_carries(each) for each in foreign_in(callees))
        if name == "getattr" and len(args) > 1:
            yield from self._attribute_named(site)
        elif name == "__subclasses__":
            bases = (each for each in values.of(site.receiver, scope) if type(each) is Scope)
            yield from (each for base in bases for each in self._classes.descendants(base))
        elif name in ("next", "choice", "max", "min") and is_builtin:
            yield from values.items(values.all(args[:1], scope)) + values.all(args[1:], scope)
        elif name == "cast" and args:
            yield from values.all(args[1:], scope) + values.typed(args[0], scope)[0]
        elif name == "useContext" and args:
            for provider in self._project.index(scope.module).sites_named("Provider"):
                if last_name(provider.receiver) == last_name(args[0]):
                    yield from values.of(provider.call.keywords.get("value"), provider.scope)
        elif site.receiver and named("builds-instance", name):
            # Row.model_validate(data), from a library's base class
            held = values.of(site.receiver, scope)
            yield from (Instance(each) for each in held if type(each) is Scope and each.is_class)
        elif name in ("map", "flatMap"):
            yield from (value for function in self._functions_given(site) for value in values.returned(function))
        elif (
            name in ("values", "items", "entries")
            and site.receiver
            and (not args or last_name(site.receiver) == "Object")
        ):
            yield from values.elements(values.all(args or (site.receiver,), scope))
        elif named("same-arguments", name) and (is_builtin or not site.receiver or "context" in name):
            yield from values.all(args, scope)
            yield from (Part(key, value, scope) for key, value in site.call.keywords.items())
        elif site.receiver and named("same-receiver", name):
            is_same = name in ("then", "catch", "bind")
            yield from (value for value in values.of(site.receiver, scope) if is_same or type(value) is not Foreign)
        elif site.receiver and named("element-of-receiver", name):
            holders = values.of(site.receiver, scope)
            literal = args[0].value if args and isinstance(args[0], Const) else None
            is_keyed = name in ("get", "pop", "setdefault") and args
            taken = values.elements if is_keyed else values.items
            yield from values.members(holders, literal) if isinstance(literal, str) else taken(holders)
            yield from values.all(args[1:], scope)

    def _attribute_named(self, site: Site) -> Iterator[Value]:
        values, scope = self._values, site.scope
        for key in values.of(site.arguments[1], scope):
            match key:
                case Data(expr=Const(value=name)):
                    yield from values.members(values.of(site.arguments[0], scope), str(name))
                case Data(expr=facts.Text(parts=(Const(value=start), *_))) if scope.owner:
                    # getattr(self, f"do_{stage}")
                    yield from (each for each in scope.owner.children if each.name.startswith(str(start)))
