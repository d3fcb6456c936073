"""A scan from end to end: discover, analyse, filter, report."""

import os
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace

from ax_audit.catalog.own import read_libraries, using
from ax_audit.config import load_options
from ax_audit.discovery import Project
from ax_audit.edits import analyse
from ax_audit.model import Analysis, Settings
from ax_audit.options import Options
from ax_audit.policy import baseline, packages
from ax_audit.policy.diff import mark_old
from ax_audit.policy.judged import Duplicates, Judged, cases_of
from ax_audit.policy.reporting import build_report
from ax_audit.policy.suppressions import suppress
from ax_audit.report.types import Report

StrPath = str | os.PathLike[str]
Progress = Callable[[int, int], None]

_LIST_EVERY_RUN = ("json", "html")


def scan(paths: StrPath | Iterable[StrPath] = ".", **options: object) -> Report:
    """Scans files and folders as `ax-audit scan` does, with the same config, and prints nothing.

    Options are named like the flags and config keys: `exclude=["legacy/"]`, `include_tests=True`, `no_cache=True`.
    Raises ValueError for a missing path, or a bad option, config, baseline or git reference.
    """
    names = [os.fspath(path) for path in ([paths] if isinstance(paths, str | os.PathLike) else paths)]
    # The caller is given every run, whatever the format.
    return run(names, replace(load_options(names, options), all=True))


def run(paths: Sequence[str], options: Options, progress: Progress | None = None) -> Report:
    accepted = baseline.load(options)
    seen = Duplicates()  # shared, so that fingerprints stay unique across projects
    projects = packages.find_projects(paths, options)
    results = [judge(project, options, progress, seen, tests=_needs_tests(options)) for project in projects]
    notes = _idle_notes(results)
    for judged in results:
        notes += suppress(judged, options)
        notes += mark_old(judged, options, lambda base: judge(base, options, progress, tests=options.include_tests))
    notes += baseline.apply(accepted, results, options)
    return build_report(results, options, notes)


def _idle_notes(results: Sequence[Judged]) -> list[str]:
    if not any(own.steps or own.checkpoints or own.resumes or own.libraries for it in results for own in it.packages):
        return []
    from ax_audit.policy import idle

    return idle.notes(results)


def _needs_tests(options: Options) -> bool:
    """A test file's syntax error counts for `fail_on_unread`, and the format must not change the exit code."""
    return options.include_tests or options.all or options.format in _LIST_EVERY_RUN or options.fail_on_unread


def judge(
    project: Project, options: Options, progress: Progress | None, seen: Duplicates | None = None, *, tests: bool = True
) -> Judged:
    """Analyses the project once for each set of names and libraries that its packages declare: nearly always once."""
    by_file = packages.options_by_file(project, options)
    groups: dict[object, tuple[Options, set[str]]] = {}
    for path, own in by_file.items():
        groups.setdefault((own.steps, own.checkpoints, own.resumes, own.libraries), (own, set()))[1].add(path)
    if not tests:
        skipped = {file.path for file in project.reported_sources if file.is_test}
        groups = {key: (own, paths - skipped) for key, (own, paths) in groups.items()}
    analysis = packages.merged([(own, _analyse(project, paths, own, progress)) for own, paths in groups.values()])
    cases = cases_of(analysis.verdicts, by_file, Duplicates() if seen is None else seen)
    return Judged(project, analysis, cases, tuple({own.config_file: own for own in by_file.values()}.values()))


def _analyse(project: Project, paths: set[str], options: Options, progress: Progress | None) -> Analysis:
    settings = Settings(
        include_tests=options.include_tests,
        steps=options.steps,
        checkpoints=options.checkpoints,
        resumes=options.resumes,
        jobs=options.jobs,
        cache=not options.no_cache,
        checkout=str(project.root),
        progress=progress,
    )
    files = [file.reporting(file.path in paths) for file in project.files]
    with using(read_libraries(options.libraries)):
        return analyse(files, settings)
