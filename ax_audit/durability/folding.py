"""One finding for each fix: a run that is reached only from inside other runs belongs to them."""

from collections.abc import Iterator

from ax_audit.durability.engines import Engines
from ax_audit.durability.graphs import graph_of
from ax_audit.durability.run import Run
from ax_audit.durability.runs import Runs
from ax_audit.durability.setups import calls_matching
from ax_audit.program.code import Scope, Site
from ax_audit.program.kinds import foreign_in
from ax_audit.program.program import Program

_FARTHEST_NODE = 3


def _inherits(run: Run) -> bool:
    """Whether a part takes the store of its graph, which it can opt out of."""
    return run.setup is not None and not run.setup.holds(run.setup.runner.store.off_if)


class Folding:
    def __init__(self, program: Program, runs: Runs, engines: Engines) -> None:
        self._program = program
        self._runs = runs
        self._engines = engines
        self._parents: dict[Run, list[Run]] = {}
        self._tops: dict[Run, list[Run]] = {}
        self._members: dict[Run, tuple[set[Site], set[Scope]]] = {}

    def tops(self, run: Run) -> list[Run]:
        """The outermost runs that this one is folded into, or none where it stands by itself."""
        if run not in self._tops:
            above = list(self.parents(run))
            for each in above:
                above += [parent for parent in self.parents(each) if parent not in above]
            tops = [each for each in above if not self.parents(each)]
            # Runs that only reach each other each stand by themselves, with what is written inside them.
            if above and not tops and (outer := self._enclosing(run.scope, run.start, run.end, run)):
                tops = self.tops(outer[0]) or outer
            self._tops[run] = tops
        return self._tops[run]

    def included(self, top: Run) -> list[Run]:
        """The runs that are folded into `top`."""
        steps = self._program.steps
        scopes = list(top.scopes())
        found = [run for run in self._peers(top) if run is not top]
        for scope in scopes:
            found += self._runs.of(scope)
            for site in top.sites if scope is top.scope else scope.sites:
                if steps.direct(site):
                    makers = (each for callee in self._program.calls.callees(site).foreign for each in callee.sites)
                    found += filter(None, map(self._runs.framework, makers))
                if steps.at(site):
                    scopes += [each for each in steps.any.nearest(self._program.calls.runs(site)) if each not in scopes]
        return [run for run in dict.fromkeys(found) if not run.guard and top in self.tops(run)]

    def parents(self, run: Run) -> list[Run]:
        if run not in self._parents:
            self._parents[run] = self._find_parents(run)
        return self._parents[run]

    def _find_parents(self, run: Run) -> list[Run]:
        if run.setup is None:
            return self._enclosing(run.scope, run.start, run.end, run) or self._above(run.scope, run)
        if twin := self._twin(run):
            return [twin]
        peers = self._peers(run) if _inherits(run) else []
        graphs = [other for other in peers if other is not run and run.setup.site in self._parts(other)[0]]
        found = list(graphs)
        starts = run.setup.starts or ([] if graphs else [run.setup.site])
        for site in starts:
            # An opening turn belongs to the loop that carries the same conversation on.
            beside = [site, *(each for each in starts if each.scope is site.scope)]
            around = (
                self._graphs_running(run, site)
                or [
                    outer
                    for each in beside
                    for outer in self._enclosing(site.scope, each.call.start, each.call.end, run)
                ][:1]
            )
            if not (around := around or self._above(site.scope, run)):
                return []
            found += around
        return list(dict.fromkeys(found))

    def _enclosing(self, scope: Scope, start: int, end: int, run: Run) -> list[Run]:
        around = [
            other
            for other in self._runs.written(scope)
            if other is not run
            and not other.guard
            and other.start <= start
            and end <= other.end
            and (
                other.kind != "loop"
                or other.form == "recursion"
                or any(s.call.start <= end and start <= s.call.end for s in other.sites)
            )
            and ((other.start, other.end) != (run.start, run.end) or other.line < run.line or run.setup)
        ]
        return sorted(around, key=lambda other: other.end - other.start)[:1]

    def _above(self, start: Scope, run: Run) -> list[Run]:
        """The runs that every chain of callers passes through first, or none if one chain passes through none."""
        found: list[Run] = []
        scopes = [start]
        for scope in scopes:
            if not scope.parent or self._engines.unit_of(scope):
                return []
            callers = [site for site in self._program.calls.callers(scope) if scope not in site.scope.enclosing()]
            places = [(site.scope, site.call.start, site.call.end) for site in callers]
            if not places and (not (inside := self._defined_in_loop(scope, run))):
                return []
            found += [] if places else inside
            for caller, begins, ends in places:
                if around := self._enclosing(caller, begins, ends, run):
                    found += around
                elif caller not in scopes and not (caller is run.scope and run.holds(begins)):
                    scopes.append(caller)
        return list(dict.fromkeys(found))

    def _defined_in_loop(self, scope: Scope, run: Run) -> list[Run]:
        if not scope.parent or scope.parent.is_class or scope.module.sites_given.get(scope.index):
            return []
        around = (other for other in self._runs.written(scope.parent) if other.block and not other.guard)
        return [other for other in around if other is not run and other.holds(scope.body.start)][:1]

    def _peers(self, run: Run) -> list[Run]:
        """The runs of the same framework, and of those that the same server hosts."""
        if not run.setup:
            return []
        runners = list(run.setup.library.runs)
        if manifest := run.setup.runner.host.manifest:
            libraries = self._program.project.files[run.scope.module.path].group.libraries
            runners += [each for library in libraries for each in library.runs if each.host.manifest == manifest]
        patterns = tuple(pattern for runner in runners for pattern in runner.call)
        found = map(self._runs.framework, calls_matching(self._program, run.setup.site, patterns))
        return [other for other in found if other and not other.guard]

    def _parts(self, run: Run) -> tuple[set[Site], set[Scope]]:
        """The calls that built what a graph or team is made of, and its node functions."""
        if run not in self._members and run.setup:
            graph = graph_of(run.setup)
            built = {site for node in graph.objects for site in node.sites} | set(run.setup.options.sites)
            inherits = bool(run.setup.runner.start) and bool(run.setup.runner.host.manifest)
            self._members[run] = built - set(run.setup.made_by), set(graph.functions if inherits else ())
        return self._members[run]

    def _graphs_running(self, run: Run, site: Site) -> list[Run]:
        """A graph that is started in a node of another has that one's store."""
        if not run.setup or not run.setup.runner.host.manifest or not _inherits(run):
            return []
        scopes = list(self._scopes_above(site.scope, _FARTHEST_NODE))
        graphs = [other for other in self._hosting_peers(run) if other is not run]
        return [other for other in graphs if any(scope in self._parts(other)[1] for scope in scopes)]

    def _hosting_peers(self, run: Run) -> list[Run]:
        assert run.setup
        libraries = self._program.project.files[run.scope.module.path].group.libraries
        patterns = tuple(
            p for library in libraries for r in library.runs if r.nodes and r.host.manifest for p in r.call
        )
        found = map(self._runs.framework, calls_matching(self._program, run.setup.site, patterns))
        return [other for other in found if other and not other.guard]

    def _scopes_above(self, scope: Scope, hops: int) -> Iterator[Scope]:
        yield scope
        for site in self._program.calls.callers(scope) if hops and scope.parent else ():
            yield from self._scopes_above(site.scope, hops - 1)

    def _twin(self, run: Run) -> Run | None:
        """An earlier start of the same agent in the same function, such as the one before an approval."""
        assert run.setup
        if run.setup.runner.start:
            return None
        subject = self._subject(run.setup.site)
        for site in run.scope.sites:
            if site is run.setup.site:
                break
            if site.name == run.setup.site.name and subject and self._subject(site) == subject:
                if (other := self._runs.framework(site)) and not other.guard:
                    return other
        return None

    def _subject(self, site: Site) -> set[Site]:
        values = (
            value
            for expr in (site.receiver, *site.call.args[:1])
            for value in self._program.values.of(expr, site.scope)
        )
        return {each for value in foreign_in(tuple(values)) for each in value.sites[:1]}
