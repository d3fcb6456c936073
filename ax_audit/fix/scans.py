"""The analyses that a patch is made from, and checked by. The patched code is scanned in memory."""

from collections.abc import Iterable
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path

from ax_audit import discovery
from ax_audit.analysis import room_to_work
from ax_audit.config import Configs
from ax_audit.fix.locate import Locator
from ax_audit.fix.outline import Unfit
from ax_audit.fix.replay import Replay, Unsupported
from ax_audit.model import Settings, SourceFile, Verdict
from ax_audit.options import Options
from ax_audit.pipeline import judge
from ax_audit.report.types import Finding, Place
from ax_audit.resolve.project import Project
from ax_audit.runs.run import Run
from ax_audit.syntax.loader import Loader


class Scans(ExitStack):
    def __init__(self, projects: list[discovery.Project], options: Options) -> None:
        super().__init__()
        self._projects, self._options, self._configs = projects, options, Configs(options)
        self._locators: dict[tuple[Path, Settings], Locator] = {}
        self.enter_context(room_to_work())

    def locator(self, path: Path) -> tuple[Locator, Path]:
        """The analysis of a file's project, with the names that its package declares, and the project's root."""
        project = next((each for each in self._projects if path.is_relative_to(each.root)), None)
        if project is None:
            raise Unsupported("its step is opaque", "its file was not scanned")
        own = self._configs.of(str(path.parent))
        settings = Settings(own.include_tests, own.steps, own.checkpoints, own.resumes, own.jobs, not own.no_cache)
        if (key := (project.root, settings)) not in self._locators:
            texts = {file.path: file.text for file in project.files}
            loader = self.enter_context(Loader(texts, jobs=settings.jobs, cache=settings.cache, progress=None))
            self._locators[key] = Locator(Project(project.files, loader, settings))
        return self._locators[key], project.root

    def remaining(
        self, replays: dict[Finding, Replay], findings: Iterable[Finding], cwd: Path, patched: dict[Path, bytes]
    ) -> dict[Finding, Unfit]:
        """The findings of which a scan would still report a part once these files are written.

        An inner run that is among `findings` is judged by itself.
        """
        found: dict[Finding, Unfit] = {}
        standing = {Place(each.file, each.line) for each in findings}
        for project in self._projects:
            own = {each: it for each, it in replays.items() if (cwd / each.file).resolve().is_relative_to(project.root)}
            names = {
                run.scope.module.path for each in own.values() for run in (each.run, *(it for _, it in each.inner))
            }
            verdicts = self._verdicts(project, names, patched) if own else ()
            reasons = {
                _identity(v.file, v.surface, v.kind, v.header): v.reason
                for v in verdicts
                if v.result in ("fail", "warn")
            }
            for finding, (run, inner, missed) in own.items():
                left = [place for place, each in inner if _of(each) in reasons and place not in standing]
                if reason := reasons.get(_of(run)):
                    detail = missed[0] if missed else f"a scan would then say `{reason}`"
                    found[finding] = Unsupported("too few of its steps would replay", detail)
                elif left:
                    detail = f"a scan would then report {Path(left[0].file).name}:{left[0].line}"
                    found[finding] = Unsupported("a run within it would not replay", detail)
        return found

    def _verdicts(self, project: discovery.Project, names: set[str], patched: dict[Path, bytes]) -> Iterable[Verdict]:
        files = {file.path: replace(file, reported=file.path in names) for file in project.files}
        for path, data in patched.items():
            if path.is_relative_to(project.root):
                name, text = _name(path, project), data.decode("utf-8-sig", "replace").replace("\r\n", "\n").encode()
                files[name] = replace(files.get(name, SourceFile(name, b"", reported=False)), text=text)
        return judge(replace(project, files=list(files.values())), self._options, None).analysis.verdicts


def _name(path: Path, project: discovery.Project) -> str:
    return path.relative_to(project.root).as_posix()


def _of(run: Run) -> tuple[str, ...]:
    return _identity(run.scope.module.path, run.scope.symbol or "<module>", run.kind, run.header)


def _identity(file: str, surface: str, kind: str, header: str) -> tuple[str, ...]:
    """What a patch leaves as it is. It moves lines, and may move a sequence into a callback."""
    return file, surface, kind, header if kind != "sequence" else ""
