"""What one call runs."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from ax_audit.catalog.lookup import Known, named
from ax_audit.database import Reachable, forget, memo
from ax_audit.flow.code import Scope, Site
from ax_audit.flow.expressions import ITERATING, last_name, places_in
from ax_audit.resolve.bindings import Bindings
from ax_audit.resolve.kinds import (
    Data,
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
from ax_audit.resolve.lookups import chosen_methods, contracts_in, listed_jobs
from ax_audit.resolve.project import File, Project
from ax_audit.syntax.facts import Attr, Const, Defined, Expr, Imported, Index, Name, Record, Result, Text

_CALLED_AS_OBJECT = ("__call__", "forward")
_NONE: list[Any] = []
_MAY_BE_RUN = frozenset([Name, Result, Attr, Defined, Imported, Record])


@dataclass(slots=True)
class Callees:
    """What a call runs. Those in `passed` are up to the callers of its function, which give it `parameters`.

    `is_open` says that neither the project nor the catalogue knows the callee, which leaves only its name, and
    `is_guessed` that its `functions` have nothing in common with it but that name.
    """

    functions: list[Scope] = field(default_factory=list)
    classes: list[Scope] = field(default_factory=list)
    foreign: list[Foreign] = field(default_factory=list)
    passed: list[Scope] = field(default_factory=list)
    parameters: list[Parameter] = field(default_factory=list)
    is_open: bool = False
    is_outside: bool = False
    is_declared: bool = False
    is_guessed: bool = False
    has_steps: bool = False
    # Whether the catalogue says what any of the `foreign` does.
    is_listed: bool = False

    @property
    def known(self) -> list[Known]:
        return [each.known for each in self.foreign]

    def has_role(self, role: str) -> bool:
        return any(role in each.known.roles for each in self.foreign) if self.is_listed else False


def is_proxy(callee: Foreign) -> bool:
    return bool(callee.sites) and "proxies" in Foreign(callee.language, callee.path[:-1]).known.roles


def stepping(values: Sequence[Value]) -> list[Foreign]:
    """A library's functions that take a step. A model or a reply that is handed on is data."""
    functions = (each for each in values if type(each) is Foreign and not each.is_object)
    return [each for each in functions if (each.known.steps or each.known.starts) and each.path[-1] != "__call__"]


def may_guess(site: Site, open_: Callees) -> bool:
    return type(site.call.callee) is Index or (site.receiver is not None and not open_.foreign)


