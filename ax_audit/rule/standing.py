"""The runs of each function, with their guards, found when first asked for."""

from collections.abc import Callable

from ax_audit.database import memo
from ax_audit.effects.program import Program
from ax_audit.flow.code import Scope, Site
from ax_audit.rule.guards.choice import guard_of
from ax_audit.rule.guards.deadlines import SHORT_SECONDS, has_short_deadline
from ax_audit.rule.guards.graphs import guard_of_graph
from ax_audit.runs import amounts, bounds
from ax_audit.runs.frameworks.conditions import amount, is_several_steps, setup_at
from ax_audit.runs.frameworks.graphs import graph_of, has_steps
from ax_audit.runs.frameworks.setups import Setup
from ax_audit.runs.loops import loops_in, recursion_in
from ax_audit.runs.reasons import Reason
from ax_audit.runs.run import Run, at_call
from ax_audit.runs.sequences import SHORTEST, sequence_in


class Runs:
    """`passes` says whether a loop passes by itself, and so is no step of a sequence."""

    def __init__(self, program: Program, passes: Callable[[Run], bool]) -> None:
        self._program = program
        self._passes = passes
        self._loops = memo(self._find_loops)
        self._written = memo(self._find_written)
        self._framework = memo(self._find_framework)

    def of(self, scope: Scope) -> list[Run]:
        builders = (
            site for site in scope.sites if any(each.builds for each in self._program.calls.callees(site).known)
        )
        return self.written(scope) + list(filter(None, map(self.framework, builders)))

    def written(self, scope: Scope) -> list[Run]:
        """The loops, and the recursion or the sequence, that a function spells out itself."""
        return self._written(scope)

    def framework(self, site: Site) -> Run | None:
        return self._framework(site)

    def _find_loops(self, scope: Scope) -> list[Run]:
        return [self._guarded(run) for run in loops_in(self._program, scope)]

    def _find_written(self, scope: Scope) -> list[Run]:
        program, runs = self._program, list(self._loops(scope))
        if not (steps := program.steps.taken_in(scope)):
            return runs
        loops = [run for run in runs if not run.guard]
        if (recursion := recursion_in(program, scope)) and not self._guarded(recursion).guard:
            repeating = [run for run in loops if any(site in run.sites for site in recursion.again)]
            is_direct = any(scope in program.calls.callees(site).functions for site in recursion.all_sites())
            if (is_direct and (not repeating or len(loops) > 1)) or not loops:
                return [*runs, recursion]
        elif recursion:
            runs.append(recursion)
            steps = [site for site in steps if site not in recursion.again]
        if len(steps) >= SHORTEST and (sequence := sequence_in(program, scope, self._in_a_row(steps, runs))):
            if not loops or not sequence.guard:
                runs.append(self._guarded(sequence))
        return runs

    def _in_a_row(self, steps: list[Site], runs: list[Run]) -> list[Site]:
        """A loop is one step of a sequence, unless it passes by itself or its passes are separate tasks."""
        left_out: set[Site] = set()
        for run in sorted(runs, key=lambda each: each.start - each.end):
            if run.guard in (Reason.INTERACTIVE, Reason.WORKER):
                left_out.update(run.steps)
            elif not run.guard and not left_out.intersection(run.steps):
                first = min(run.steps, key=lambda site: not self._program.steps.on_model(site))
                left_out.update(site for site in run.steps if site is not first)
        steps = [site for site in steps if site not in left_out]
        if len(steps) < SHORTEST or (
            steps[0].scope.module.is_test and not self._program.project.settings.include_tests
        ):
            return steps
        return [site for site in steps if not self._passes_alone(site)]

    def _passes_alone(self, step: Site) -> bool:
        if own := [run for run in self._loops(step.scope) if not run.guard and step in run.sites]:
            return any(map(self._passes, own))
        for function, _ in self._program.steps.below(step):
            loops = [run for run in self._loops(function) if not run.guard]
            inside = {site for run in loops for site in run.steps}
            if loops and inside >= set(self._program.steps.taken_in(function)) and all(map(self._passes, loops)):
                return True
        return False

    def _guarded(self, run: Run) -> Run:
        if run.form in ("for", "while", "fan-out") and not run.guard:
            run.bound = bounds.passes(self._program, run)
        run.guard = run.guard or guard_of(self._program, run)
        return run

    def _find_framework(self, site: Site) -> Run | None:
        return self.set_up_by(setup, site) if (setup := setup_at(self._program, site)) else None

    def set_up_by(self, setup: Setup, place: Site) -> Run | None:
        """The run of a set-up, at the call that takes or should take its store."""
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
        run = at_call("framework", place)
        run.setup, run.steps = setup, steps or [site]
        limits = [amount(program, *origin) for origin in setup.given(*runner.limit)[:1]]
        run.bound = (
            (int(limits[0]) if limits[0] and abs(limits[0]) < amounts.LARGEST else None)
            if limits
            else runner.default_limit
        )
        seconds = [
            (amounts.number(program, expr, frame) or 0) * unit
            for name, unit in runner.deadline.items()
            for expr, frame in setup.given(name)
            if any(expr in each.scope.parts(*each.arguments) for each in (site, *setup.starts))
        ]
        is_short = any(0 < each < SHORT_SECONDS for each in seconds) or has_short_deadline(program, run)
        run.guard = guard or (Reason.SHORT if is_short else None)
        return run
