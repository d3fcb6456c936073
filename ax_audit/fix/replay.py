"""The replay patch for one finding: a mark on its run, and an import of the store wherever a client needs it first."""

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from ax_audit.fix import store_script
from ax_audit.fix.locate import Locator, Spot, is_patchable
from ax_audit.fix.marks import Wrap, mark, wrapped
from ax_audit.fix.outline import Unfit
from ax_audit.fix.source import Edit, apply
from ax_audit.fix.stores import Target
from ax_audit.fix.tree import parse
from ax_audit.report.types import Finding
from ax_audit.resolve.project import File
from ax_audit.runs.run import Run

_Change = tuple[Target, Edit | Wrap]
OPAQUE = "its step is opaque"
_HOOKED = frozenset({"httpx", "httpx2", "requests", "aiohttp", "fetch"})


class Unsupported(Unfit):
    """The step is opaque, or its client is not one that replays."""


class Replay(NamedTuple):
    """The runs that a finding includes, and why any of its model calls will not replay.

    `loops` are the steps of a sequence that stop counting as steps once they pass, which may leave too few for a run.
    """

    inner: list[Run]
    loops: list[Run]
    missed: list[str]


class Replayer:
    """Adds its edits to the targets that `target_of` gives. `locator_of` gives a file's analysis, and its root."""

    def __init__(
        self, cwd: Path, locator_of: Callable[[Path], tuple[Locator, Path]], target_of: Callable[[Path], Target]
    ) -> None:
        self.cwd, self.locator_of, self.target_of = cwd, locator_of, target_of

    def patch(self, finding: Finding) -> Replay:
        """Raises `Unfit`, and then changes nothing."""
        path = (self.cwd / finding.file).resolve()
        locator, root = self.locator_of(path)
        spot = Spot(path.relative_to(root).as_posix(), finding.line, finding.column)
        if not (run := locator.run_at(spot, finding.kind)):
            raise Unsupported(OPAQUE, "the scan found no model call behind it")
        changes: list[_Change] = []
        missed, ways, files = [], locator.sendings(run), locator.project.files
        for step, way in ways:
            try:
                if _HOOKED.isdisjoint(way.through):
                    raise Unfit("", way.why or f"{way.through[0]} is not among the HTTP libraries that are hooked")
                if way.made:
                    maker = self._target(root, files[way.made.scope.module.path])
                    # It adds no text, but has the store imported above it.
                    at = maker.tree.span(maker.tree.at(way.made.call.line, 0)).start
                    changes.append((maker, Edit(at, at, "")))
            except Unfit as unfit:
                missed.append(f"{Path(step.file).name}:{step.line}: {unfit.detail}")
        if not ways:
            raise Unsupported(OPAQUE, "the scan found no model call behind it")
        if len(missed) == len(ways):
            is_opaque = all(way.is_opaque for _, way in ways)
            raise Unsupported(OPAQUE if is_opaque else "its client does not replay", missed[0])

        starts = locator.starts(run) if run.setup else [spot]
        if not starts:
            raise Unfit("its start was not found", "the framework's run is set up here, and started elsewhere")
        for file, line, column in starts:
            target = self._target(root, files[file])
            last = line if finding.kind == "framework" else finding.end_line
            found = mark(target.tree, target.name, (line, column), last, finding.kind == "sequence")
            changes += [(target, found)] if found else []
        _commit(changes)
        inner = []
        for place in finding.includes:
            file = (self.cwd / place.file).resolve().relative_to(root).as_posix()
            inner += [each for each in locator.runs_in(file) if each.line == place.line and not each.guard]
        return Replay(inner, locator.loops_among(run), list(dict.fromkeys(missed)))

    def _target(self, root: Path, file: File) -> Target:
        path = root / file.path
        if not is_patchable(path.name):
            raise Unfit("not a plain source file", f"{path.name} is a notebook or a component, which is left alone")
        target = self.target_of(path)
        if path.suffix != ".py":
            store_script.check_runtime(target, file)
        elif b"@workflow.defn" in file.source.text:
            raise Unfit("may have no file system", "the file runs in a workflow sandbox")
        return target


def _commit(changes: list[_Change]) -> None:
    """Findings share clients and functions, so a change may be there already."""
    if not changes:
        raise Unfit("it replays already", "its run has the patch")
    for target in {target for target, _ in changes}:
        together = dict.fromkeys([*target.replays, *(change for each, change in changes if each is target)])
        text = apply(target.source.text, wrapped(target.tree, [*together]))
        if parse(text, target.path.suffix).has_error and not target.tree.root.has_error:
            raise Unfit("unusual layout", "the patch for this layout would not parse")
    for target, change in changes:
        target.replays += [] if change in target.replays else [change]
