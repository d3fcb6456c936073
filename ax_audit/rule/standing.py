"""The runs of each function, with their guards, found when first asked for."""

from collections.abc import Callable

from ax_audit.database import memo
from ax_audit.effects.program import Program
from ax_audit.flow.code import Scope, Site
from ax_audit.rule.frameworks.standing import FrameworkRuns
from ax_audit.rule.guards.choice import guard_of
from ax_audit.runs import bounds
from ax_audit.runs.background import is_left_running
from ax_audit.runs.loops import loops_in, recursion_in
from ax_audit.runs.reasons import Reason
from ax_audit.runs.run import Run
from ax_audit.runs.sequences import SHORTEST, sequence_in
from ax_audit.runs.working import works


class Runs:
    """`passes` says whether a loop passes by itself, and so is no step of a sequence."""

    def __init__(self, program: Program, frameworks: FrameworkRuns, passes: Callable[[Run], bool]) -> None:
        self._program = program
        self._frameworks = frameworks
        self._passes = passes
        self._loops = memo(self._find_loops)
        self._written = memo(self._find_written)

    def of(self, scope: Scope) -> list[Run]:
        return self.written(scope) + self._frameworks.placed_in(scope)

    def written(self, scope: Scope) -> list[Run]:
        """The loops, and the recursion or the sequence, that a function spells out itself."""
        return self._written(scope)

    def set_up_at(self, site: Site) -> list[Run]:
        return self._frameworks.set_up_at(site)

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
            # Of the functions in one cycle, the run is in the one that takes the step.
            if not is_direct and recursion.steps == recursion.again and not any(map(program.calls.handed, steps)):
                return runs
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
        # A callback that calls the function around it starts the next task.
        again = (site for site in steps if set(self._program.calls.runs(site)) & set(site.scope.enclosing))
        left_out.update(again, (site for site in steps if is_left_running(self._program, site)))
        steps = [site for site in steps if site not in left_out and works(self._program, site)]
        if len(steps) < SHORTEST or self._is_skipped(steps[0].scope):
            return steps
        return [site for site in steps if not self._passes_alone(site)]

    def _passes_alone(self, step: Site) -> bool:
        if own := [run for run in self._loops(step.scope) if not run.guard and step in run.sites]:
            return any(map(self._passes, own))
        loops = (run for way in self._program.steps.below(step) for run in self._loops(way.function))
        return any(self._passes(run) for run in loops if not run.guard)

    def _is_skipped(self, scope: Scope) -> bool:
        return scope.module.is_test and not self._program.project.settings.include_tests

    def _guarded(self, run: Run) -> Run:
        if self._is_skipped(run.scope):
            return run
        if run.form in ("for", "while", "fan-out") and not run.guard:
            run.bound = bounds.passes(self._program, run)
        run.guard = run.guard or guard_of(self._program, run)
        return run
