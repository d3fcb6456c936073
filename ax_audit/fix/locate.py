"""Asks the analysis where a finding's run is started, and how its steps are sent."""

from typing import NamedTuple

from ax_audit.effects.program import Program
from ax_audit.flow.code import Site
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
