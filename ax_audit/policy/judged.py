"""A project's verdicts, each with the identity and the marks that policy gives it."""

import hashlib
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass

from ax_audit.catalog import load_rule
from ax_audit.discovery import Project
from ax_audit.model import Analysis, Verdict
from ax_audit.options import IMPACTS, Options
from ax_audit.userfiles import portable

Duplicates = Counter[tuple[str, str, str]]


@dataclass(slots=True)
class Case:
    """A verdict of `fail` or `warn`. `ordinal` counts earlier runs with the same file, symbol and header.

    `tier` is the one that its package's config sets, if any.
    """

    verdict: Verdict
    ordinal: int
    tier: str | None = None
    turned_off: bool = False
    suppressed: bool = False
    baselined: bool = False
    old: bool = False

    @property
    def fingerprint(self) -> str:
        return fingerprint_of(self.verdict, self.ordinal)


def fingerprint_of(verdict: Verdict, ordinal: int) -> str:
    parts = (load_rule().id, portable(verdict.file), portable(verdict.surface), verdict.header, str(ordinal))
    return hashlib.sha256("\0".join(parts).encode("utf-8", "backslashreplace")).hexdigest()[:32]


@dataclass(frozen=True, slots=True)
class Judged:
    """`packages` has the options of each config that governs a reported file."""

    project: Project
    analysis: Analysis
    cases: list[Case]
    packages: tuple[Options, ...] = ()

    def fully_read(self, options: Options) -> set[str]:
        """The files in which the lack of a finding means that there is none."""
        damaged = {problem.file for problem in self.analysis.problems}
        files = self.project.files
        return {file.path for file in files if file.reported and (options.include_tests or not file.is_test)} - damaged

    def passing(self) -> set[str]:
        """The fingerprints that the runs which pass would have as findings."""
        numbered = _numbered(self.analysis.verdicts, Duplicates())
        return {fingerprint_of(verdict, ordinal) for verdict, ordinal in numbered if verdict.result == "pass"}


def cases_of(verdicts: Iterable[Verdict], by_file: Mapping[str, Options], seen: Duplicates) -> list[Case]:
    cases = []
    for verdict, ordinal in _numbered(verdicts, seen):
        if verdict.result in ("fail", "warn"):
            options = by_file[verdict.file]
            cases.append(Case(verdict, ordinal, tier=options.tier, turned_off=_is_turned_off(verdict, options)))
    return cases


def _is_turned_off(verdict: Verdict, options: Options) -> bool:
    is_doubtful = options.min_confidence == "high" and verdict.confidence != "high"
    is_slight = IMPACTS.index(verdict.impact) > IMPACTS.index(options.min_impact)
    return is_doubtful or is_slight or verdict.reason in options.disable


def _numbered(verdicts: Iterable[Verdict], seen: Duplicates) -> Iterator[tuple[Verdict, int]]:
    """Passing runs count as duplicates too, so that repairing one of two equal loops leaves the other as it was."""
    for verdict in verdicts:
        identity = (verdict.file, verdict.surface, verdict.header)
        yield verdict, seen[identity]
        seen[identity] += 1
