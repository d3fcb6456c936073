"""GitHub-flavoured Markdown, for a job summary or a comment on a pull request."""

import re
from collections.abc import Iterator, Sequence

from ax_audit.report.escaping import printable, split_quoted
from ax_audit.report.listing import Entry, entries, fix_first, headline, impact, totals, where
from ax_audit.report.sources import Sources, is_python
from ax_audit.report.types import BlindSpot, Finding, Problem, Report

_ENTITIES = str.maketrans({"&": "&amp;", "<": "&lt;", ">": "&gt;"})


def render(report: Report, *, show_all: bool) -> str:
    sources = Sources(report)
    blocks = ["## ax-audit", totals(report, lists_all=show_all)]
    if first := fix_first(report):
        blocks += ["### Fix these first", "\n".join(map(_first, first))]
    for finding in report.active:
        blocks += _finding(finding, sources)
    if show_all and report.runs:
        blocks += ["### All runs", "\n".join(map(_run, entries(report, show_all=True)))]
    if show_all and report.blind_spots:
        blocks += ["### Blind spots", _unseen(report.blind_spots)]
    if report.problems:
        blocks += ["### Files not read in full", _unseen(report.problems)]
    return "\n\n".join(blocks) + "\n"


def _first(finding: Finding) -> str:
    start = f"{finding.rank}. {_code(where(finding))} in {_code(finding.surface)}"
    return f"{start}: {headline(finding.reason)}. {_prose(impact(finding))}"


def _unseen(items: Sequence[Problem | BlindSpot]) -> str:
    return "\n".join(f"- {_code(where(item))} ({item.kind}): {_prose(item.message)}" for item in items)


def _finding(finding: Finding, sources: Sources) -> Iterator[str]:
    yield f"### {_code(where(finding))}: {headline(finding.reason)}"
    yield (
        f"**{finding.result}** `{finding.reason}` in {_code(finding.surface)} "
        f"(`{finding.rule}`, {finding.assigned_tier}, {finding.confidence} confidence, rank {finding.rank})"
    )
    if header := sources.code(finding):
        fence = _backticks(header, at_least=3)
        yield f"{fence}{'python' if is_python(finding) else 'ts'}\n{header}\n{fence}"
    yield f"**Seen:** {_prose(finding.observed)}"
    if finding.trace:
        yield "\n".join(
            f"{number}. {hop.role}, {_code(where(hop))}: {_prose(hop.note)}"
            for number, hop in enumerate(finding.trace, 1)
        )
    if finding.includes:
        yield "**Includes:** " + ", ".join(_code(where(inner)) for inner in finding.includes)
    if finding.loses:
        yield f"**Loses:** {_prose(finding.loses)}"
    yield f"**Impact:** {finding.impact}. {_prose(finding.impact_reason)}".rstrip()
    yield f"**Fix:** {_prose(finding.fix)}"


def _run(entry: Entry) -> str:
    run = entry.run
    said = f"{run.observed} {run._excuse}".strip()
    return f"- **{entry.status}** `{run.reason}`, {_code(where(run))}: {_prose(said)}"


def _prose(message: str) -> str:
    return "".join(_code(part) if quoted else _plain(part) for part, quoted in split_quoted(message))


def _plain(text: str) -> str:
    # Beyond CommonMark's own marks, `$` starts mathematics and `:` an emoji or a link.
    return re.sub(r"[\\`*_\[\]|~$]|:(?=\S)", r"\\\g<0>", printable(text)).translate(_ENTITIES)


def _code(text: str) -> str:
    text = printable(text) or " "
    ticks = _backticks(text, at_least=1)
    padding = " " if "`" in text else ""
    return f"{ticks}{padding}{text}{padding}{ticks}"


def _backticks(text: str, *, at_least: int) -> str:
    """A delimiter longer than any run of backticks in the text."""
    return "`" * max([at_least, *(len(run) + 1 for run in re.findall("`+", text))])
