"""The call graph: what a call runs, and who calls a function. Both are worked out when first asked for."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

from ax_audit.catalog.lookup import Known, named
from ax_audit.program.arguments import ITERATING, argument_for
from ax_audit.program.callers import Callers, thunks_of
from ax_audit.program.code import Scope, Site
from ax_audit.program.expressions import is_this, last_name
from ax_audit.program.kinds import Data, Foreign, Instance, Namespace, Outside, Part, foreign_in, functions_in
from ax_audit.program.project import Project
from ax_audit.program.spellings import CALLED_AS_OBJECT
from ax_audit.program.values import Evaluator
from ax_audit.syntax.facts import Attr, Const, Defined, Expr, Imported, Name, Record, Result


@dataclass(slots=True)
class Callees:
    """`is_open` says that neither the project nor the catalogue knows the callee, which leaves only its name."""

    functions: list[Scope] = field(default_factory=list)
    classes: list[Scope] = field(default_factory=list)
    foreign: list[Foreign] = field(default_factory=list)
    is_open: bool = False
    is_outside: bool = False
    is_declared: bool = False

    @property
    def known(self) -> list[Known]:
        return [each.known for each in self.foreign]

    def has_role(self, role: str) -> bool:
        return any(role in each.known.roles for each in self.foreign)


_NOTHING = Callees()
_Finder = Callable[[Scope], list[Site]]


class Calls:
    """The graph is built twice over. The `first` one does without arguments, and tells the second who passes them."""

    def __init__(self, project: Project, first: Calls | None = None) -> None:
        self.project = project
        self.first: Calls = first or self
        self.values: Evaluator = (
            Evaluator(project, first.values, first.givers) if first else Evaluator(project, types=Evaluator(project))
        )
        self.classes = self.values.classes
        callers = Callers(self)
        self.callers: _Finder = callers.every
        self.direct_callers: _Finder = callers.direct
        self.givers: _Finder = callers.givers
        self._callees: dict[Site, Callees] = {}
        self._invoked: dict[Site, list[Scope]] = {}

    def callees(self, site: Site) -> Callees:
        if (found := self._callees.get(site)) is None:
            found = self._callees[site] = self._resolve(site)
        return found

    def _resolve(self, site: Site) -> Callees:
        receiver = site.receiver
        if receiver and named("plain-methods", site.name) and not is_this(receiver):
            return _NOTHING
        if self.first is not self and not ((known := self.first.callees(site)).is_outside and self._may_be_more(site)):
            return known
        values = self.values.of(site.call.callee, site.scope)
        found = Callees(is_outside=any(isinstance(value, Outside) for value in values))
        for value in values:
            match value:
                case Scope(is_class=True):
                    found.classes.append(value)
                    found.functions += functions_in(self.values.members((Instance(value, exact=True),), "__init__"))
                    found.foreign += self.classes.library_bases(value)
                case Scope():
                    found.functions.append(value)
                case Foreign():
                    found.foreign.append(value.as_callee(site))
                case Instance() | Namespace():
                    for name in CALLED_AS_OBJECT if isinstance(value, Instance) else ("default",):
                        members = self.values.members((value,), name)
                        found.functions += functions_in(members)
                        found.foreign += foreign_in(members) if name == "__call__" else ()
        if site.name == "bind":
            found.functions = []
        if any(self.is_proxy(each) for each in found.foreign):
            found.functions += self._functions_named(found.foreign[0].path[-1], site.scope)
        stubs = [function for function in found.functions if function.facts.is_stub]
        found.functions = [function for function in dict.fromkeys(found.functions) if not function.facts.is_stub]
        if not (found.functions or found.classes or any(known.is_library for known in found.known)):
            found.functions = self._by_name(site, stubs) if receiver and not found.foreign else []
            found.is_open, found.is_declared = not found.functions, bool(stubs)
        return found

    def _may_be_more(self, site: Site) -> bool:
        """Whether following a parameter to its arguments is worth it. For `rows.map(...)` it seldom is."""
        if not site.receiver or is_this(site.receiver):
            return True
        name, group = site.name, self.project.files[site.scope.module.path].group
        if named("common-methods", name) and not hints_at_store(site):
            return (group.may("step", name) and not named("collection-methods", name)) or named("handle-methods", name)
        return True

    def is_proxy(self, callee: Foreign) -> bool:
        return bool(callee.sites) and "proxies" in Foreign(callee.language, callee.path[:-1]).known.roles

    def _functions_named(self, name: str, asker: Scope) -> list[Scope]:
        modules = self.project.mentioning(name, asker.module, defined=True)
        return [scope for module in modules for scope in module.scopes if scope.name == name and not scope.is_class]

    def _by_name(self, site: Site, stubs: list[Scope]) -> list[Scope]:
        """The methods of that name that fit a declared interface, or else that the file's imports reach."""
        owners = self.values.of(site.receiver, site.scope)
        declared = [owner.of for owner in owners if isinstance(owner, Instance)]
        is_structural = any(map(self.classes.is_structural, declared))
        if (declared and not is_structural) or (named("common-methods", site.name) and not stubs):
            return []
        if owners and all(isinstance(owner, Data | Part) and not _may_be_anything(owner) for owner in owners):
            return []
        methods = [each for each in self.classes.methods_named(site.name, site.scope) if not each.facts.is_stub]
        if is_structural and methods:
            return methods
        return self.reachable_methods(site)

    def reachable_methods(self, site: Site) -> list[Scope]:
        files = self.project.files
        reach = files[site.scope.module.path].reach
        methods = self.classes.methods_named(site.name, site.scope)
        # `agent.run()` inside a `run` is another object's method.
        own = list(site.scope.enclosing()) if named("agents", last_name(site.receiver)) else []
        return [
            each for each in methods if not each.facts.is_stub and files[each.module.path] in reach and each not in own
        ]

    def invoked(self, site: Site) -> list[Scope]:
        """The functions that are given to a call, and that it runs before it ends."""
        if (found := self._invoked.get(site)) is None:
            found = self._invoked[site] = list(dict.fromkeys(self._find_invoked(site)))
        return found

    def _find_invoked(self, site: Site) -> Iterator[Scope]:
        has_engine = self.project.files[site.scope.module.path].group.may("unit", site.name)
        if has_engine and self.callees(site).has_role("unit"):
            callees = self.callees(site)
            # child.triggerAndWait() runs what `child` was declared with.
            for each in [site, *(built for callee in callees.foreign for built in callee.sites[-1:])]:
                yield from self.given(each) or self._named_by(each)
            return
        given = [(arg, functions) for arg in site.arguments if (functions := self._runnable(arg, site.scope))]
        if not given or self._only_registers(site, callees := self.callees(site)):
            return
        for arg, functions in given:
            if not callees.functions or any(self._may_call(site, arg, callee) for callee in callees.functions):
                yield from functions
                yield from (thunk for each in functions if site.name == "map" for thunk in thunks_of(each))

    def _named_by(self, site: Site) -> Iterator[Scope]:
        """The function that a unit call refers to by name: `runAction(internal.jobs.step)`, `execute("step")`."""
        first = next(iter(site.call.args), None)
        name = str(first.value) if isinstance(first, Const) else last_name(first)
        for module in self.project.mentioning(name, site.scope.module) if name.isidentifier() else ():
            for bind in module.top.names.get(name, ()):
                yield from functions_in(self.values.of(bind.value, module.top))
                yield from (function for made in module.top.sites_in(bind.value)[:1] for function in self.given(made))

    def _runnable(self, arg: Expr, scope: Scope) -> list[Scope]:
        """A function that only passes its parameter on does not take the steps of all that it is ever given."""
        if isinstance(arg, Record):
            return [
                each
                for key, body in arg.fields.items()
                if named("bodies", key) or named("callbacks", key)
                for each in self._runnable(body, scope)
            ]
        if isinstance(arg, Name) and (declaring := scope.declaring(arg.id)):
            values = [bind.value for bind in declaring.names.get(arg.id, ())]
            may_be = any(self._may_be_function(value, declaring) for value in values)
        else:
            may_be = self._may_be_function(arg, scope)
        return functions_in(self.first.values.of(arg, scope)) if may_be else []

    def _may_be_function(self, expr: Expr | None, scope: Scope) -> bool:
        if isinstance(expr, Result):
            site = scope.module.sites[expr.call]
            return site.name in ("partial", "bind") or (
                site.name not in ITERATING and any(self._is_written_function(arg, scope) for arg in site.call.args)
            )
        if isinstance(expr, Attr | Name):
            return self.project.defines(last_name(expr), scope.module)
        return isinstance(expr, Defined | Imported)

    def _is_written_function(self, expr: Expr, scope: Scope) -> bool:
        return isinstance(expr, Defined) or (isinstance(expr, Name) and scope.defines(expr.id))

    def is_function(self, expr: Expr | None, scope: Scope) -> bool:
        return bool(functions_in(self.values.of(expr, scope)))

    def given(self, site: Site) -> list[Scope]:
        """Every function among a call's arguments, also in a list or an object."""
        values = tuple(value for arg in site.arguments for value in self.values.of(arg, site.scope))
        for _ in range(2):
            values += self.values.elements(tuple(value for value in values if isinstance(value, Data)))
        return list(dict.fromkeys(functions_in(values)))

    def _only_registers(self, site: Site, callees: Callees) -> bool:
        first = site.call.args[0] if site.call.args else None
        return (
            site.call.form == "jsx"
            or (isinstance(first, Const) and str(first.value).startswith("/"))
            or (not callees.functions and (_keeps_functions(site) or bool(callees.classes)))
            or any(known.roles & {"tools", "nodes", "workflow", "wraps"} or known.builds for known in callees.known)
        )

    def _may_call(self, site: Site, arg: Expr, callee: Scope) -> bool:
        for position, param in enumerate(callee.facts.params):
            if argument_for(site, callee, position) is arg:
                return isinstance(arg, Record) or any(self.uses_of_function(callee, param.name))
        return False

    def uses_of_function(self, function: Scope, name: str) -> Iterator[Site]:
        """Where a function calls its parameter `name`, or hands it to something that may. A wrapper only returns it."""
        returned = [each.value for each in function.facts.exits]
        wrappers = [each for each in function.children if any(_stands_for(value, each) for value in returned)]
        for scope in function.family():
            for site in scope.sites if not any(each in wrappers for each in scope.enclosing()) else ():
                callee = site.receiver if site.name in ("call", "apply") else site.call.callee
                passed = () if _keeps_functions(site) else site.arguments
                if any(isinstance(each, Name) and each.id == name for each in (callee, *passed)):
                    yield site

    def wrapping(self, site: Site) -> list[Site]:
        """Where the project's own decorators and helpers call the function that this call runs."""
        callees = self.callees(site).functions
        helpers = list(callees) if self.invoked(site) else []
        for function in callees:
            for decorator in function.facts.decorators:
                named_by = (
                    function.module.facts.calls[decorator.call].callee if isinstance(decorator, Result) else decorator
                )
                helpers += functions_in(self.values.of(named_by, function.parent or function))
        # const cachedAsk = memo(ask)
        helpers += [
            each for each in callees + self.invoked(site) if each.parent and each.parent.params and each.is_inline
        ]
        return [
            inner
            for helper in helpers
            for scope in helper.family()
            for inner in scope.sites
            if self.calls_parameter(inner)
        ]

    def listeners(self, site: Site) -> list[Scope]:
        """The functions that `emit("turn")` runs: those given to `on("turn", ...)`."""
        event = next(iter(site.call.args), None)
        if site.name != "emit" or not isinstance(event, Const):
            return []
        modules = self.project.mentioning("on", site.scope.module)
        listening = (each for module in modules for each in module.sites_named.get("on", ()) if len(each.call.args) > 1)
        return [
            function
            for each in listening
            if isinstance(heard := each.call.args[0], Const) and heard.value == event.value
            for function in self.given(each)
        ]

    def calls_parameter(self, site: Site) -> bool:
        """Whether what runs here is up to each caller of a named function."""
        callee = site.call.callee
        declaring = site.scope.declaring(callee.id) if isinstance(callee, Name) else None
        if declaring and named("callbacks", site.name) and _is_unpacked_option(declaring, site.name):
            return True
        if not declaring or site.name not in declaring.params or site.name in declaring.names:
            return False
        if isinstance(declaring.facts.params[declaring.params[site.name]].default, Name | Attr):
            return False
        given_to = declaring.module.sites_given.get(declaring.index, ())
        return not any(each.name in ITERATING for each in given_to)

    def runs(self, site: Site) -> list[Scope]:
        """Every function that a call runs."""
        return self.callees(site).functions + self.invoked(site)


def hints_at_store(site: Site) -> bool:
    """`cache.get(key)`, or `draft.replace(path)`: a string's `replace` takes two arguments."""
    return named("store-objects", last_name(site.receiver)) or (site.name == "replace" and len(site.arguments) == 1)


def _keeps_functions(site: Site) -> bool:
    """Whether a call's name says that it keeps the functions that it is given for later."""
    is_constructor = site.name == "__init__" or site.name[:1].isupper()
    return named("registers", site.name) or (is_constructor and not named("starters", site.name))


def _is_unpacked_option(function: Scope, name: str) -> bool:
    """`function retry({ action })`"""
    values = [bind.value for bind in function.names.get(name, ())]
    return bool(values) and all(isinstance(each, Attr) and last_name(each.of) in function.params for each in values)


def _stands_for(expr: Expr | None, function: Scope) -> bool:
    return (
        expr.scope == function.index
        if isinstance(expr, Defined)
        else isinstance(expr, Name) and expr.id == function.name
    )


def _may_be_anything(owner: Data | Part) -> bool:
    return isinstance(owner.expr, Record) or (isinstance(owner.expr, Const) and owner.expr.value is None)
