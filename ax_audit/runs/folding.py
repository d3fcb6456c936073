"""One finding for each fix: a run that is reached only from inside other runs belongs to them."""

from collections.abc import Callable, Iterable
from typing import Protocol

from ax_audit.database import closure, memo
from ax_audit.effects.program import Program
from ax_audit.flow.code import Scope, Site
from ax_audit.resolve.index import Index
from ax_audit.resolve.kinds import foreign_in
from ax_audit.resolve.links import TOOL
from ax_audit.runs.frameworks.conditions import holds
from ax_audit.runs.frameworks.graphs import graph_of
from ax_audit.runs.frameworks.matching import calls_matching, makers_of
from ax_audit.runs.frameworks.setups import Setup
from ax_audit.runs.run import Run


class Runs(Protocol):
    def of(self, scope: Scope) -> list[Run]: ...
    def written(self, scope: Scope) -> list[Run]: ...
    def set_up_at(self, site: Site) -> list[Run]: ...


def _inherits(setup: Setup) -> bool:
    """Whether a part takes the store of its graph, which it can opt out of."""
    return not holds(setup, setup.runner.store.off_if)


class Folding:
    """`is_unit` tells the functions that an engine records as a whole, whose inside no outer store keeps.

    Nor does a framework's store keep the inside of a node or a tool, so those belong only to a run that `fails`.
    """

    def __init__(
        self, program: Program, runs: Runs, is_unit: Callable[[Scope], object], fails: Callable[[Run], bool]
    ) -> None:
        self._fails = fails
        self._hosts = memo(self._find_hosts)
        self._program = program
        self._runs = runs
        self._is_unit = is_unit
        self.below = memo(self._find_below)
        self.parents = memo(self._find_parents)
        self._entered = memo(lambda scope: self._entered_by(program.steps.taken_in(scope)))
        self._parts = memo(self._find_parts)
        self._peers = memo(self._find_peers)

    def _find_below(self, top: Run) -> list[Run]:
        """The runs that `top` may lead to."""
        program = self._program

        def sites_of(scope: Scope) -> list[Site]:
            steps = program.steps.taken_in(scope)
            return [site for site in steps if site in top.sites] if scope is top.scope else steps

        def entered(scope: Scope) -> list[Scope]:
            return self._entered_by(sites_of(scope)) if scope is top.scope else self._entered(scope)

        nodes = self._hosted(top.setup) if top.setup else []
        scopes = closure([*top.scopes(), *nodes], entered)
        makers = (each for scope in scopes for site in sites_of(scope) for each in makers_of(program, site))
        found = [*(self._peers(top.setup) if top.setup else ()), *self._set_up_at(makers)]
        found += (run for scope in scopes for run in self._runs.of(scope))
        return [run for run in dict.fromkeys(found) if run is not top and not run.guard]

    def _hosted(self, setup: Setup) -> list[Scope]:
        """The nodes and the tools that a framework calls."""
        links = self._program.links.parts([setup.site, *setup.made_by, *setup.starts])
        # Of an object that is given in another role, any method may be meant for other callers.
        tools = (function for function, role in links if role == TOOL or not function.owner)
        return [*graph_of(setup).functions, *filter(self._program.steps.steps_in, tools)]

    def _find_hosts(self, index: Index) -> dict[Scope, list[Run]]:
        calls = self._program.calls
        found: dict[Scope, list[Run]] = {}
        builds = (site for site in calls.catalogued(index) if any(each.builds for each in calls.callees(site).known))
        for run in self._set_up_at(builds):
            for function in self._hosted(run.setup) if run.setup else ():
                found.setdefault(function, []).append(run)
        return found

    def _hosting(self, scope: Scope, run: Run) -> list[Run]:
        hosts = self._hosts(self._program.calls.link(scope.module)).get(scope, [])
        return hosts if run not in hosts and all(map(self._fails, hosts)) else []

    def _entered_by(self, sites: list[Site]) -> list[Scope]:
        steps, found = self._program.steps, list[Scope]()
        for site in sites:
            found += (way.function for way in steps.below(site))
            # A function that takes its steps on a client that it is given.
            found += filter(steps.taken_in, self._program.calls.callees(site).functions)
        return list(dict.fromkeys(found))

    def _find_parents(self, run: Run) -> list[Run]:
        """The runs that every way into this one passes through last, or none if one way passes through none."""
        if (setup := run.setup) is None:
            return self._around(run) or self._above(run.scope, run)
        if twin := self._twin(run, setup):
            return [twin]
        peers = self._peers(setup) if _inherits(setup) else []
        graphs = [other for other in peers if other is not run and setup.site in self._parts(other)[0]]
        found = list(graphs)
        starts = setup.starts
        for site in starts or ([] if graphs else run.sites):
            # An opening turn belongs to the loop that carries the same conversation on.
            way = setup.way_to(site)
            beside = [site, *(each for each in starts if each.scope is site.scope), *way[1:]]
            enclosing = [outer for each in beside for outer in self._holding(each, run)][:1]
            if not (around := self._graphs_running(run, setup, site) or enclosing or self._above(way[-1].scope, run)):
                return []
            found += around
        return list(dict.fromkeys(found))

    def _around(self, run: Run) -> list[Run]:
        """The innermost run of the same function that holds this one."""
        around = [
            other
            for other in self._runs.written(run.scope)
            if other is not run and not other.guard and other.start <= run.start and run.end <= other.end
            if (other.start, other.end) != (run.start, run.end) or other.line < run.line
            if set(run.steps) <= set(other.sites) or run.steps[0].scope is not run.scope
            if not (other.form == "fan-out" and run.form != "fan-out")
        ]
        return sorted(around, key=lambda other: other.end - other.start)[:1]

    def _holding(self, site: Site, run: Run) -> list[Run]:
        around = [other for other in self._runs.written(site.scope) if other is not run and not other.guard]
        return sorted((other for other in around if site in other.sites), key=lambda other: other.end - other.start)[:1]

    def _above(self, start: Scope, run: Run) -> list[Run]:
        calls = self._program.calls
        found: list[Run] = []
        scopes = {start: None}
        waiting = [start]
        for scope in waiting:
            if not scope.parent or self._is_unit(scope):
                return []
            callers = [site for site in calls.callers(scope) if scope not in site.scope.enclosing]
            if not callers:
                if not (inside := self._defined_in_loop(scope, run) or self._hosting(scope, run)):
                    return []
                found += inside
            for site in callers:
                # A function that is handed to a helper runs inside the helper's loops.
                through = reversed((site, *calls.handed(site).get(scope, ())))
                if around := next(filter(None, (self._holding(each, run) for each in through)), None):
                    found += around
                elif site.scope not in scopes and site not in run.sites:
                    scopes[site.scope] = None
                    waiting.append(site.scope)
        return list(dict.fromkeys(found))

    def _defined_in_loop(self, scope: Scope, run: Run) -> list[Run]:
        if not scope.parent or scope.parent.is_class or scope.module.sites_given.get(scope.index):
            return []
        around = (other for other in self._runs.written(scope.parent) if other.loop and not other.guard)
        return [other for other in around if other is not run and other.holds(scope.body.start)][:1]

    def _find_peers(self, setup: Setup) -> list[Run]:
        """The runs of the same framework, and of those that the same server hosts."""
        runners = list(setup.library.runs)
        if manifest := setup.runner.host.manifest:
            libraries = self._program.project.group(setup.site.scope.module).libraries
            runners += [each for library in libraries for each in library.runs if each.host.manifest == manifest]
        patterns = tuple(pattern for runner in runners for pattern in runner.call)
        return self._set_up_at(calls_matching(self._program, setup.site, patterns))

    def _set_up_at(self, sites: Iterable[Site]) -> list[Run]:
        return [run for site in sites for run in self._runs.set_up_at(site) if not run.guard]

    def _find_parts(self, run: Run) -> tuple[set[Site], set[Scope]]:
        """The calls that built what a graph or team is made of, and the functions that its nodes run."""
        assert run.setup
        setup, steps = run.setup, self._program.steps
        graph = graph_of(setup)
        built = {site for node in graph.objects for site in node.sites} | set(setup.options.sites)
        nodes = graph.functions if setup.runner.start and setup.runner.host.manifest else []
        reached = closure(
            nodes, lambda each: (way.function for site in steps.taken_in(each) for way in steps.below(site))
        )
        return built - set(setup.made_by), set(reached)

    def _graphs_running(self, run: Run, setup: Setup, site: Site) -> list[Run]:
        """A graph that is started in a node of another has that one's store."""
        if not setup.runner.host.manifest:
            # A crew that a flow's own method starts is one of that flow's steps.
            return [
                other
                for other in self._peers(setup)
                if other.setup
                and not other.setup.runner.start
                and other is not run
                and other.setup.runner.nodes
                and site in other.steps
            ]
        if not _inherits(setup):
            return []
        return [other for other in self._peers(setup) if other is not run and site.scope in self._parts(other)[1]]

    def _twin(self, run: Run, setup: Setup) -> Run | None:
        """An earlier start of the same agent in the same function, such as the one before an approval."""
        if setup.runner.start or setup.callers or not (subject := self._subject(setup.site)):
            return None
        earlier = (site for site in run.scope.sites if site.index < setup.site.index and site.name == setup.site.name)
        twins = self._set_up_at(site for site in earlier if self._subject(site) == subject)
        return next((other for other in twins if other.scope is run.scope), None)

    def _subject(self, site: Site) -> set[Site]:
        values = self._program.values.all([each for each in (site.receiver, *site.call.args[:1]) if each], site.scope)
        return {each for value in foreign_in(values) for each in value.sites[:1]}
