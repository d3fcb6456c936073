"""The runs of frameworks, with their guards: one for a set-up, or one for each way into a shared one."""

from collections.abc import Callable
from dataclasses import replace

from ax_audit.database import memo
from ax_audit.effects.program import Program
from ax_audit.flow.code import Scope, Site
from ax_audit.model import Result
from ax_audit.rule.guards.deadlines import SHORT_SECONDS, has_short_deadline
from ax_audit.rule.guards.graphs import guard_of_graph
from ax_audit.runs import amounts
from ax_audit.runs.frameworks.conditions import amount, is_several_steps, setup_at, setups_started_by
from ax_audit.runs.frameworks.graphs import graph_of, has_steps
from ax_audit.runs.frameworks.setups import Setup
from ax_audit.runs.frameworks.ways import passes_options_on, reached_from, takes_steps, ways_into
from ax_audit.runs.reasons import Reason
from ax_audit.runs.run import Run, at_call


class FrameworkRuns:
    """`result` judges a run by itself, whatever is around it."""

    def __init__(self, program: Program, result: Callable[[Run], Result]) -> None:
        self._program = program
        self._result = result
        self._run = memo(self._find_run)
        self._ways = memo(self._find_ways)
        self.placed_in = memo(self._find_placed)
        self.set_up_at = memo(self._find_runs)

    def _find_placed(self, scope: Scope) -> list[Run]:
        found: list[Run] = []
        for site in scope.sites:
            callees = self._program.calls.callees(site)
            builds = callees.is_listed and any(each.builds for each in callees.known)
            if not (roots := [site] if builds else reached_from(self._program, site)):
                continue
            runs = [run for root in roots for run in self.set_up_at(root) if run.sites[0] is site]
            # A factory may build its object in several branches, and one call of it is still one run.
            found += sorted(runs, key=self._rank)[:1] if len(runs) > 1 else runs
        return found

    def _rank(self, run: Run) -> tuple[bool, bool]:
        return bool(run.guard), not run.guard and self._result(run) != "fail"

    def started_by(self, start: Site) -> list[Run]:
        runs = (run for setup in setups_started_by(self._program, start)[:1] for run in self._ways(setup))
        return [run for run in runs if run.setup and start in run.setup.starts]

    def _find_runs(self, site: Site) -> list[Run]:
        if not (root := setup_at(self._program, site)):
            return []
        runs = self._ways(root)
        if passes_options_on(root) or not any(run.setup and run.setup.callers for run in runs):
            return runs
        # The callers that lack the store are told so. For the others the set-up passes once, where it is written.
        passing = [run for run in runs if not run.guard and self._result(run) == "pass"]
        kept = [_moved(run, site) for run in passing[:1]]
        return kept + [run for run in runs if run not in passing]

    def _find_ways(self, root: Setup) -> list[Run]:
        longer = ways_into(self._program, root)
        standing: dict[Setup, list[Setup]] = {}
        for setup in reversed(longer):
            ways = [each for way in longer[setup] for each in standing[way]]
            standing[setup] = ways if self._differ(setup, ways) else [setup]
        return list(filter(None, map(self._run, standing[root])))

    def _differ(self, shared: Setup, ways: list[Setup]) -> bool:
        """Whether one verdict at a wrapper would not do for all of the ways into it."""
        if ways and takes_steps(shared) and (len(ways) > 1 or passes_options_on(shared)):
            return True
        results = {self._result(run) for run in map(self._run, ways) if run and not run.guard}
        whole = self._run(shared)
        if not whole or whole.guard:
            return bool(results)
        return bool(ways) and results != {self._result(whole)}

    def _find_run(self, setup: Setup) -> Run | None:
        program, site, runner = self._program, setup.site, setup.runner
        guard = None if is_several_steps(setup) else Reason.SINGLE_STEP
        if guard and any(known.steps for known in program.calls.callees(site).known):
            return None
        steps = setup.starts
        if runner.nodes:
            if not has_steps(setup):
                return None
            graph = graph_of(setup)
            guard = guard or guard_of_graph(setup, graph)
            steps = [each for function in graph.functions for each in program.steps.taken_in(function)] or steps
        run = at_call("framework", setup.place)
        run.setup, run.steps, run.bound = setup, steps or [site], _bound(setup)
        is_short = _has_short_deadline(setup) or has_short_deadline(program, run)
        run.guard = guard or (Reason.SHORT if is_short else None)
        return run


def _moved(run: Run, site: Site) -> Run:
    return replace(at_call("framework", site), setup=run.setup, steps=run.steps, bound=run.bound)


def _bound(setup: Setup) -> int | None:
    for origin in setup.given(*setup.runner.limit):
        limit = amount(setup.program, *origin)
        return int(limit) if limit and abs(limit) < amounts.LARGEST else None
    return setup.runner.default_limit


def _has_short_deadline(setup: Setup) -> bool:
    """Whether the run's own call, or one that starts it, allows it little time."""
    return any(
        0 < (amounts.number(setup.program, expr, frame) or 0) * unit < SHORT_SECONDS
        for name, unit in setup.runner.deadline.items()
        for expr, frame in setup.given(name)
        if any(expr in each.scope.parts(*each.arguments) for each in (setup.site, *setup.starts))
    )
