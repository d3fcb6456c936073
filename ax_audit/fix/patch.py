"""From a scan's findings to one patch, and the reasons for those that it leaves."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import contextmanager
from dataclasses import dataclass, field
from multiprocessing import get_context
from pathlib import Path
from signal import SIG_IGN, SIGINT, signal

from ax_audit.catalog.own import read_libraries, using
from ax_audit.config import Configs
from ax_audit.discovery import Project
from ax_audit.fix import store_python, store_script
from ax_audit.fix.locate import is_patchable
from ax_audit.fix.marks import wrapped
from ax_audit.fix.outline import Unfit
from ax_audit.fix.plan import Place, Plan, Site, plan_file
from ax_audit.fix.replay import OPAQUE, Replay, Replayer, Unsupported
from ax_audit.fix.scans import Scans
from ax_audit.fix.source import Edit, Source, diff
from ax_audit.fix.stores import CHECKPOINTS, REPLIES, Stores, Target
from ax_audit.options import Options
from ax_audit.policy.packages import find_projects
from ax_audit.report.types import Finding


@dataclass
class Patch:
    """The paths in `text` are relative to `base`, where `git apply` is to be run.

    A finding in `patched` is either in `replays`, or skips items and is in `risks`.
    """

    base: Path
    text: bytes = b""
    paths: list[Path] = field(default_factory=list)
    patched: list[Finding] = field(default_factory=list)
    left: list[tuple[Finding, Unfit]] = field(default_factory=list)
    replays: dict[Finding, Replay] = field(default_factory=dict)
    risks: dict[Finding, list[str]] = field(default_factory=dict)


def make_patch(
    findings: Sequence[Finding],
    cwd: Path,
    unsafe: bool = False,
    options: Options | None = None,
    paths: Sequence[str] = (),
) -> Patch:
    """`findings` and `paths` are relative to `cwd`. `options` and `paths` are those of the scan that found them.

    A finding stays patched only if that scan, or else one of the findings' own files, bears the patch out.
    """
    cwd, options = cwd.resolve(), options or Options()
    patch, unreplayed, unskipped = Patch(cwd), dict[Finding, Unfit](), dict[Finding, Unfit]()
    paths = paths or [*{each.file for each in findings}]
    with _Files(cwd, options) as files, Scans(files.projects(paths), cwd, options) as scans:
        while True:
            files.reset()
            patch.replays = _replays(findings, files, scans, unreplayed)
            loops = [each for each, why in unreplayed.items() if isinstance(why, Unsupported) and each.kind == "loop"]
            patch.risks = _skips(loops, files, unsafe, unskipped)
            changes = sorted(_changes(files.changed()))
            texts = {path: new for path, _, new in changes}
            if not (refused := scans.refused(dict.fromkeys(patch.risks) | patch.replays, texts)):
                break
            for finding, unfit in refused.items():
                (unreplayed if finding in patch.replays else unskipped)[finding] = unfit
    left = unreplayed | {each: _both(unfit, unreplayed[each]) for each, unfit in unskipped.items()}

    patch.base = _base([target.path for target in files.changed()], cwd)
    for path, old, new in changes:
        if old == new:
            continue
        patch.paths.append(path)
        patch.text += diff(path.relative_to(patch.base).as_posix(), old, new)
    patch.patched = [finding for finding in findings if finding in patch.replays or finding in patch.risks]
    patch.left = [(finding, left[finding]) for finding in findings if finding not in patch.patched]
    return patch


def _replays(
    findings: Sequence[Finding], files: "_Files", scans: Scans, left: dict[Finding, Unfit]
) -> dict[Finding, Replay]:
    """Patches what it can of those that are not in `left`, and adds the rest to it."""
    replayer, replays = Replayer(files.cwd, scans.locator, files.target), {}
    libraries = read_libraries(files.options.libraries)
    for finding in (each for each in findings if each not in left):
        try:
            with _contained(), using(libraries):
                _check_kind(finding)
                replays[finding] = replayer.patch(finding)
        except Unfit as unfit:
            left[finding] = unfit
    return replays


def _skips(loops: list[Finding], files: "_Files", unsafe: bool, left: dict[Finding, Unfit]) -> dict[Finding, list[str]]:
    """As `_replays`, for the patch that skips finished items. Gives the risks of each."""
    by_file: dict[Path, list[Finding]] = defaultdict(list)
    for finding in (each for each in loops if each not in left):
        by_file[(files.cwd / finding.file).resolve()].append(finding)
    risks: dict[Finding, list[str]] = {}
    for path, found in sorted(by_file.items()):
        try:
            plan = files.skip_items(path, [*map(_site, found)], unsafe)
        except Unfit as unfit:
            left |= dict.fromkeys(found, unfit)
            continue
        left |= {each: plan.left[_place(each)] for each in found if _place(each) in plan.left}
        risks |= {each: plan.risks[_place(each)] for each in found if _place(each) in plan.risks}
    return risks


def _check_kind(finding: Finding) -> None:
    if finding.result != "fail":
        raise Unfit("a warning", "the run has a checkpoint already, which needs a repair of its own")
    if finding.kind == "client":
        raise Unfit("a client run", "the repair belongs on the server")
    if not is_patchable(finding.file):
        raise Unfit("not a plain source file", "a notebook or a component is left alone")


def _both(skip: Unfit, replay: Unfit) -> Unfit:
    """The reason that the user can act on comes first: that is the replay's, unless no model call is in sight."""
    if replay.cause == OPAQUE:
        return Unfit(skip.cause, f"{skip.detail}. Nor can it replay: {replay.cause} ({replay.detail})")
    return Unfit(replay.cause, f"{replay.detail}. Nor can it skip finished items: {skip.cause} ({skip.detail})")


