"""The runs of each function, found when first asked for."""

from ax_audit.durability import bounds
from ax_audit.durability.graphs import graph_of, guard_of_graph
from ax_audit.durability.guards import guard_of
from ax_audit.durability.loops import loops_in, recursion_in
from ax_audit.durability.run import Run
from ax_audit.durability.sequences import sequence_in, takes_model_step
from ax_audit.durability.setups import Setup, setups_at
from ax_audit.program.code import Scope, Site
from ax_audit.program.expressions import spell
from ax_audit.program.program import Program


class Runs:
    def __init__(self, program: Program) -> None:
        self._program = program
        self._written: dict[Scope, list[Run]] = {}
        self._frameworks: dict[Site, Run | None] = {}

    def of(self, scope: Scope) -> list[Run]:
        candidates = self._program.steps.candidates(scope.module)
        return self.written(scope) + [
            run for site in scope.sites if site in candidates and (run := self.framework(site))
        ]

    def written(self, scope: Scope) -> list[Run]:
        """The loops, and failing those the recursion or the sequence, that a function spells out itself."""
        if scope not in self._written:
            self._written[scope] = self._find(scope) if scope.sites else []
        return self._written[scope]

    def _find(self, scope: Scope) -> list[Run]:
        program = self._program
        steps = [site for site in scope.sites if program.steps.at(site)]
        runs = [self._guarded(run) for run in loops_in(program, scope, steps)]
        if not steps:
            return runs
        loops = [run for run in runs if not run.guard]
        if (recursion := recursion_in(program, scope, steps)) and not self._guarded(recursion).guard:
            repeating = [run for run in loops if any(site in run.sites for site in recursion.again)]
            is_direct = any(site.name == scope.name for site in recursion.all_sites())
            if (is_direct and (not repeating or len(loops) > 1)) or not loops:
                return [*runs, recursion]
        elif recursion:
            runs.append(recursion)
            steps = [site for site in steps if site not in recursion.again]
        # The passes of a conversation or a worker are separate tasks, and so are their steps.
        apart = {site for run in runs if run.guard in ("interactive", "worker") for site in run.steps}
        steps = [site for site in steps if site not in apart]
        on_models = any(takes_model_step(program, site) for run in loops for site in run.steps)
        if not on_models and (sequence := sequence_in(program, scope, steps)):
            if not loops or not sequence.guard:
                runs.append(self._guarded(sequence))
        return runs

    def _guarded(self, run: Run) -> Run:
        if run.form in ("for", "while", "fan-out") and not run.guard:
            run.bound = bounds.passes(self._program, run)
        run.guard = run.guard or guard_of(self._program, run)
        return run

    def framework(self, site: Site) -> Run | None:
        if site not in self._frameworks:
            may_build = site in self._program.steps.candidates(site.scope.module)
            builds = may_build and any(callee.known.builds for callee in self._program.calls.callees(site).foreign)
            setups = setups_at(self._program, site) if builds else []
            self._frameworks[site] = self._framework_run(setups[0]) if setups else None
        return self._frameworks[site]

    def _framework_run(self, setup: Setup) -> Run | None:
        program, site, runner = self._program, setup.site, setup.runner
        guard = "" if setup.is_several_steps else "single-step"
        if guard and any(known.steps for known in program.calls.callees(site).known):
            return None
        steps = setup.starts
        if runner.nodes:
            graph = graph_of(setup)
            if (found := guard_of_graph(setup, graph)) is None:
                return None
            guard = guard or found
            steps = [each for function in graph.functions for each in function.sites if program.steps.at(each)] or steps
        run = run_at("framework", site)
        run.setup, run.steps = setup, steps or [site]
        limits = [setup.amount(*origin) for origin in setup.given(*runner.limit)[:1]]
        run.bound = (
            (int(limits[0]) if limits[0] and abs(limits[0]) < 10**9 else None) if limits else runner.default_limit
        )
        seconds = [
            (bounds.number(program, expr, frame) or 0) * unit
            for name, unit in runner.deadline.items()
            for expr, frame in setup.given(name)
            if any(expr in each.scope.parts(*each.arguments) for each in (site, *setup.starts))
        ]
        is_short = any(0 < each < bounds.SHORT_SECONDS for each in seconds) or bounds.has_short_deadline(program, run)
        run.guard = guard or ("short" if is_short else "")
        return run


def run_at(form: str, site: Site) -> Run:
    call = site.call
    column = call.column if call.name_line == call.line else 1
    header = f"{spell(site.scope.module.facts, call.callee, 2)}(...)"
    return Run(form, site.scope, call.start, call.end, call.name_line, column, call.end_line, header, [site], [site])
