"""What the formats share: which runs are shown, in what order, and the words around them."""

from dataclasses import dataclass

from ax_audit.catalog import load_rule
from ax_audit.report.types import Finding, Report, Run

_TIERS = ("release-blocker", "fix-this-sprint", "backlog")


@dataclass(frozen=True, slots=True)
class Entry:
    """A run as it is listed. `finding` is set only if it is active.

    `status` is the run's result, except for a failure or a warning that is no active finding: that is `suppressed`,
    `baselined`, or `filtered` (by --diff, --min-confidence or the config).
    """

    run: Run
    finding: Finding | None
    status: str


def entries(report: Report, *, show_all: bool) -> list[Entry]:
    """The active findings, and with `show_all` every other run too, in the order of the source."""
    found = {_identity(finding): finding for finding in report.findings}
    listed = [Entry(_run_of(finding), finding, finding.result) for finding in report.active]
    if show_all:
        active = {_identity(finding) for finding in report.active}
        others = (run for run in report.runs if _identity(run) not in active)
        listed += [Entry(run, None, _status(run, found.get(_identity(run)))) for run in others]
        listed.sort(key=lambda entry: _identity(entry.run)[:3])
    return listed


def entry_for(report: Report, run: Run) -> Entry:
    """One run with its finding, active or not, for someone who asks about that very place."""
    finding = next((finding for finding in report.findings if _identity(finding) == _identity(run)), None)
    return Entry(run, finding, _status(run, finding))


def _identity(item: Run | Finding) -> tuple[str, int, int, str, str]:
    return item.file, item.line, item.column, item.kind, item.reason


def _status(run: Run, finding: Finding | None) -> str:
    if finding is None:
        return "filtered" if run.result in ("fail", "warn") else run.result
    return "suppressed" if finding.suppressed else "baselined" if finding.baselined else finding.result


def _run_of(finding: Finding) -> Run:
    return Run(survives=None, **{name: getattr(finding, name) for name in Run.__slots__ if name != "survives"})


def most_severe_first(report: Report) -> list[Finding]:
    def rank(finding: Finding) -> tuple[bool, int, bool]:
        return finding.result != "fail", _TIERS.index(finding.assigned_tier), finding.confidence != "high"

    return sorted(report.active, key=rank)


def headline(reason: str) -> str:
    known = load_rule().reasons.get(reason)
    return known.summary if known else reason


def sentence(text: str) -> str:
    return text if not text or text.endswith((".", "?", "!")) else f"{text}."


def message(finding: Finding) -> str:
    """A finding in one paragraph, for the formats that have a single field for it."""
    return " ".join(sentence(part) for part in (finding.observed, finding.loses, finding.fix) if part)


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def totals(report: Report) -> str:
    summary = report.summary
    findings = summary.fail + summary.warn
    parts = [count(findings, "finding") if findings else "no findings"]
    if findings:
        parts[0] += f" ({summary.fail:,} fail, {summary.warn:,} warn)"
    if summary.unknown:
        parts.append(f"{summary.unknown:,} unknown")
    parts += [f"{summary.suppressed:,} suppressed", f"{summary.baselined:,} baselined"]
    line = f"Read {count(summary.files, 'file')}, judged {count(summary.runs, 'run')}: {', '.join(parts)}."
    if report.problems:
        line += f" {count(len({problem.file for problem in report.problems}), 'file')} could not be read in full."
    return line
