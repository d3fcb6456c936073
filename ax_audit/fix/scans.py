"""The analyses that a patch is made from, and checked by. The patched code is scanned in memory."""

from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path

from ax_audit import discovery
from ax_audit.analysis import room_to_work
from ax_audit.config import Configs
from ax_audit.fix.claims import Claim, broken
from ax_audit.fix.locate import Locator
from ax_audit.fix.outline import Unfit
from ax_audit.fix.replay import OPAQUE, Replay, Unsupported
from ax_audit.model import Settings, SourceFile, Verdict
from ax_audit.options import Options
from ax_audit.pipeline import judge
from ax_audit.report.types import Finding
from ax_audit.resolve.project import Project
from ax_audit.syntax.loader import Loader


class Scans(ExitStack):
    def __init__(self, projects: list[discovery.Project], cwd: Path, options: Options) -> None:
        super().__init__()
        self._projects, self._cwd, self._options, self._configs = projects, cwd, options, Configs(options)
        self._locators: dict[tuple[Path, Settings], Locator] = {}
        self.enter_context(room_to_work())

    def locator(self, path: Path) -> tuple[Locator, Path]:
        """The analysis of a file's project, with the names that its package declares, and the project's root."""
        project = next((each for each in self._projects if path.is_relative_to(each.root)), None)
        if project is None:
            raise Unsupported(OPAQUE, "its file was not scanned")
        own = self._configs.of(str(path.parent))
        settings = Settings(own.include_tests, own.steps, own.checkpoints, own.resumes, own.jobs, not own.no_cache)
        if (key := (project.root, settings)) not in self._locators:
            texts = {file.path: file.text for file in project.files}
            loader = self.enter_context(Loader(texts, jobs=settings.jobs, cache=settings.cache, progress=None))
            self._locators[key] = Locator(Project(project.files, loader, settings))
        return self._locators[key], project.root

    def refused(self, patched: Mapping[Finding, Replay | None], texts: dict[Path, bytes]) -> dict[Finding, Unfit]:
        """The findings whose patch, once these files are written, would not make them pass, or would add a finding."""
        found: dict[Finding, Unfit] = {}
        for project in self._projects:
            own = {each: it for each, it in patched.items() if self._path(each).is_relative_to(project.root)}
            found |= self._refused_in(project, own, texts) if own else {}
        return found

    def _refused_in(
        self, project: discovery.Project, patched: Mapping[Finding, Replay | None], texts: dict[Path, bytes]
    ) -> dict[Finding, Unfit]:
        names = {run.scope.module.path for it in patched.values() if it for run in (*it.inner, *it.loops)}
        before, after = (self._verdicts(project, names, each) for each in ({}, texts))
        at = {(project.root / each.file, each.line, each.column, each.kind): each for each in before}
        spots = {each: (self._path(each), each.line, each.column, each.kind) for each in patched}
        claims = [Claim(each, at[spot], patched[each]) for each, spot in spots.items() if spot in at]

        def below(verdict: Verdict) -> set[tuple[str, str]]:
            return self.locator(project.root / verdict.file)[0].below(verdict.file, verdict.surface)

        return broken(claims, before, after, below)

    def _verdicts(self, project: discovery.Project, names: set[str], texts: dict[Path, bytes]) -> Sequence[Verdict]:
        """`names` are judged too, if they lie outside the paths."""
        files = {file.path: file.reporting(file.reported or file.path in names) for file in project.files}
        for path, data in texts.items():
            if path.is_relative_to(project.root):
                name = path.relative_to(project.root).as_posix()
                text = data.decode("utf-8-sig", "replace").replace("\r\n", "\n").encode()
                old = files.get(name, SourceFile(name, b""))
                files[name] = SourceFile(name, text, old.reported, old.is_test)
        changed = replace(project, files=[files[name] for name in sorted(files)])
        return judge(changed, self._options, None, tests=self._options.include_tests).analysis.verdicts

    def _path(self, finding: Finding) -> Path:
        return (self._cwd / finding.file).resolve()
