"""A scan from end to end: discover, analyse, filter, report."""

import os
from collections.abc import Callable, Iterable, Sequence

from ax_audit.analysis import analyse
from ax_audit.config import load_options
from ax_audit.discovery import Project, discover
from ax_audit.model import Settings
from ax_audit.options import Options
from ax_audit.policy import baseline
from ax_audit.policy.diff import mark_old
from ax_audit.policy.judged import Duplicates, Judged, cases_of
from ax_audit.policy.reporting import build_report
from ax_audit.policy.suppressions import suppress
from ax_audit.report.types import Report

StrPath = str | os.PathLike[str]
Progress = Callable[[int, int], None]


def scan(paths: StrPath | Iterable[StrPath] = ".", **options: object) -> Report:
    """Scans files and folders as `ax-audit scan` does, with the same config, and prints nothing.

    Options are named like the flags and config keys: `exclude=["legacy/"]`, `include_tests=True`, `no_cache=True`.
    Raises ValueError for a missing path, or a bad option, config, baseline or git reference.
    """
    names = [os.fspath(path) for path in ([paths] if isinstance(paths, str | os.PathLike) else paths)]
    return run(names, load_options(names, options))


def run(paths: Sequence[str], options: Options, progress: Progress | None = None) -> Report:
    accepted = baseline.load(options)
    seen = Duplicates()  # shared, so that fingerprints stay unique across projects
    results = [judge(project, options, progress, seen) for project in discover(paths, options)]
    notes = []
    for judged in results:
        notes += suppress(judged, options)
        notes += mark_old(judged, options, lambda base: judge(base, options, progress))
    notes += baseline.apply(accepted, results, options)
    return build_report(results, options, notes)


def judge(project: Project, options: Options, progress: Progress | None, seen: Duplicates | None = None) -> Judged:
    settings = Settings(
        include_tests=options.include_tests,
        steps=options.steps,
        checkpoints=options.checkpoints,
        resumes=options.resumes,
        jobs=options.jobs,
        cache=not options.no_cache,
        progress=progress,
    )
    analysis = analyse(project.files, settings)
    return Judged(project, analysis, cases_of(analysis.verdicts, options, Duplicates() if seen is None else seen))