def _site(finding: Finding) -> Site:
    hops = [hop for hop in finding.trace if hop.role in ("call", "step") and hop.file == finding.file]
    steps_within = any(finding.line <= hop.line <= finding.end_line for hop in hops)
    return Site(_place(finding), steps_within, next((hop.line for hop in hops if hop.role == "step"), None))


def _place(finding: Finding) -> Place:
    return finding.line, finding.column


@contextmanager
def _contained() -> Iterator[None]:
    """One odd file must not cost the others their patch."""
    try:
        yield
    except RecursionError:
        raise Unfit("cannot be parsed", "the file is nested too deeply") from None
    except Unfit:
        raise
    except Exception as error:
        raise Unfit("a bug in ax-audit", f"{type(error).__name__}: {error}") from error


class _Files:
    """The files that the patch may change. Python is planned in a worker process, and another starts when one dies."""

    def __init__(self, cwd: Path, options: Options) -> None:
        self.cwd, self.options = cwd, options
        self.targets: dict[Path, Target] = {}
        self.pool: ProcessPoolExecutor | None = None

    def __enter__(self) -> "_Files":
        return self

    def __exit__(self, *_: object) -> None:
        if self.pool:
            self.pool.shutdown(cancel_futures=True)

    def reset(self) -> None:
        for target in self.targets.values():
            target.replays, target.plan.edits = [], []

    def changed(self) -> list[Target]:
        return [each for each in self.targets.values() if each.replays or each.plan.edits]

    def projects(self, files: Iterable[str | Path]) -> list[Project]:
        paths = sorted(str(self.cwd / each) for each in files if (self.cwd / each).exists())
        return find_projects(paths, self.options) if paths else []

    def target(self, path: Path) -> Target:
        if path not in self.targets:
            may_be_excluded = self.options.exclude or Configs(self.options).of(str(path.parent)).exclude
            if may_be_excluded and any("excluded" in each.left_out.values() for each in self.projects([path])):
                raise Unfit("an excluded file", f"the patch would change {path.name}")
            try:
                source = Source(path.read_bytes(), is_python=path.suffix == ".py")
            except OSError as error:
                raise Unfit("cannot be read", error.strerror or str(error)) from None
            root = _marked(path.parent, ".git") or _marked(path.parent, "pyproject.toml", "package.json")
            root = root or (self.cwd if path.is_relative_to(self.cwd) else path.parent)
            # In a subfolder, `git apply` silently drops the files outside it.
            floor = self.cwd if path.is_relative_to(self.cwd) and self.cwd.is_relative_to(root) else root
            plan = self._plan(path.relative_to(root).as_posix(), source.text, [], False)
            self.targets[path] = Target(path, root, floor, source, plan)
        return self.targets[path]

    def skip_items(self, path: Path, sites: list[Site], unsafe: bool) -> Plan:
        target = self.target(path)
        plan = self._plan(target.name, target.source.text, sites, unsafe)
        if plan.edits and path.suffix != ".py":
            store_script.check_runtime(target)
        target.plan = plan
        return plan

    def _plan(self, name: str, text: str, sites: list[Site], unsafe: bool) -> Plan:
        with _contained():
            if not name.endswith(".py"):
                return plan_file(name, text, sites, unsafe)
            self.pool = self.pool or ProcessPoolExecutor(1, get_context("spawn"), signal, (SIGINT, SIG_IGN))
            try:
                return self.pool.submit(plan_file, name, text, sites, unsafe).result()
            except BrokenProcessPool:
                self.pool = None
                raise Unfit("cannot be parsed", "libcst crashed on the file") from None


def _marked(folder: Path, *marks: str) -> Path | None:
    return next((each for each in (folder, *folder.parents) if any((each / mark).exists() for mark in marks)), None)


def _base(paths: list[Path], cwd: Path) -> Path:
    """The repository that holds all the files, as git wants it; without one, the nearest folder that does."""
    repositories = {_marked(path.parent, ".git") for path in paths}
    if len(repositories) == 1 and (repository := repositories.pop()):
        return repository
    start = _marked(cwd, ".git") or cwd
    if paths and not all(path.is_relative_to(start) for path in paths):
        start = _marked(paths[0].parent, "pyproject.toml", "package.json") or paths[0].parent
    return next(folder for folder in (start, *start.parents) if all(path.is_relative_to(folder) for path in paths))


def _changes(targets: list[Target]) -> Iterator[tuple[Path, bytes | None, bytes]]:
    stores = Stores()
    imports: dict[Target, list[Edit]] = defaultdict(list)
    for kind in (CHECKPOINTS, REPLIES):
        lacking = [target for target in targets if target.lacks(kind)]
        for target in lacking:
            imports[target] += [store_python.attach(target, kind, stores)] if target.path.suffix == ".py" else []
        for target, edit in store_script.attach([each for each in lacking if each.path.suffix != ".py"], kind, stores):
            imports[target].append(edit)
    for target in targets:
        edits = wrapped(target.tree, [*target.replays, *target.plan.edits])
        yield target.path, target.source.edited([]), target.source.edited(imports[target] + edits)
    for path, text in stores.added.items():
        yield path, None, text.encode()
