"""Gives each run of a module its verdict."""

from collections.abc import Iterator
from dataclasses import replace

from ax_audit.database import closure, memo
from ax_audit.effects.program import Program
from ax_audit.flow.code import Module, Scope, Site
from ax_audit.model import Folded, Verdict
from ax_audit.resolve.imports.manifests import ancestors, beside
from ax_audit.rule.frameworks.clients import clients_in
from ax_audit.rule.frameworks.engines import Engines
from ax_audit.rule.frameworks.standing import FrameworkRuns
from ax_audit.rule.frameworks.stores import judge_framework
from ax_audit.rule.outcome import Outcome
from ax_audit.rule.own.written import judge_written
from ax_audit.rule.standing import Runs
from ax_audit.rule.verdicts import verdict_of
from ax_audit.rule.warnings import resumes_cancelled, warning_for
from ax_audit.runs.folding import Folding
from ax_audit.runs.passes import pass_of
from ax_audit.runs.reasons import Reason
from ax_audit.runs.run import Run


class Judge:
    def __init__(self, program: Program) -> None:
        self._program = program
        self._frameworks = FrameworkRuns(program, lambda run: self._weighed(run).result)
        self.runs = Runs(program, self._frameworks, lambda run: self._weighed(run).result == "pass")
        self._engines = Engines(program)
        self._folding = Folding(
            program, self.runs, self._engines.unit_of, lambda run: self._weighed(run).result == "fail"
        )
        self._weighed = memo(self._weigh)
        self._outcome = memo(self._with_warnings)
        self._outer = memo(self._find_outer)
        self._stands = memo(self._find_stands)
        self._ancestors = memo(self._find_ancestors)

    def module(self, module: Module) -> Iterator[Verdict | Folded]:
        program = self._program
        is_skipped = module.is_test and not program.project.settings.include_tests
        for run in (run for scope in module.scopes for run in self.runs.of(scope)):
            if is_skipped:
                yield verdict_of(program, run, Outcome(Reason.TEST_FILE), [])
            elif run.guard:
                yield verdict_of(program, run, resumes_cancelled(program, run) or self._skipped(run, run.guard), [])
            else:
                yield self._placed(run)
        for run, outcome in clients_in(program, module):
            yield verdict_of(program, run, Outcome(Reason.TEST_FILE), []) if is_skipped else self._client(run, outcome)

    def _skipped(self, run: Run, guard: Reason) -> Outcome:
        """A loop that sleeps until there is work is never a finding, but one that keeps its progress is said to."""
        is_kept = guard is Reason.POLL and self._weighed(run).result == "pass"
        return self._weighed(run) if is_kept else Outcome(guard)

    def _placed(self, run: Run) -> Verdict | Folded:
        program, outer, own = self._program, self._outer(run), self._weighed(run)
        if outer is None:
            outcome = self._outcome(run)
            included = self._included(run) if outcome.result == "fail" else []
            return verdict_of(program, run, outcome, included)
        if self._weighed(outer).result != "pass":
            return Folded(run.scope.module.path, run.line, run.column, run.end_line, outer.place)
        # Work that the inner run's store calls done is skipped, whatever the outer one keeps.
        if own.reason is Reason.OWN_CHECKPOINT and self._outcome(outer).result == "pass":
            if (warning := self._outcome(run)).reason is Reason.CHECKPOINT_BEFORE_STEP:
                return verdict_of(program, run, warning, [])
        # The store that an inner run has of its own says more than that it is covered.
        is_own = own.result == "pass" and own.reason is not Reason.OWN_CHECKPOINT
        outcome = own if is_own else Outcome(Reason.COVERED, outer=outer)
        return verdict_of(program, run, resumes_cancelled(program, run) or outcome, [])

    def _included(self, top: Run) -> list[Run]:
        return [
            run for run in self._folding.below(top) if self._weighed(run).result != "pass" and top in self._above(run)
        ]

    def _find_outer(self, run: Run) -> Run | None:
        """The run that this one is folded into or covered by, or none where it stands by itself."""
        if self._stands(run):
            return None
        above = self._above(run)
        covering = [each for each in above if self._weighed(each).result == "pass"]
        failing = [each for each in above if each not in covering and self._stands(each)]
        if self._weighed(run).result == "pass":
            parents = self._folding.parents(run)
            return parents[0] if all(each in covering for each in parents) else None
        return next(iter(failing + covering), None)

    def _above(self, run: Run) -> list[Run]:
        """The runs around this one, as far up as one that passes or stands by itself."""

        def parents(each: Run) -> list[Run]:
            is_top = each is not run and (self._weighed(each).result == "pass" or self._stands(each))
            return [] if is_top else self._folding.parents(each)

        return closure([run], parents)[1:]

    def _find_stands(self, run: Run) -> bool:
        """Whether some way into a run passes through no other, or through one whose checkpoint does not keep it."""
        parents = self._folding.parents(run)
        if not parents or self._weighed(run).result == "pass":
            return not parents
        # A failure lists only the runs that its steps lead to, and one that it left out would be reported nowhere.
        if not any(self._weighed(each).result == "pass" or run in self._folding.below(each) for each in parents):
            return True
        steps = set(run.setup.starts if run.setup else run.steps)
        return any(steps & self._weighed(each).unkept for each in parents) or self._heads_cycle(run)

    def _heads_cycle(self, run: Run) -> bool:
        """Of failing runs that are reached only from each other, one stands for all: a recursion, or else the first."""
        cycle = self._ancestors(run)
        if run not in cycle or not all(run in self._ancestors(each) for each in cycle):
            return False
        return run is min(cycle, key=lambda each: (each.form != "recursion", each.scope.module.path, each.start))

    def _find_ancestors(self, run: Run) -> list[Run]:
        def parents(each: Run) -> list[Run]:
            return self._folding.parents(each) if self._weighed(each).result != "pass" else []

        return closure(parents(run), parents)

    def _client(self, run: Run, outcome: Outcome) -> Verdict | Folded:
        program, module = self._program, run.scope.module
        if outcome.reason is not Reason.CLIENT_ONLY_RESUME:
            return verdict_of(program, run, outcome, [])
        if not (server := self._server_scopes(module)):
            return verdict_of(program, run, replace(outcome, reason=Reason.EXTERNAL_STORE, subject="the server"), [])
        standing = (
            each for scope in server for each in self.runs.of(scope) if not each.guard and not self._outer(each)
        )
        if failing := next((each for each in standing if self._outcome(each).result in ("fail", "warn")), None):
            return Folded(module.path, run.line, run.column, run.end_line, failing.place)
        return verdict_of(program, run, outcome, [])

    def _server_scopes(self, client: Module) -> list[Scope]:
        """The functions that take a step in the client's own package."""
        project = self._program.project
        package = next(
            (folder for folder in ancestors(client.path) if beside(folder, "package.json") in project.manifests), ""
        )
        files = [file for file in project.stepping if file.path.startswith(package) and not file.source.is_test]
        scopes = (scope for file in files for scope in file.module.scopes)
        return [scope for scope in scopes if self._program.steps.steps_in(scope) or self.runs.of(scope)]

    def _with_warnings(self, run: Run) -> Outcome:
        outcome = self._weighed(run)
        warning = warning_for(self._program, run, outcome) if outcome.result == "pass" else None
        return resumes_cancelled(self._program, run) or warning or outcome

    def _weigh(self, run: Run) -> Outcome:
        program = self._program
        entries = (run.setup.starts or run.sites) if run.setup else run.steps
        steps = [site for site in entries if program.steps.on_model(site)] or entries
        # An engine's record of a whole framework run is no record of its steps, so only an adapter passes one.
        recorded = self._engines.judge(steps[0].scope, steps)
        if recorded and recorded.result == "pass":
            return recorded
        outcome = judge_framework(run, run.setup) if run.setup else judge_written(program, run)
        if outcome.result != "fail":
            return outcome
        if inherited := recorded or (None if run.setup else self._from_frameworks(run, steps)):
            return inherited
        if not run.setup and (around := self._engines.around(steps[0].scope)):
            outcome.advice = around.engine.advice
        return outcome

    def _from_frameworks(self, run: Run, steps: list[Site]) -> Outcome | None:
        """A loop whose every step continues a framework's durable run has that run's store. A list starts over."""
        if run.kind == "loop" and pass_of(self._program, run).has_items:
            return None
        inner = [self._frameworks.started_by(site) for site in steps]
        outcomes = [self._weighed(run) for runs in inner for run in runs]
        is_kept = all(inner) and all(
            each.result == "pass" and each.reason is not Reason.DURABLE_ENGINE for each in outcomes
        )
        return outcomes[0] if outcomes and is_kept else None
