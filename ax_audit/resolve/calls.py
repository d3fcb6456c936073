"""The call graph of a group of files, made whole when any of its calls is first asked about.

A function that calls its parameter does not run all that it is ever given. Its summary says which parameters it calls,
and each call of it *hands* it the functions of that call alone.
"""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from ax_audit.database import Database, Table, memo
from ax_audit.flow.code import Module, Scope, Site
from ax_audit.resolve.bindings import Bindings
from ax_audit.resolve.channels import Channels
from ax_audit.resolve.index import Index
from ax_audit.resolve.kinds import Foreign, Parameter, Values, functions_in
from ax_audit.resolve.project import Project
from ax_audit.resolve.routes import handlers_of
from ax_audit.resolve.targets import Callees, Targets, stepping
from ax_audit.resolve.values import Evaluator
from ax_audit.syntax import facts
from ax_audit.syntax.facts import Expr

Chain = tuple[Site, ...]
_NOTHING, BUILTIN = Callees(), Callees(is_open=True)


class Way(NamedTuple):
    """A function that a call runs, and the calls inside the project's helpers through which it does."""

    function: Scope
    through: Chain = ()


class Calls:
    def __init__(self, project: Project, database: Database) -> None:
        self.project = project
        self.values = Bindings(project, Evaluator(project, database))
        self.classes = self.values.local.classes
        self._targets = Targets(project, self.values)
        self.given = self._targets.given
        self.catalogued = memo(self._find_catalogued)
        self.wrappers = memo(lambda function: list(self._wrappers(function)))
        self._callees = Table(self._link_for)
        self.callees: Callable[[Site], Callees] = self._callees.__getitem__
        self._channels = Channels(project, self.values.local, self.callees)
        self._linked: set[Index] = set()
        self._callers: dict[Scope, dict[Site, None]] = {}
        self._handed: dict[Site, dict[Scope, Chain]] = {}
        self._settled_on: dict[Site, list[Values]] = {}
        self._wrapped: dict[Site, Chain] = {}
        self._handed_foreign: dict[Site, list[Foreign]] = {}
        self._uses: dict[Site, dict[Parameter, Chain]] = {}
        # The summaries: the parameters that each function calls before it returns, each with one way to that call.
        self._called: dict[Scope, dict[Parameter, Chain]] = {}

    def link(self, module: Module) -> Index:
        index = self.project.index(module)
        if index not in self._linked:
            for each in (index.base, index):
                if each and each not in self._linked:
                    self._linked.add(each)
                    self._link(each)
        return index

    def _find_catalogued(self, index: Index) -> list[Site]:
        """The calls that the catalogue says something of."""
        return [site for site in index.sites if self.callees(site).is_listed]

    def candidates(self, index: Index, is_apt: Callable[[str], bool]) -> list[Site]:
        """The calls of a known library, and those with an apt name."""
        names, listed = set(filter(is_apt, index.names)), set(self.catalogued(index))
        return [site for site in index.sites if site.name in names or site in listed]

    def _link_for(self, site: Site) -> Callees:
        self.link(site.scope.module)
        if (found := self._callees.get(site)) is None:
            raise KeyError(site)
        return found

    def callers(self, function: Scope) -> list[Site]:
        """The calls that run a function, directly or by being handed it. A test calls only its own functions."""
        self.link(function.module)
        return list(self._callers.get(function, ()))

    def handed(self, site: Site) -> dict[Scope, Chain]:
        """The functions that are given to a call, and that it runs before it ends."""
        return self._handed.get(site, {})

    def handed_foreign(self, site: Site) -> list[Foreign]:
        """The same for a library's functions: `patiently(client.messages.create)`."""
        return self._handed_foreign.get(site, [])

    def uses(self, site: Site) -> dict[Parameter, Chain]:
        """The parameters of the functions around a call that it calls, or hands on to be called."""
        return self._uses.get(site, {})

    def runs(self, site: Site) -> list[Scope]:
        """The functions that a call runs, whoever called its own function."""
        functions = self.callees(site).functions
        return [*functions, *self._handed[site]] if site in self._handed else functions

    def ways(self, site: Site, with_passed: bool = False) -> list[Way]:
        """`runs`, and `with_passed` also what any caller passes in."""
        found = [Way(function) for function in self.callees(site).functions]
        found += map(Way._make, self.handed(site).items())
        if wrapper := self._wrapped.get(site):
            found = [Way(each, wrapper) if each is not wrapper[0].scope else Way(each) for each, _ in found]
        for parameter, chain in self.uses(site).items() if with_passed else ():
            found += (Way(function, chain) for function in self.callables(self.values.callable(parameter), site))
        return found

    def callables(self, values: Values, site: Site) -> list[Scope]:
        found = self._targets.called(values, site.call.form)
        return [function for function in found.functions if not function.facts.is_stub]

    def is_function(self, expr: Expr | None, scope: Scope) -> bool:
        return bool(functions_in(tuple(self.values.objects(expr, scope))))

    def _wrappers(self, function: Scope) -> Iterator[Site]:
        """Where the project's own decorators call a function."""
        for decorator in function.facts.decorators:
            for wrap in functions_in(self.values.local.of(decorator, function.parent or function)):
                sites = (site for scope in wrap.family() for site in scope.sites)
                yield from (site for site in sites if function in self.callees(site).passed)

    def _link(self, index: Index) -> None:
        values, local = self.values, self.values.local
        self.classes.subclasses(index)
        for scope in (each for each in index.scopes if each.facts.decorators):
            for decorator in functions_in(local.all(scope.facts.decorators, scope.parent or scope)):
                if not scope.module.is_test or scope.module is decorator.module:
                    values.decorated.setdefault(decorator, []).append(scope)
        symbolic: dict[Site, Values] = {}
        for site in index.sites:
            if local.results.is_builtin(site):
                self._callees[site] = BUILTIN
                continue
            held = local.of(site.call.callee, site.scope)
            if Parameter in map(type, held):
                symbolic[site] = held
                self._callees[site] = _NOTHING
            else:
                self._set(site, self._targets.shared(site, held))
        # A method that no function has, or that every dictionary has, is much work for few callers. It comes last.
        late = {site: held for site, held in symbolic.items() if not any(map(values.may_be_function, held))}
        early = {site: held for site, held in symbolic.items() if site not in late}
        self._solve(index, early)
        self._guess(index, lambda site: site not in late)
        self._solve(index, early)
        self._settle(late)
        self._guess(index, late.__contains__)
        self._summarise(index)
        if not index.base:
            self._free(index)

    def _free(self, index: Index) -> None:
        """Linking asks about every function, and judging about few. That is most of a large project's memory."""
        self._settled_on.clear()
        self._targets.forget()
        self.values.forget()
        for scope in index.scopes:
            scope.forget_flow()

    def _set(self, site: Site, callees: Callees) -> bool:
        """Says whether that gives any function a new caller."""
        self._callees[site] = callees
        is_new = False
        for function in (*callees.functions, *callees.passed):
            is_new |= self.values.add_giver(function, site)
        for cls in callees.classes:
            for each in self.classes.lineage(cls):
                is_new |= self.values.add_giver(each, site)
        return is_new

    def _solve(self, index: Index, symbolic: dict[Site, Values]) -> None:
        """A call of a parameter runs what the callers give, and is then a caller itself."""
        while True:
            if not index.base:
                self.values.start_over()
            if not self._settle(symbolic) or index.base:
                break

    def _settle(self, symbolic: dict[Site, Values]) -> bool:
        is_growing = False
        for site, held in symbolic.items():
            given = [self.values.callable(each) for each in held if type(each) is Parameter]
            if self._settled_on.get(site) == given:
                continue
            self._settled_on[site] = given
            before, now = self._callees[site], self._targets.of(site, held)
            if not now.is_open or not before.functions:
                is_growing |= self._set(site, now)
        return is_growing

    def _guess(self, index: Index, is_due: Callable[[Site], bool]) -> None:
        for module in index.modules:
            for site, handler in self._channels.answered_in(module, is_due):
                self._handed.setdefault(site, {})[handler] = ()
            for site in filter(is_due, module.sites):
                if (callees := self._callees[site]) is BUILTIN:
                    self._note_handed(site, callees)
                    continue
                if (
                    callees.is_open
                    and site.receiver
                    and not callees.foreign
                    and site.name != "__init__"
                    and index.defines(site.name)
                ):
                    self._targets.by_name(site, callees)
                    self._set(site, callees)
                elif callees.is_open and type(site.call.callee) is facts.Index:
                    self._targets.by_key(site, site.call.callee, callees)
                    self._set(site, callees)
                if callees.is_open and not site.receiver and (chosen := self._targets.by_lookup(site, callees)):
                    self._set(site, callees := chosen)
                self._note_handed(site, callees)
                for route in self.project.routes.asked_by(site, self.values.local):
                    for handler in handlers_of(route, self.project.files[route.file].module, self.values.local):
                        self._handed.setdefault(site, {})[handler] = ()
                if site.name == "partial":
                    for function in functions_in(self.values.local.all(site.call.args[:1], site.scope)):
                        self.values.add_giver(function, site, is_handed=True)

    def _note_handed(self, site: Site, callees: Callees) -> None:
        for value in self._targets.run_by_library(site, callees) if callees.foreign or site.arguments else ():
            if isinstance(value, Parameter):
                self._uses.setdefault(site, {})[value] = ()
            elif isinstance(value, Scope):
                self._handed.setdefault(site, {})[value] = ()
                self.values.add_giver(value, site, is_handed=True)
            elif isinstance(value, Foreign):
                self._handed_foreign.setdefault(site, []).append(value)

    def _summarise(self, index: Index) -> None:
        """Carries each called parameter up to the calls that give it, until no summary grows."""
        waiting: list[tuple[Site, Scope, Parameter]] = []
        givers = self.values.givers
        called = memo(lambda parameter, form: self._targets.called(self.values.callable(parameter), form))

        def use(site: Site, parameter: Parameter, chain: Chain) -> None:
            given = called(parameter, site.call.form)
            if chain and chain[-1].receiver and not given.functions and given.is_outside:
                # No scanned code gives this object, so it may be any that the method is seen to be called on.
                for function in self._callees[chain[-1]].passed:
                    hand(site, function, chain)
            if not parameter.is_own(site.scope):
                for function in given.functions:
                    hand(site, function, chain)
                if given.has_steps and not (chain and chain[-1].receiver):
                    self._handed_foreign.setdefault(site, []).extend(stepping(given.foreign))
            elif given.functions or given.has_steps:
                self._uses.setdefault(site, {}).setdefault(parameter, chain)
                if parameter not in (summary := self._called.setdefault(site.scope, {})):
                    summary[parameter] = (site, *chain)
                    waiting.extend((caller, site.scope, parameter) for caller in self._callers.get(site.scope, ()))

        def hand(site: Site, function: Scope, chain: Chain) -> None:
            if function not in self.runs(site) and not function.facts.is_stub:
                self._handed.setdefault(site, {})[function] = chain
                call(site, function)

        def call(site: Site, function: Scope) -> None:
            if not site.scope.module.is_test or site.scope.module is function.module:
                self._callers.setdefault(function, {})[site] = None
            waiting.extend((site, function, parameter) for parameter in self._called.get(function, ()))

        for site in index.sites:
            callees = self._callees[site]
            for function in (*self.runs(site), *callees.classes):
                call(site, function)
            for parameter in (*callees.parameters, *self._uses.pop(site, ())):
                use(site, parameter, ())
        for site, function, parameter in waiting:
            chain = self._called[function][parameter]
            if parameter.function is not function:
                wrapper = self._wrapper_of(parameter, function, site)
                if wrapper is function:
                    self._wrapped[site] = chain
                # Away from its maker, a closure may hold the function of any call of that maker, but not of them all.
                elif not wrapper and (parameter.is_own(site.scope) or len(givers.get(parameter.function, ())) < 2):
                    use(site, parameter, chain)
                elif not wrapper and (promise := _promise_of(function, parameter.function)):
                    use(promise, parameter, chain)
                continue
            if function not in self._callees[site].functions:
                # A function that is handed on gets its arguments from whatever calls it in the end.
                for each in called(parameter, site.call.form).functions:
                    hand(site, each, chain)
                continue
            given = self.values.filled_in(parameter, site)
            for value in given:
                if type(value) is Parameter:
                    use(site, value, chain)
            found = self._targets.called(given, chain[-1].call.form)
            for each in found.functions:
                hand(site, each, chain)
            if steps := [each for each in found.foreign if each.known.steps and not chain[-1].receiver]:
                self._handed_foreign.setdefault(site, []).extend(steps)

    def _wrapper_of(self, parameter: Parameter, closure: Scope, site: Site) -> Scope | None:
        """The returned closure, at or around this one, that stands for a function which the caller has at hand."""
        wrap = parameter.function
        if parameter.path or wrap is closure or wrap in site.scope.enclosing:
            return None
        return next((each for each in closure.enclosing if each in self.values.local.returned(wrap)), None)


def _promise_of(closure: Scope, maker: Scope) -> Site | None:
    """`new Promise((done) => jobs.push(() => job().then(done)))`: the maker's caller waits for the closure."""
    inside = (each for each in closure.enclosing[1:] if each.parent is maker)
    given_to = (site for each in inside for site in maker.module.sites_given.get(each.index, ()))
    return next((site for site in given_to if site.name == "Promise"), None)
