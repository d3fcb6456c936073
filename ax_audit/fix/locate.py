"""Asks the analysis where a finding's run is started, and where the clients of its steps are made."""

import re
from typing import NamedTuple

from ax_audit.effects.keys import text_of
from ax_audit.effects.program import Program
from ax_audit.fix.clients import Client, load_clients
from ax_audit.flow.code import Site
from ax_audit.flow.expressions import last_name
from ax_audit.resolve.kinds import Foreign
from ax_audit.resolve.origins import Frame
from ax_audit.resolve.project import Project
from ax_audit.rule.judge import Judge
from ax_audit.rule.own.transports import model_calls
from ax_audit.runs.run import Run
from ax_audit.syntax.facts import Attr, Imported, Spread

_MIXED = "its client's class is not certain", "the call may make a class that takes other options"
_OTHER_MODEL = "its provider may not replay", "the code does not name a model of a provider that takes the transport"


class Spot(NamedTuple):
    """`file` is relative to the project's root. Column 0 is the line's first token."""

    file: str
    line: int
    column: int


class Making(NamedTuple):
    """A call that makes a client. Where `is_import`, it is the import of `name` that gives one.

    `doubt` is the cause and the detail of why it must be left.
    """

    spot: Spot
    client: Client
    name: str
    is_import: bool = False
    doubt: tuple[str, str] | None = None


class Locator:
    def __init__(self, project: Project) -> None:
        self.project = project
        self._program = Program(project)
        self._runs = Judge(self._program).runs

    def run_at(self, spot: Spot, kind: str) -> Run | None:
        file = self.project.files.get(spot.file)
        runs = (run for scope in (file.module.scopes if file else ()) for run in self._runs.of(scope))
        return next((run for run in runs if (run.line, run.column, run.kind) == (*spot[1:], kind)), None)

    def starts(self, run: Run) -> list[Spot]:
        """The calls that start a framework's run, each in the outermost function that the finding is about."""
        setup = run.setup
        return [_spot(setup.way_to(site)[-1]) for site in setup.starts] if setup else []

    def clients(self, run: Run) -> list[Making]:
        """The clients that may send a step of the run, however deep."""
        program = self._program
        calls = (site for step in model_calls(program, run.steps) for site in program.links.behind(step))
        found = (making for site in dict.fromkeys(calls) for making in self._made_at(site))
        return [each for each in dict.fromkeys(found) if not self.project.files[each.spot.file].source.is_test]

    def _made_at(self, site: Site) -> list[Making]:
        callees = self._program.calls.callees(site)
        found = [self._making(site, callee) for callee in callees.foreign]
        makings = [each for each in found if each]
        # cls(**options), where `cls` may be any of several classes, or a subclass with a constructor of its own
        is_mixed = (
            None in found
            or callees.functions
            or any(each.client.options != makings[0].client.options for each in makings)
        )
        return [each._replace(doubt=_MIXED) if is_mixed and not each.is_import else each for each in makings]

    def _making(self, site: Site, callee: Foreign) -> Making | None:
        *module, last = callee.path if len(callee.path) > 1 else (*callee.path, "default")
        clients = (each for each in load_clients() if each.language == callee.language and not callee.was_called)
        for client in (each for each in clients if each.has_module(".".join(module))):
            is_made = client.is_made_by(last)
            if is_made and not client.settings:
                return Making(_spot(site), client, last)
            name = last if is_made else [*module, last][1]
            if (is_made or name in client.instances) and (imported := self._import_of(site)):
                is_served = not client.models or any(re.match(client.models, each) for each in self._models(site))
                return Making(imported, client, name, is_import=True, doubt=None if is_served else _OTHER_MODEL)
        return None

    def _models(self, step: Site) -> list[str]:
        """The names that a step's `model` may have."""
        spread = (Attr(each.of, "model") for each in step.call.args if isinstance(each, Spread))
        given = filter(None, [step.call.keywords.get("model"), *spread, *step.call.args[:1]])
        return [text_of(key) for each in given for key in self._program.keys.of(each, Frame(step.scope))]

    def _import_of(self, site: Site) -> Spot | None:
        """The import of the library that a call goes to, in whichever file that is."""
        callee = site.call.callee
        while isinstance(callee, Attr):
            callee = callee.of
        for root, frame in self._program.origins.roots(callee, Frame(site.scope)):
            binds = (bind for bind in frame.scope.facts.binds if bind.value is root and last_name(bind.target))
            if isinstance(root, Imported) and (bind := next(binds, None)):
                return Spot(frame.scope.module.path, bind.line, 0)
        return None


def is_patchable(path: str) -> bool:
    return path.endswith((".py", ".ts", ".tsx", ".mts", ".cts", ".js", ".jsx", ".mjs", ".cjs"))


def _spot(site: Site) -> Spot:
    return Spot(site.scope.module.path, site.call.line, site.call.column)
