"""What the formats share: which runs are shown, in what order, and the words around them."""

from dataclasses import dataclass

from ax_audit.catalog import load_rule
from ax_audit.report.types import Finding, Located, Report, Run, position

_TIERS = ("release-blocker", "fix-this-sprint", "backlog")
# A list of up to this many findings is taken in at a glance, and needs no pointer to the first three.
_FEW = 5


@dataclass(frozen=True, slots=True)
class Entry:
    """A run as it is listed. `finding` is set only if it is active.

    `status` is the run's result, except for a failure or a warning that is no active finding: that is `suppressed`,
    `baselined`, or `filtered` (by --diff, --min-confidence, --min-impact or the config).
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
        listed.sort(key=lambda entry: position(entry.run))
    return listed


def entry_for(report: Report, run: Run) -> Entry:
    """One run with its finding, active or not, for someone who asks about that very place."""
    finding = next((finding for finding in report.findings if _identity(finding) == _identity(run)), None)
    return Entry(run, finding, _status(run, finding))


def _identity(item: Run | Finding) -> tuple[object, ...]:
    return *position(item), item.kind, item.reason


def _status(run: Run, finding: Finding | None) -> str:
    if finding is None:
        return "filtered" if run.result in ("fail", "warn") else run.result
    return "suppressed" if finding.suppressed else "baselined" if finding.baselined else finding.result


def _run_of(finding: Finding) -> Run:
    shared = {name: getattr(finding, name) for name in Run.__slots__ if name in Finding.__slots__}
    return Run(survives=None, _fingerprint=finding.fingerprint, **shared)


def fix_first(report: Report) -> list[Finding]:
    active = report.active
    return sorted(active, key=lambda finding: finding.rank)[:3] if len(active) > _FEW else []


def most_severe_first(report: Report) -> list[Finding]:
    def severity(finding: Finding) -> tuple[bool, int, int]:
        return finding.result != "fail", _TIERS.index(finding.assigned_tier), finding.rank

    return sorted(report.active, key=severity)


def where(place: Located) -> str:
    """`path:line`, or `path:cell N:line` as Ruff writes it."""
    return f"{place.file}:{place.line}" if place.cell is None else f"{place.file}:cell {place.cell}:{place.line}"


def in_cell(place: Located) -> str:
    """The start of a message whose own location cannot name a cell."""
    return "" if place.cell is None else f"cell {place.cell}, line {place.line}: "


def headline(reason: str) -> str:
    known = load_rule().reasons.get(reason)
    return known.summary if known else reason


def sentence(text: str) -> str:
    return text if not text or text.endswith((".", "?", "!")) else f"{text}."


def impact(finding: Finding) -> str:
    return sentence(f"{finding.impact.capitalize()} impact. {finding.impact_reason}".rstrip())


def message(finding: Finding) -> str:
    """A finding in one paragraph, for the formats that have a single field for it."""
    return " ".join(sentence(part) for part in (finding.observed, finding.loses, impact(finding), finding.fix) if part)


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def totals(report: Report, *, lists_all: bool = True) -> str:
    """`lists_all` is false where --all would add to the output."""
    summary = report.summary
    findings = summary.fail + summary.warn
    parts = [count(findings, "finding") if findings else "no findings"]
    if findings:
        parts[0] += f" ({summary.fail:,} fail, {summary.warn:,} warn)"
    if summary.unknown:
        parts.append(f"{summary.unknown:,} unknown")
    parts += [f"{summary.suppressed:,} suppressed", f"{summary.baselined:,} baselined"]
    judged = sum(run.result != "skip" for run in report.runs)
    line = f"Read {count(summary.files, 'file')}, judged {count(judged, 'run')}: {', '.join(parts)}."
    if report.problems:
        line += f" {count(len({problem.file for problem in report.problems}), 'file')} could not be read in full."
    if report.blind_spots:
        advice = "" if lists_all else " (listed by --all)"
        line += f" {count(len(report.blind_spots), 'blind spot')} may hide steps{advice}."
    return line
