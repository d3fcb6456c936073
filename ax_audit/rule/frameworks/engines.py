"""Which functions a durable engine replays, and which of their steps it records."""

from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from ax_audit.catalog import load_libraries
from ax_audit.catalog.schema import Engine, Library, Marks, Patterns
from ax_audit.database import memo, spreading
from ax_audit.effects.program import Program
from ax_audit.flow.code import Module, Scope, Site
from ax_audit.flow.expressions import last_name, places_in
from ax_audit.model import Place
from ax_audit.resolve.index import Index
from ax_audit.resolve.kinds import Data, Foreign, Parameter, foreign_in
from ax_audit.resolve.origins import Origin
from ax_audit.resolve.project import Group
from ax_audit.resolve.targets import is_proxy
from ax_audit.rule.frameworks.hosts import host_of, listing
from ax_audit.rule.frameworks.lasting import GivenStore, store_given
from ax_audit.rule.outcome import Outcome
from ax_audit.runs.frameworks.conditions import call_holds, setup_at
from ax_audit.runs.frameworks.matching import calls_matching, fits, makers_of
from ax_audit.runs.frameworks.options import Options, values_at
from ax_audit.runs.frameworks.setups import Setup
from ax_audit.runs.reasons import Reason
from ax_audit.syntax.facts import Const, Expr, Imported, Name, Result


class Role(NamedTuple):
    """A function that an engine runs, with the calls that declare it."""

    library: Library
    engine: Engine
    function: Scope
    declared: list[Site]
    is_unit: bool


