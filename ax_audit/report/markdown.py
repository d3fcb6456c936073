"""GitHub-flavoured Markdown, for a job summary or a comment on a pull request."""

import re
from collections.abc import Iterator
from pathlib import PurePosixPath

from ax_audit.report.escaping import printable, split_quoted
from ax_audit.report.listing import Entry, entries, headline, totals
from ax_audit.report.sources import Sources
from ax_audit.report.types import Finding, Report

_ENTITIES = str.maketrans({"&": "&amp;", "<": "&lt;", ">": "&gt;"})


def render(report: Report, *, show_all: bool) -> str:
    sources = Sources(report)
    blocks = ["## ax-audit", totals(report)]
    for finding in report.active:
        blocks += _finding(finding, sources)
    if show_all and report.runs:
        blocks += ["### All runs", "\n".join(map(_run, entries(report, show_all=True)))]
    if report.problems:
        unread = (
            f"- {_code(f'{problem.file}:{problem.line}')} ({problem.kind}): {_prose(problem.message)}"
            for problem in report.problems
        )
        blocks += ["### Files not read in full", "\n".join(unread)]
    return "\n\n".join(blocks) + "\n"


def _finding(finding: Finding, sources: Sources) -> Iterator[str]:
    yield f"### {_code(f'{finding.file}:{finding.line}')}: {headline(finding.reason)}"
    yield (
        f"**{finding.result}** `{finding.reason}` in {_code(finding.surface)} "
        f"(`{finding.rule}`, {finding.assigned_tier}, {finding.confidence} confidence)"
    )
    if header := sources.excerpt(finding.file, [finding.line]).get(finding.line):
        fence = _backticks(header, at_least=3)
        yield f"{fence}{'python' if PurePosixPath(finding.file).suffix == '.py' else 'ts'}\n{header}\n{fence}"
    yield f"**Seen:** {_prose(finding.observed)}"
    if finding.trace:
        yield "\n".join(
            f"{number}. {hop.role}, {_code(f'{hop.file}:{hop.line}')}: {_prose(hop.note)}"
            for number, hop in enumerate(finding.trace, 1)
        )
    if finding.includes:
        yield "**Includes:** " + ", ".join(_code(f"{inner.file}:{inner.line}") for inner in finding.includes)
    if finding.loses:
        yield f"**Loses:** {_prose(finding.loses)}"
    yield f"**Fix:** {_prose(finding.fix)}"


def _run(entry: Entry) -> str:
    run = entry.run
    return f"- **{entry.status}** `{run.reason}`, {_code(f'{run.file}:{run.line}')}: {_prose(run.observed)}"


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
