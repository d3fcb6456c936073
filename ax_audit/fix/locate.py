"""Asks the analysis where a finding's run is started, and how its steps are sent."""

from typing import NamedTuple

from ax_audit.database import closure
from ax_audit.effects.program import Program
from ax_audit.flow.code import Scope, Site
from ax_audit.resolve.project import Project
from ax_audit.rule.judge import Judge
from ax_audit.rule.own.sending import Sending, sendings
from ax_audit.rule.own.transports import model_calls
from ax_audit.runs.run import Run


class Spot(NamedTuple):
    """`file` is relative to the project's root. Column 0 is the line's first token."""

    file: str
    line: int
    column: int


class Locator:
    def __init__(self, project: Project) -> None:
        self.project = project
        self._program = Program(project)
        self._runs = Judge(self._program).runs

    def runs_in(self, path: str) -> list[Run]:
        file = self.project.files.get(path)
        return [run for scope in (file.module.scopes if file else ()) for run in self._runs.of(scope)]

    def run_at(self, spot: Spot, kind: str) -> Run | None:
        runs = self.runs_in(spot.file)
        return next((run for run in runs if (run.line, run.column, run.kind) == (*spot[1:], kind)), None)

    def loops_among(self, run: Run) -> list[Run]:
        """The loops that are steps of a sequence, in its own function or in one that it calls."""
        steps = run.steps if run.kind == "sequence" else []
        own = (each for each in self._runs.of(run.scope) if not set(steps).isdisjoint(each.sites))
        called = (each for site in steps for function in self._callees(site) for each in self._runs.of(function))
        return [each for each in (*own, *called) if each.kind == "loop" and not each.guard]

    def below(self, path: str, surface: str) -> set[tuple[str, str]]:
        """The file and surface of each function on the way from this one to its steps."""
        file, steps = self.project.files.get(path), self._program.steps
        tops = [scope for scope in (file.module.scopes if file else ()) if scope.surface == surface]
        found = closure(tops, lambda scope: (each for site in steps.taken_in(scope) for each in self._callees(site)))
        return {(scope.module.path, scope.surface) for scope in found}

    def _callees(self, step: Site) -> list[Scope]:
        return [way.function for way in self._program.steps.below(step)]

    def starts(self, run: Run) -> list[Spot]:
        """The calls that start a framework's run, each in the outermost function that the finding is about."""
        setup = run.setup
        return [_spot(setup.way_to(site)[-1]) for site in setup.starts] if setup else []

    def sendings(self, run: Run) -> list[tuple[Spot, Sending]]:
        """Each model call of the run, however deep, with each way in which it may be sent."""
        program, away = self._program, [Sending(why="it is made in another process")]
        near = set(model_calls(program, run.steps, is_near=True))
        calls = model_calls(program, run.steps)
        return [(_spot(site), way) for site in calls for way in (sendings(program, site) if site in near else away)]


def is_patchable(path: str) -> bool:
    return path.endswith((".py", ".ts", ".tsx", ".mts", ".cts", ".js", ".jsx", ".mjs", ".cjs"))


def _spot(site: Site) -> Spot:
    return Spot(site.scope.module.path, site.call.line, site.call.column)