class Engines:
    def __init__(self, program: Program) -> None:
        self._program = program
        self._adapted: dict[tuple[str, Patterns], bool] = {}
        self._callers = memo(self._find_callers)
        self._role = memo(self._find_role)
        self.unit_of = memo(self._find_unit)
        self._declaring = memo(self._find_declaring)
        self._engines_in = memo(_engines_in)

    @cached_property
    def _all_engines(self) -> list[tuple[Library, Engine]]:
        return [(library, library.engine) for library in load_libraries() if library.engine]

    def _find_unit(self, scope: Scope) -> Library | None:
        """The engine that runs a function as one unit."""
        if found := self._marked(scope, is_unit=True):
            return found.library
        return next(filter(None, map(self.unit_called, self._program.calls.callers(scope))), None)

    def unit_called(self, site: Site) -> Library | None:
        for callee in self._program.calls.callees(site).foreign:
            if "unit" in callee.known.roles or is_proxy(callee):
                return next(library for library, _ in callee.known.libraries if library.engine)
        return self._unit_on_parameter(site)

    def _unit_on_parameter(self, site: Site) -> Library | None:
        """`step.do(...)`, where `step` is an untyped parameter that a base class gives to a workflow's method."""
        program = self._program
        for library, engine in self._engines_in(program.project.group(site.scope.module)) if site.receiver else ():
            if engine.workflow.bases and site.name in engine.unit.calls:
                owners = (
                    each.function
                    for each in program.values.of(site.receiver, site.scope)
                    if isinstance(each, Parameter)
                )
                if any(self._is_marked_by_place(owner, library, engine.workflow) for owner in owners):
                    return library
        return None

    def around(self, scope: Scope) -> Role | None:
        """The nearest workflow or unit that a function is written in, or that all of its callers are in."""

        if not self._engines_in(self._program.project.group(scope.module)) and not self._nearest(scope):
            return None
        ends = (self._nearest(each) for each in spreading([scope], self._callers) if not self._callers(each))
        return first if (first := next(ends, None)) and all(ends) else None

    def _nearest(self, scope: Scope) -> Role | None:
        return next(filter(None, map(self._role, scope.enclosing)), None)

    def _find_callers(self, scope: Scope) -> list[Scope]:
        named = next((outer for outer in scope.enclosing if outer.name and not outer.is_inline), scope)
        sites = self._program.calls.callers(named) if named.parent and not self._nearest(scope) else []
        return list(dict.fromkeys(site.scope for site in sites if named not in site.scope.enclosing))

    def judge(self, scope: Scope, steps: list[Site]) -> Outcome | None:
        """What an engine's record is worth, where it records each of these steps of a function."""
        workflow = self.around(scope)
        if not workflow or workflow.is_unit or not self._records(workflow, scope, steps):
            return None
        library, store = workflow.library, self._store(workflow)
        match store.kind:
            case "durable":
                return Outcome(
                    Reason.DURABLE_ENGINE, library=library, site=store.site, place=self._declared_at(workflow)
                )
            case "volatile":
                advice = workflow.engine.advice
                return Outcome(
                    Reason.VOLATILE_STORE, library=library, subject=store.subject, site=store.site, advice=advice
                )
            case "outside":
                return Outcome(Reason.EXTERNAL_STORE, library=library, subject=store.subject)
        return None

    def _declared_at(self, workflow: Role) -> Place:
        """The call or the decorator that makes a function a workflow, or else its own first line."""
        function, library, marks = workflow.function, workflow.library, workflow.engine.workflow
        for site in self._given_to(function, library, marks):
            return Place(site.scope.module.path, site.call.name_line)
        path = function.module.path
        for scope in function.enclosing[:2]:
            for decorator in scope.facts.decorators:
                if _fits(decorator_values(self._program, scope, decorator), library, marks.decorators):
                    at = min((part.at for part in scope.parts(decorator) if isinstance(part, Name)), default=0)
                    return Place(path, self._program.project.files[path].line_at(at))
        return Place(path, function.body.line)

    def _find_role(self, scope: Scope) -> Role | None:
        workflow = self._marked(scope, is_unit=False)
        # A child workflow is one unit to its parent, and still has its own steps recorded.
        if workflow and self._is_declared(workflow):
            return workflow
        if scope.parent and (library := self.unit_of(scope)) and library.engine:
            return Role(library, library.engine, scope, [], True)
        return workflow

    def _is_declared(self, workflow: Role) -> bool:
        """Whether a function is itself called a workflow, not only its class or its file."""
        decorators = self._decorators(workflow.function)
        return bool(self._given_to(workflow.function, workflow.library, workflow.engine.workflow)) or _fits(
            decorators, workflow.library, workflow.engine.workflow.decorators
        )

    def _marked(self, scope: Scope, is_unit: bool) -> Role | None:
        outer = scope.parent or scope
        owners = [scope, outer] if outer.is_class else [scope]
        decorators = [value for each in owners for value in self._decorators(each)]
        for library, engine in self._all_engines:
            if library.language != scope.module.language:
                continue
            marks = engine.unit if is_unit else engine.workflow
            given = self._given_to(scope, library, marks)
            if given or _fits(decorators, library, marks.decorators):
                declared = given + [site for each in owners for site in _decorating(each)]
                return Role(library, engine, scope, declared, is_unit)
            if self._is_marked_by_place(scope, library, marks):
                return Role(library, engine, scope, [], is_unit)
        return None

    def _decorators(self, scope: Scope) -> list[Foreign]:
        return [value for each in scope.facts.decorators for value in decorator_values(self._program, scope, each)]

    def _given_to(self, scope: Scope, library: Library, marks: Marks) -> list[Site]:
        is_workflow = bool(library.engine and marks is library.engine.workflow)
        sites = self._declaring(self._program.calls.link(scope.module), marks.calls, is_workflow).get(scope, ())
        return [site for site in sites if fits(self._program, site, marks.calls, library)]

    def _find_declaring(self, index: Index, patterns: Patterns, is_workflow: bool) -> dict[Scope, list[Site]]:
        found: dict[Scope, list[Site]] = {}
        for site in calls_matching(self._program, index.sites[0], patterns) if index.sites else ():
            for function in self._program.calls.given(site):
                for each in (function, *(self._bodies(function) if is_workflow else ())):
                    found.setdefault(each, []).append(site)
        return found

    def _bodies(self, workflow: Scope) -> Iterator[Scope]:
        """What is given to a wrapper such as `(body) => serve((context) => body(context, db))`."""
        for site in workflow.sites:
            if not workflow.params.keys().isdisjoint(places_in(workflow.module.facts, site.arguments)):
                yield from self._program.calls.callees(site).passed

    def _is_marked_by_place(self, scope: Scope, library: Library, marks: Marks) -> bool:
        """By a directive, by its class's base, or by what its file imports."""
        module, outer = scope.module, scope.parent or scope
        directives = scope.facts.directives + (module.top.facts.directives if outer is module.top else ())
        if marks.directive and marks.directive in directives:
            return True
        if marks.bases and outer.is_class:
            return _fits(self._program.calls.classes.library_bases(outer), library, marks.bases)
        imported = self._program.project.files[module.path].foreign
        return bool(marks.module and scope.parent) and (marks.module,) in imported

    def _records(self, workflow: Role, scope: Scope, steps: list[Site]) -> bool:
        if all(self._is_unit(workflow, site) or self._has_capability(workflow, site) for site in steps):
            return True
        # An adapter is often set up where the worker starts, which need not import the workflow.
        libraries = self._program.project.files[scope.module.path].group.libraries
        return any(self._is_used(each, each.engine.adapters) for each in libraries if each.engine)

    def _is_unit(self, workflow: Role, step: Site) -> bool:
        path = self._program.steps.path(step)
        # A tool dispatcher is a step by its name, and may itself call the unit.
        path = path + [each for function in self._program.calls.runs(path[-1]) for each in function.sites]
        for hop in path:
            declarations = [[hop]] if self.unit_called(hop) else []
            if hop is not step and (unit := self._marked(hop.scope, is_unit=True)):
                declarations.append(unit.declared)
            if any(self._is_kept(workflow, sites) for sites in declarations):
                return True
        return False

    def _is_kept(self, workflow: Role, declared: list[Site]) -> bool:
        marks = workflow.engine.unit
        if any(call_holds(self._program, site, workflow.library, marks.off_if) for site in declared):
            return False
        return not marks.needs or self._asks_for(marks.needs, declared, workflow.declared)

    def _asks_for(self, options: tuple[str, ...], unit: list[Site], workflow: list[Site]) -> bool:
        """Whether a unit, or else its workflow, is given one of these options, and none of them as false."""
        for sites in (unit, workflow):
            given = [_literals(self._program, each) for each in Options(self._program, sites).origins(*options)]
            if stated := [each for each in given if each != {None}]:
                return {False} not in stated
        return False

    def _has_capability(self, workflow: Role, step: Site) -> bool:
        program, patterns = self._program, workflow.engine.capabilities
        if not self._is_used(workflow.library, patterns):
            return False
        call = program.steps.path(step)[-1]
        if not makers_of(program, call):
            return True
        options = Options(program, [call], anything=True)
        return not options.is_whole or any(fits(program, site, patterns) for site in options.sites)

    def _store(self, workflow: Role) -> GivenStore:
        program, engine = self._program, workflow.engine
        graphs = self._graphs_with(workflow)
        if not engine.store.options or self._is_served(workflow) or any(map(host_of, graphs)):
            return GivenStore("durable", "", None)
        options = Options(program, workflow.declared + self._calls_on(workflow.function))
        given = options.origins(*engine.store.options)
        given += [origin for graph in graphs for origin in graph.given(*engine.store.options)]
        if not given and options.is_open:
            return GivenStore("outside", "its store", None)
        return store_given(program, engine.store, given)

    def _is_served(self, workflow: Role) -> bool:
        return bool(listing(self._program, workflow.engine.manifest, [workflow.function, *workflow.declared]))

    def _graphs_with(self, workflow: Role) -> list[Setup]:
        """The graphs that have the function as a node, and so record its units."""
        program = self._program
        patterns = tuple(pattern for runner in workflow.library.runs if runner.nodes for pattern in runner.call)
        return [
            setup
            for added in workflow.declared
            if program.calls.callees(added).has_role("nodes")
            for site in calls_matching(program, added, patterns)
            if (setup := setup_at(program, site)) and setup.is_on(added, setup.made_by)
        ]

    def _calls_on(self, function: Scope) -> list[Site]:
        """`report.run(store=...)`, for a decorated `report`."""
        if not function.facts.decorators:
            return []
        sites = self._program.project.index(function.module).sites
        return [site for site in sites if last_name(site.receiver) == function.name]

    def _is_used(self, library: Library, patterns: Patterns) -> bool:
        """Whether any file of the project imports or calls one of these."""
        key = (f"{library.language} {library.name}", patterns)
        if key not in self._adapted:
            self._adapted[key] = bool(patterns) and any(
                _fits(list(self._library_names(file.module)), library, patterns)
                for file in self._program.project.files.values()
                if not file.source.is_test and any(each is library for each in file.libraries)
            )
        return self._adapted[key]

    def _library_names(self, module: Module) -> Iterator[Foreign]:
        for bind in module.top.facts.binds:
            if isinstance(bind.value, Imported):
                yield from foreign_in(self._program.values.of(bind.value, module.top))
        for site in module.sites:
            yield from self._program.calls.callees(site).foreign


def _engines_in(group: Group) -> list[tuple[Library, Engine]]:
    return [(library, library.engine) for library in group.libraries if library.engine]


def _literals(program: Program, origin: Origin) -> set[object]:
    """What an option may be, with each constant as its plain value."""
    values = values_at(program, [origin])
    return {each.expr.value if isinstance(each, Data) and isinstance(each.expr, Const) else ... for each in values}


def decorator_values(program: Program, scope: Scope, decorator: Expr) -> list[Foreign]:
    """A decorator is evaluated outside what it decorates."""
    return foreign_in(program.values.of(decorator, scope.parent or scope))


def _decorating(scope: Scope) -> list[Site]:
    return [scope.module.sites[each.call] for each in scope.facts.decorators if isinstance(each, Result)]


def _fits(values: list[Foreign], library: Library, patterns: Patterns) -> bool:
    return any(
        value.known.fits(patterns) and any(each is library for each, _ in value.known.libraries) for value in values
    )