class Targets:
    def __init__(self, project: Project, values: Bindings) -> None:
        self._project = project
        self._values = values
        self._local = values.local
        self._classes = values.local.classes
        self._methods = memo(lambda index, name: _bodies(index.methods_named(name)))
        self._contracts = memo(contracts_in)
        self._shared: dict[tuple[Values, str, str, type], Callees] = {}
        self.called = memo(self._find_called)
        self._imported: Reachable[File, File] = Reachable(lambda file: ([file], file.imports))

    def forget(self) -> None:
        self._shared.clear()
        self._imported.start_over()
        forget(self._methods, self.called)

    def shared(self, site: Site, local: Values) -> Callees:
        """`of`, for values with no parameter among them. What no guess will change serves every call alike."""
        if (found := self._shared.get(key := (local, site.call.form, site.name, type(site.call.callee)))) is None:
            found = self.of(site, local)
            if not (found.is_open and may_guess(site, found)) and not any(map(is_proxy, found.foreign)):
                self._shared[key] = found
        return found

    def of(self, site: Site, local: Values) -> Callees:
        """`local` is what the callee holds in terms of parameters."""
        found, may_be_other = Callees(), False
        for value in local:
            if type(value) is not Parameter:
                self._add(found, value, site.call.form)
                continue
            given = self.called(self._values.callable(value), site.call.form)
            found.is_outside |= given.is_outside
            may_be_other |= found.is_outside or given.is_open
            found.classes += given.classes
            if not value.is_own(site.scope):
                found.functions += given.functions
                found.foreign += given.foreign
                continue
            found.parameters.append(value)
            found.passed += given.functions
            if site.receiver or len(self._values.givers.get(value.function, ())) < 2:
                found.foreign += given.foreign
        if len(found.foreign) > 1:
            found.foreign = list(dict.fromkeys(found.foreign))
        known = found.known
        found.is_listed = any(each.is_listed for each in known)
        if any(each.libraries for each in known) and any(map(is_proxy, found.foreign)):
            found.functions += functions_in(tuple(self._project.index(site.scope.module).scopes_named(site.name)))
        found.is_declared = any(function.facts.is_stub for function in found.functions)
        if found.functions:
            found.functions = _bodies(found.functions) if site.name != "bind" else []
        if found.passed:
            found.passed = [each for each in _bodies(found.passed) if each not in found.functions]
        # In `(model | parser).invoke(...)`, a known parser says nothing of an unknown model.
        is_known = (
            found.functions
            or found.passed
            or found.classes
            or (found.is_listed if may_be_other else any(each.is_library for each in known))
        )
        found.is_open = not is_known
        return _compact(found)

    def _find_called(self, values: Values, form: str) -> Callees:
        """What a call of any of the values runs. Many calls share the answer, so it must not be changed."""
        found = Callees(is_outside=Parameter in map(type, values))
        found.is_open = not any(type(each) is not Foreign or each.known.is_library for each in values)
        for value in values:
            self._add(found, value, form)
        found.has_steps = any(known.steps for known in found.known)
        return _compact(found)

    def _add(self, found: Callees, value: Value, form: str) -> None:
        if type(value) is Foreign:
            found.foreign.append(value.as_callee(form))
        elif type(value) is Scope and value.is_class:
            found.classes.append(value)
            found.functions += functions_in(self._local.members((Instance(value, exact=True),), "__init__"))
            found.foreign += self._classes.library_bases(value)
        elif type(value) is Scope:
            found.functions.append(value)
        elif isinstance(value, (Instance, Namespace)):
            for name in _CALLED_AS_OBJECT if isinstance(value, Instance) else ("default",):
                members = self._local.members((value,), name)
                found.functions += functions_in(members)
                found.foreign += foreign_in(members) if name == "__call__" else ()

    def by_name(self, site: Site, callees: Callees) -> None:
        """Settles an open call on the methods of its name that fit a declared interface, or that its imports reach."""
        if not (methods := self._methods(self._project.index(site.scope.module), site.name)):
            return
        declared = [owner.of for owner in self._values.objects(site.receiver, site.scope) if type(owner) is Instance]
        interfaces = [cls for cls in declared if self._classes.is_structural(cls)]
        if named("plain-methods", site.name):
            # `calls.push(call)`, where a list stands for its elements.
            interfaces = [cls for cls in interfaces if any(site.name in at.names for at in self._classes.lineage(cls))]
        if interfaces:
            fitting = (each for each in methods if any(self._classes.fits(each, cls) for cls in interfaces))
            callees.functions = [each for each in fitting if _takes(each, site)]
        elif not (declared or named("common-methods", site.name) or self._is_on_plain_data(site)):
            # `agent.run()` inside a `run` is another object's method.
            files, imported = self._project.files, self._imported
            reach = imported.bits([files[site.scope.module.path]])
            near = (each for each in methods if _takes(each, site) and reach & imported.bit(files[each.module.path]))
            callees.functions = [each for each in near if each not in site.scope.enclosing]
            if not callees.functions or site.name == site.scope.name:
                callees.functions = _bodies(callees.functions + self._by_contract(site, methods, reach))
            callees.is_guessed = bool(callees.functions)
        callees.is_open = not callees.functions

    def _by_contract(self, site: Site, methods: list[Scope], reach: int) -> list[Scope]:
        """The methods whose file, like the caller's, reaches a declaration of theirs that has no body."""
        files, imported = self._project.files, self._imported
        homes = self._contracts(self._project.index(site.scope.module)).get(site.name, ())
        shared = reach & sum(imported.bit(files[each.module.path]) for each in homes)
        others = (each for each in methods if shared and each not in site.scope.enclosing and _takes(each, site))
        return [each for each in others if shared & imported.bits([files[each.module.path]])]

    def by_lookup(self, site: Site, callees: Callees) -> Callees | None:
        chosen = chosen_methods(self._project, self._values, site)
        fitting = chosen and [each for each in _bodies(chosen) if _takes(each, site)]
        return replace(callees, functions=fitting, is_guessed=True, is_open=False) if fitting else None

    def _is_on_plain_data(self, site: Site) -> bool:
        owners = self._values.of(site.receiver, site.scope)
        return bool(owners) and all(map(_is_plain_data, owners))

    def by_key(self, site: Site, callee: Index, callees: Callees) -> None:
        """`client[method](...)`, where the callers say which method."""
        objects = tuple(each for each in self._values.of(callee.of, site.scope) if isinstance(each, Instance))
        for key in self._values.of(callee.key, site.scope) if objects else ():
            if isinstance(key, Data) and isinstance(key.expr, Const) and isinstance(key.expr.value, str):
                methods = functions_in(self._values.members(objects, key.expr.value))
                callees.functions = callees.functions + _bodies(methods)
        callees.is_open = not callees.functions

    def run_by_library(self, site: Site, callees: Callees) -> Values:
        """The functions and parameters that a call with no body in sight is given, and runs before it ends."""
        if callees.has_role("unit"):
            # child.triggerAndWait() runs what `child` was declared with.
            calls = [site, *(built for callee in callees.foreign for built in callee.sites[-1:])]
            return tuple(function for each in calls for function in self.given(each) or self._named_by(each))
        if callees.functions or callees.passed or callees.classes:
            return ()
        if site.receiver and named("runs-by-name", site.name):
            return tuple(self._named_by(site))
        is_runner = named("runs-functions", site.name)
        if callees.parameters and not site.receiver and not is_runner:
            return ()
        may_be_parameter = is_runner or callees.has_role("fan-outs")
        if not may_be_parameter and not self._may_hold_function(site.arguments, site.scope):
            return ()
        # `Promise.all(jobs)` waits for what is running already.
        is_gathering = last_name(site.receiver) == "Promise" and named("gathers", site.name)
        if is_gathering or (named("registers", site.name) and not _queues_job(site, callees)):
            return tuple(listed_jobs(site))
        handlers = [arg for name, arg in site.call.keywords.items() if named("ui-events", name)]
        given = {arg: self._runnable(arg, site, may_be_parameter) for arg in site.arguments if arg not in handlers}
        found = [value for values in given.values() for value in values]
        if not found or _only_registers(site, callees) or _sets_handler(site, callees, given):
            return ()
        # `items.map((item) => () => work(item))` lists jobs for a limiter to run.
        thunks = (each for function in functions_in(tuple(found)) for each in _thunks_of(function))
        return (*found, *(thunks if site.name == "map" else ()))

    def _may_hold_function(self, args: tuple[Expr, ...], scope: Scope) -> bool:
        for arg in args:
            if type(arg) in _MAY_BE_RUN and (type(arg) is Record or self._may_be_function(arg, scope)):
                return True
        return False

    def _runnable(self, arg: Expr, site: Site, may_be_parameter: bool) -> Values:
        scope = site.scope
        if type(arg) is Record:
            bodies = (body for key, body in arg.fields.items() if named("bodies", key))
            return tuple(each for body in bodies for each in self._runnable(body, site, may_be_parameter))
        if not may_be_parameter and not self._may_be_function(arg, scope):
            return ()
        values = self._local.of(arg, scope)
        kept = (each for each in values if type(each) is Parameter and may_be_parameter and not _is_called(each))
        return (*functions_in(values), *kept, *(stepping(values) if may_be_parameter else ()))

    def _may_be_function(self, expr: Expr | None, scope: Scope) -> bool:
        if type(expr) is Name and (declaring := scope.declaring(expr.id)):
            for bind in declaring.names.get(expr.id, ()):
                if type(bind.value) is not Name and self._may_be_function(bind.value, declaring):
                    return True
            return False
        if type(expr) is Result:
            site = scope.module.sites[expr.call]
            written = (type(arg) is Defined or (type(arg) is Name and scope.defines(arg.id)) for arg in site.call.args)
            return site.name in ("partial", "bind") or (site.name not in ITERATING and any(written))
        if type(expr) is Attr:
            return self._project.index(scope.module).defines(expr.name)
        return type(expr) is Defined or type(expr) is Imported

    def given(self, site: Site) -> list[Scope]:
        """Every function among a call's arguments, also in a list or an object."""
        values = self._values.all(site.arguments, site.scope)
        for _ in range(2):
            values += self._values.elements(tuple(value for value in values if isinstance(value, Data)))
        return list(dict.fromkeys(functions_in(values)))

    def _named_by(self, site: Site) -> Iterator[Scope]:
        """The function that a unit call refers to by name: `runAction(internal.jobs.step)`, `execute("step")`."""
        first = next(iter(site.call.args), None)
        literals = (each.expr for each in self._values.of(first, site.scope) if isinstance(each, Data))
        names = [str(each.value) for each in literals if isinstance(each, Const)] or [last_name(first)]
        index = self._project.index(site.scope.module)
        for name in filter(str.isidentifier, names):
            yield from (each for each in index.scopes_named(name) if each.facts.decorators and not each.is_class)
            for top in (module.top for module in index.modules if name in module.top.names):
                for bind in top.names[name]:
                    yield from functions_in(self._local.of(bind.value, top))
                    yield from (function for made in top.sites_in(bind.value)[:1] for function in self.given(made))


