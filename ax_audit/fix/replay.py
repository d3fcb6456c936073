"""The replay patch for one finding: a mark on its run, and a transport for its clients."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from ax_audit.fix import store_script
from ax_audit.fix.locate import Locator, Making, Spot, is_patchable
from ax_audit.fix.marks import Wrap, mark, wrapped
from ax_audit.fix.outline import Unfit
from ax_audit.fix.source import Edit, apply
from ax_audit.fix.stores import Target
from ax_audit.fix.transport import give_transport
from ax_audit.fix.tree import parse
from ax_audit.report.types import Finding
from ax_audit.resolve.imports.versions import version_of

_Change = tuple[Target, Edit | Wrap]


class Unsupported(Unfit):
    """The step is opaque, or its client is not one that replays."""


class Replay(NamedTuple):
    """The run's header, where its clients are made, and what the user must know of its patch."""

    header: str
    clients: list[str]
    notes: list[str]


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
            raise Unsupported("its step is opaque", "the scan found no model call behind it")
        if not (makings := locator.clients(run)):
            step = next((hop for hop in finding.trace if hop.role == "step"), finding)
            raise Unsupported("no supported client was found", f"the step is at {Path(step.file).name}:{step.line}")

        changes: list[_Change] = []
        faults, done = [], Replay(run.header, [], [])
        for making in makings:
            try:
                target, needs = self._target(root / making.spot.file), _check_version(locator, making)
                changes += [(target, each) for each in give_transport(target.tree, making)]
                done.clients.append(f"{os.path.relpath(target.path, self.cwd)}:{making.spot.line}")
                done.notes.extend(filter(None, [making.client.note, *needs]))
            except Unfit as unfit:
                faults.append(Unsupported(unfit.cause, f"{making.spot.file}:{making.spot.line}: {unfit.detail}"))
        if len(faults) == len(makings):
            raise faults[0]
        done.notes.extend(f"a client does not replay: {each.cause}: {each.detail}" for each in faults)

        starts = locator.starts(run) if run.setup else [spot]
        if not starts:
            raise Unfit("its start was not found", "the framework's run is set up here, and started elsewhere")
        for file, line, column in starts:
            target = self._target(root / file)
            last = line if finding.kind == "framework" else finding.end_line
            found = mark(target.tree, target.name, (line, column), last, finding.kind == "sequence")
            changes += [(target, found)] if found else []
        _commit(changes)
        return done

    def _target(self, path: Path) -> Target:
        if not is_patchable(path.name):
            raise Unfit("not a plain source file", f"{path.name} is a notebook or a component, which is left alone")
        target = self.target_of(path)
        if path.suffix != ".py":
            store_script.check_runtime(target)
        return target


def _commit(changes: list[_Change]) -> None:
    """Findings share clients and functions, so a change may be there already."""
    if not changes:
        raise Unfit("it replays already", "its client and its run have the patch")
    for target in {target for target, _ in changes}:
        together = dict.fromkeys([*target.replays, *(change for each, change in changes if each is target)])
        text = apply(target.source.text, wrapped(target.tree, [*together]))
        if parse(text, target.path.suffix).has_error and not target.tree.root.has_error:
            raise Unfit("unusual layout", "the patch for this layout would not parse")
    for target, change in changes:
        target.replays += [] if change in target.replays else [change]


def _check_version(locator: Locator, making: Making) -> list[str]:
    """An older client may refuse the option. Returns a note where the project does not tell its version."""
    package, _, first = making.client.needs.partition(" ")
    if not package:
        return []
    version = version_of(locator.project.manifests, making.spot.file, package)
    needed = tuple(map(int, first.split(".")))
    if version < needed[: len(version)]:
        raise Unfit("its client is too old", f"it needs {package} {first}, not {'.'.join(map(str, version))}")
    if version < needed and making.client.needs_proof:
        raise Unfit("its client may be too old", f"no manifest or lock file shows {package} {first} or later")
    return [f"the patch needs {package} {first} or later"] if version < needed else []
