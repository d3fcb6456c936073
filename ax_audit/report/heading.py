"""What the HTML report says at its top: the outcome in one line, and what was scanned to reach it."""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from ax_audit import git
from ax_audit.errors import InputError
from ax_audit.report.listing import count
from ax_audit.report.types import Report

_ACCEPTED = ("suppressed", "baselined", "filtered")
_PATHS_NAMED = 5


class Outcome(NamedTuple):
    """`stress` opens the line, in the colour of the status `tone`."""

    tone: str
    stress: str
    rest: str


def outcome(report: Report, statuses: Counter[str]) -> Outcome:
    """Only active findings raise an alarm, and only a scan that saw everything it was given is green."""
    paths, judged = report._scope.paths, statuses.total() - statuses["skip"]
    part = f" in {paths[0] if len(paths) == 1 else f'the {len(paths)} paths scanned'}" if paths else ""
    runs, accepted = count(judged, "agent run"), sum(statuses[status] for status in _ACCEPTED)
    if not report.summary.files:
        return Outcome("warn", "No file was scanned", part)
    if statuses["fail"]:
        return Outcome("fail", f"{statuses['fail']:,} of {runs}", f"{part} would lose finished work if interrupted")
    if statuses["warn"]:
        return Outcome("warn", f"{statuses['warn']:,} of {runs}", f"{part} may resume wrongly after an interruption")
    if accepted:
        return Outcome("", "", f"No open findings{part}: {accepted:,} of {runs} accepted or filtered out")
    if not judged:
        return Outcome("", "", f"No multi-step agent run was found{part}")
    if statuses["pass"] == judged and not report.problems and not report.blind_spots:
        return Outcome("pass", runs, f"{part} would survive an interruption")
    return Outcome("", "", f"No findings in {runs}{part}")


def scope(report: Report) -> Iterator[tuple[str, str]]:
    """Pairs of a label and its value."""
    asked = report._scope
    more = f" and {len(asked.paths) - _PATHS_NAMED:,} more" if len(asked.paths) > _PATHS_NAMED else ""
    yield "Scanned", f"only {', '.join(asked.paths[:_PATHS_NAMED])}{more}" if asked.paths else "the whole project"
    if commit := _commit(report):
        yield "Working tree at", commit[:12]
    if asked.baseline:
        yield "Baseline", asked.baseline
    if asked.diff:
        yield "New since", asked.diff
    if asked.limits:
        yield "Limited by", "; ".join(asked.limits)


def _commit(report: Report) -> str | None:
    try:
        return git.merge_base(report._root, "HEAD")
    except InputError:  # no repository, or no git
        return None
