"""Gives each run of a module its verdict."""

from collections.abc import Iterator
from dataclasses import replace

from ax_audit.catalog import load_rule
from ax_audit.durability.checkpoints import Evidence
from ax_audit.durability.clients import clients_in
from ax_audit.durability.deciders import deciders_of
from ax_audit.durability.engines import Engines
from ax_audit.durability.flow import Flow
from ax_audit.durability.folding import Folding
from ax_audit.durability.frameworks import judge_framework
from ax_audit.durability.run import Outcome, Run
from ax_audit.durability.runs import Runs
from ax_audit.durability.sequences import takes_model_step
from ax_audit.durability.setups import setups_started_by
from ax_audit.durability.verdicts import verdict_of
from ax_audit.durability.warnings import warning_for
from ax_audit.durability.warnings.cancelled import resumes_cancelled
from ax_audit.durability.writes import consumers_of, entries_of, write_at_end
from ax_audit.model import Folded, Verdict
from ax_audit.program.code import Module, Scope
from ax_audit.program.program import Program
from ax_audit.resolve.imports.manifests import ancestors, beside


def _result(outcome: Outcome) -> str:
    return load_rule().reasons[outcome.reason].result


class Judge:
    def __init__(self, program: Program) -> None:
        self._program = program
        self._runs = Runs(program)
        self._engines = Engines(program)
        self._folding = Folding(program, self._runs, self._engines)
        self._judged: dict[Run, Outcome] = {}
        self._outcomes: dict[Run, Outcome] = {}

    def module(self, module: Module) -> Iterator[Verdict | Folded]:
        program = self._program
        is_skipped = module.is_test and not program.project.settings.include_tests
        for run in (run for scope in module.scopes for run in self._runs.of(scope)):
            if is_skipped:
                yield verdict_of(program, run, Outcome("test-file"), [])
            elif run.guard:
                yield verdict_of(program, run, resumes_cancelled(program, run) or Outcome(run.guard), [])
            elif not (tops := self._folding.tops(run)):
                outcome = self._outcome(run)
                yield verdict_of(
                    program, run, outcome, self._folding.included(run) if _result(outcome) == "fail" else []
                )
            else:
                yield self._inner(run, tops)
        for run, outcome in clients_in(program, module):
            if is_skipped:
                yield verdict_of(program, run, Outcome("test-file"), [])
            elif outcome.reason != "client-only-resume":
                yield verdict_of(program, run, outcome, [])
            elif not (server := self._server_scopes(module)):
                yield verdict_of(program, run, replace(outcome, reason="external-store", subject="the server"), [])
            elif failing := next(
                (each for each in self._standing(server) if _result(self._outcome(each)) in ("fail", "warn")), None
            ):
                yield Folded(module.path, run.line, run.end_line, failing.place)
            else:
                yield verdict_of(program, run, outcome, [])

    def _inner(self, run: Run, tops: list[Run]) -> Verdict | Folded:
        outer = next((top for top in tops if _result(self._outcome(top)) not in ("pass", "warn")), None)
        if outer:
            return Folded(run.scope.module.path, run.line, run.end_line, outer.place)
        own = self._judge(run)
        # Work that the inner run's store calls done is skipped, whatever the outer one keeps.
        if own.reason == "own-checkpoint" and all(_result(self._outcome(top)) == "pass" for top in tops):
            if (warning := self._outcome(run)).reason == "checkpoint-before-step":
                return verdict_of(self._program, run, warning, [])
        # The store that an inner run has of its own says more than that it is covered.
        outcome = (
            own if _result(own) == "pass" and own.reason != "own-checkpoint" else Outcome("covered", outer=tops[0])
        )
        return verdict_of(self._program, run, resumes_cancelled(self._program, run) or outcome, [])

    def _server_scopes(self, client: Module) -> list[Scope]:
        """The functions that take a step in the client's own package."""
        project = self._program.project
        package = next(
            (folder for folder in ancestors(client.path) if beside(folder, "package.json") in project.manifests), ""
        )
        files = [file for file in project.stepping if file.path.startswith(package) and not file.source.is_test]
        return [
            scope
            for file in files
            for scope in file.module.scopes
            if self._program.steps.any.distance(scope) is not None or self._runs.of(scope)
        ]

    def _standing(self, scopes: list[Scope]) -> list[Run]:
        return [
            run for scope in scopes for run in self._runs.of(scope) if not run.guard and not self._folding.tops(run)
        ]

    def _outcome(self, run: Run) -> Outcome:
        if run not in self._outcomes:
            outcome = self._judge(run)
            warning = warning_for(self._program, run, outcome) if _result(outcome) == "pass" else None
            self._outcomes[run] = resumes_cancelled(self._program, run) or warning or outcome
        return self._outcomes[run]

    def _judge(self, run: Run) -> Outcome:
        if run not in self._judged:
            self._judged[run] = self._weigh(run)
        return self._judged[run]

    def _weigh(self, run: Run) -> Outcome:
        program = self._program
        entries = (run.setup.starts or run.sites) if run.setup else run.steps
        steps = [site for site in entries if takes_model_step(program, site)] or entries
        # An engine's record of a whole framework run is no record of its steps, so only an adapter passes one.
        recorded = self._engines.judge(steps[0].scope, steps)
        if recorded and _result(recorded) == "pass":
            return recorded
        outcome = judge_framework(run, run.setup) if run.setup else self._judge_written(run)
        if recorded and _result(outcome) == "fail":
            return recorded
        if _result(outcome) == "fail" and (around := self._engines.around(steps[0].scope)) and around[0].engine:
            outcome.advice = around[0].engine.advice if not run.setup else ""
        return outcome

    def _judge_written(self, run: Run) -> Outcome:
        program, flow = self._program, Flow(self._program, run)
        between, ending = entries_of(program, run)
        entries = between + consumers_of(program, run)
        outcome = Evidence(program, run, flow, entries, deciders_of(program, run, flow)).judge()
        if _result(outcome) != "fail":
            return outcome
        if inherited := self._from_frameworks(run):
            return inherited
        if outcome.reason == "no-checkpoint":
            end = max(site.call.end for site in run.steps) if run.form == "sequence" else run.end
            if write := write_at_end(program, run.scope, end, ending):
                return Outcome("saved-only-at-end", write, by_name=write.access.by_name)
        return outcome

    def _from_frameworks(self, run: Run) -> Outcome | None:
        """A loop whose every step continues a framework's durable run has that run's store."""
        program = self._program
        setups = [setups_started_by(program, site)[:1] for site in run.steps if takes_model_step(program, site)]
        inner = [self._runs.framework(setup.site) for each in setups for setup in each]
        outcomes = [self._judge(each) for each in inner if each]
        is_kept = len(outcomes) == len(setups) and all(_result(each) == "pass" for each in outcomes)
        return outcomes[0] if outcomes and is_kept else None