def _compact(callees: Callees) -> Callees:
    """There is one for each call, and most of its lists are empty. None is added to in place from here on."""
    callees.functions, callees.classes = callees.functions or _NONE, callees.classes or _NONE
    callees.foreign, callees.passed = callees.foreign or _NONE, callees.passed or _NONE
    callees.parameters = callees.parameters or _NONE
    return callees


def _bodies(functions: list[Scope]) -> list[Scope]:
    if len(functions) > 1:
        functions = sorted(set(functions), key=lambda each: each.order)
    return [function for function in functions if not function.facts.is_stub]


def _takes(method: Scope, site: Site) -> bool:
    """Whether a method can be called with these arguments."""
    params = method.facts.params
    if any(param.kind in ("rest", "options") for param in params):
        return True
    return len(site.call.args) <= len(params) and all(name in method.params for name in site.call.keywords)


def _is_plain_data(owner: object) -> bool:
    if not isinstance(owner, (Data, Part)):
        return False
    return not isinstance(owner.expr, Record) and not (isinstance(owner.expr, Const) and owner.expr.value is None)


def _is_called(parameter: Parameter) -> bool:
    return any(isinstance(step, Site) for step in parameter.path)


def _only_registers(site: Site, callees: Callees) -> bool:
    """Whether a library's call keeps the functions that it is given for later."""
    first = site.call.args[0] if site.call.args else None
    is_constructor = site.name == "__init__" or site.name[:1].isupper()
    return (
        site.call.form == "jsx"
        # server.tool(name)(function)
        or type(site.call.callee) is Result
        or (isinstance(first, Const) and str(first.value).startswith("/"))
        or (is_constructor and not named("starters", site.name))
        or any(named("schedulers", each.path[0]) for each in callees.foreign)
        or any(known.roles & {"tools", "nodes", "workflow", "wraps"} or known.builds for known in callees.known)
    )


