"""From a scan's findings to one patch, and the reasons for those that it leaves."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from dataclasses import dataclass, field
from multiprocessing import get_context
from pathlib import Path
from signal import SIG_IGN, SIGINT, signal

from ax_audit.fix import store_python, store_script
from ax_audit.fix.outline import Unfit
from ax_audit.fix.plan import Place, Plan, Site, plan_file
from ax_audit.fix.source import Edit, Source, diff
from ax_audit.fix.stores import Stores, Target
from ax_audit.report.types import Finding

_OTHER_KINDS = {
    "framework": "the loop is the framework's own, and needs the framework's store",
    "sequence": "the steps stand in a row, with no collection to walk",
    "client": "the repair belongs on the server",
}


@dataclass
class Patch:
    """The paths in `text` are relative to `base`, where `git apply` is to be run."""

    base: Path
    text: bytes = b""
    paths: list[Path] = field(default_factory=list)
    patched: list[Finding] = field(default_factory=list)
    left: list[tuple[Finding, Unfit]] = field(default_factory=list)
    risks: dict[Finding, list[str]] = field(default_factory=dict)


def make_patch(findings: Sequence[Finding], cwd: Path, unsafe: bool = False) -> Patch:
    """`findings` have paths relative to `cwd`."""
    cwd = cwd.resolve()
    left: dict[Finding, Unfit] = {}
    by_file: dict[Path, list[Finding]] = defaultdict(list)
    for finding in findings:
        if finding.result != "fail":
            left[finding] = Unfit("a warning", "the run has a checkpoint already, which needs a repair of its own")
        elif finding.kind != "loop":
            left[finding] = Unfit(f"a {finding.kind} run", _OTHER_KINDS[finding.kind])
        else:
            by_file[(cwd / finding.file).resolve()].append(finding)

    targets = []
    risks: dict[Finding, list[str]] = {}
    with _Planner() as planner:
        for path, found in sorted(by_file.items()):
            try:
                target = _target(path, found, cwd, planner, unsafe)
                risks |= {each: target.plan.risks.get(_place(each), []) for each in found}
                left |= {each: target.plan.left[_place(each)] for each in found if _place(each) in target.plan.left}
                if target.plan.edits and path.suffix != ".py":
                    store_script.check_runtime(target)
                targets += [target] if target.plan.edits else []
            except Unfit as unfit:
                left = dict.fromkeys(found, unfit) | left

    patch = Patch(_base([target.path for target in targets], cwd))
    for path, old, new in sorted(_changes(targets)):
        patch.paths.append(path)
        patch.text += diff(path.relative_to(patch.base).as_posix(), old, new)
    patch.patched = [finding for finding in findings if finding not in left]
    patch.risks = {finding: risks[finding] for finding in patch.patched}
    patch.left = [(finding, left[finding]) for finding in findings if finding in left]
    return patch


def _site(finding: Finding) -> Site:
    hops = [hop for hop in finding.trace if hop.role in ("call", "step") and hop.file == finding.file]
    steps_within = any(finding.line <= hop.line <= finding.end_line for hop in hops)
    return Site(_place(finding), steps_within, next((hop.line for hop in hops if hop.role == "step"), None))


def _place(finding: Finding) -> Place:
    return finding.line, finding.column


class _Planner:
    """Plans in a worker process, and starts another when one dies."""

    pool: ProcessPoolExecutor | None = None

    def __enter__(self) -> "_Planner":
        return self

    def __exit__(self, *_: object) -> None:
        if self.pool:
            self.pool.shutdown(cancel_futures=True)

    def plan(self, name: str, text: str, sites: list[Site], unsafe: bool) -> Plan:
        try:
            if not name.endswith(".py"):
                return plan_file(name, text, sites, unsafe)
            self.pool = self.pool or ProcessPoolExecutor(1, get_context("spawn"), signal, (SIGINT, SIG_IGN))
            return self.pool.submit(plan_file, name, text, sites, unsafe).result()
        except BrokenProcessPool:
            self.pool = None
            raise Unfit("cannot be parsed", "libcst crashed on the file") from None
        except RecursionError:
            raise Unfit("cannot be parsed", "the file is nested too deeply") from None
        except Unfit:
            raise
        except Exception as error:  # one odd file must not cost the others their patch
            raise Unfit("a bug in ax-audit", f"{type(error).__name__}: {error}") from error


def _target(path: Path, findings: list[Finding], cwd: Path, planner: _Planner, unsafe: bool) -> Target:
    try:
        source = Source(path.read_bytes(), is_python=path.suffix == ".py")
    except OSError as error:
        raise Unfit("cannot be read", error.strerror or str(error)) from None
    root = _marked(path.parent, ".git") or _marked(path.parent, "pyproject.toml", "package.json")
    root = root or (cwd if path.is_relative_to(cwd) else path.parent)
    plan = planner.plan(path.relative_to(root).as_posix(), source.text, [*map(_site, findings)], unsafe)
    # In a subfolder, `git apply` silently drops the files outside it.
    floor = cwd if path.is_relative_to(cwd) and cwd.is_relative_to(root) else root
    return Target(path, root, floor, source, plan)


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
    lacking = [target for target in targets if not target.plan.has_import]
    imports: dict[Path, Edit] = {
        target.path: store_python.attach(target, stores) for target in lacking if target.path.suffix == ".py"
    }
    scripts = [target for target in lacking if target.path.suffix != ".py"]
    imports |= {target.path: edit for target, edit in store_script.attach(scripts, stores)}
    for target in targets:
        edits = [imports[target.path]] if target.path in imports else []
        yield target.path, target.source.edited([]), target.source.edited(edits + target.plan.edits)
    for path, text in stores.added.items():
        yield path, None, text.encode()