def _sets_handler(site: Site, callees: Callees, given: dict[Expr, Values]) -> bool:
    """`app.event("mention", (event) => ...)`: the function needs an argument, and the call has none to give it."""
    is_runner = named("runs-functions", site.name) or named("runs-at-once", site.name) or named("starters", site.name)
    if is_runner or site.name in ITERATING or callees.is_listed:
        return False
    data = (arg for arg, functions in given.items() if not functions and not isinstance(arg, (Const, Text, Record)))
    functions = (each for functions in given.values() for each in functions)
    is_fit = all(last_name(arg).isupper() for arg in data) and all(map(_needs_argument, functions))
    return is_fit and not (site.scope.parent and _is_used(site))


def _is_used(site: Site) -> bool:
    """`return parsed.andThen((plan) => ...)` goes on to the function's result."""
    scope = site.scope
    uses = [*(each.value for each in scope.facts.binds), *(each.value for each in scope.facts.exits)]
    return site in scope.sites_in(*uses, *(each for other in scope.sites for each in other.operands))


def _needs_argument(function: Value) -> bool:
    """A spinner or a span that it is given is only called on."""
    if type(function) is not Scope:
        return False
    used = [arg for scope in function.family() for site in scope.sites for arg in site.arguments]
    used += (bind.value for bind in function.facts.binds if bind.value)
    return not function.params.keys().isdisjoint(places_in(function.module.facts, used))


def _queues_job(site: Site, callees: Callees) -> bool:
    """`queue.add(() => work(item))`, on a library's queue. The language's own sets only keep what they are given."""
    return site.name == "add" and any(each.was_called and each.path[0] != "builtins" for each in callees.foreign)


def _thunks_of(function: Scope) -> Iterator[Scope]:
    for each in function.facts.exits:
        if isinstance(each.value, Defined) and not (returned := function.module.scopes[each.value.scope]).params:
            yield returned
