"""Each finding with its evidence: the source lines from the run down to its step, what is lost, and the remedy."""

import unicodedata
from collections.abc import Iterator
from itertools import groupby

from ax_audit.report.escaping import printable, split_quoted
from ax_audit.report.listing import Entry, entries, entry_for, fix_first, headline, impact, where
from ax_audit.report.sources import Sources, indentation
from ax_audit.report.terminal import Paint, heading, place, total_line, unseen_lines
from ax_audit.report.types import Hop, Report, Run

# A label stands beside its underline if both fit in this many columns, and below it if not.
_WIDTH = 110


def render(report: Report, *, show_all: bool, color: bool) -> str:
    paint, sources = Paint(color), Sources(report)
    listed = entries(report, show_all=show_all)
    blocks = [_block(entry, sources, paint) for entry in listed if entry.status != "skip"]
    # Skipped runs often outnumber the rest, so each gets one line.
    skipped = [f"{heading(entry, paint)} {headline(entry.run.reason)}" for entry in listed if entry.status == "skip"]
    blocks += map("\n".join, [skipped, unseen_lines(report, paint, show_all=show_all), _fix_first(report, paint)])
    blocks.append(total_line(report, paint, show_all=show_all))
    return "\n\n".join(filter(None, blocks)) + "\n"


def render_run(report: Report, run: Run, *, color: bool) -> str:
    """One run of any verdict, with its trace and, for a finding, its advice."""
    return _block(entry_for(report, run), Sources(report), Paint(color)) + "\n"


def _fix_first(report: Report, paint: Paint) -> list[str]:
    lines = []
    for finding in fix_first(report):
        start = paint(f"{place(finding)}:{finding.column}", "strong")
        lines.append(f"  {finding.rank}. {start} in `{printable(finding.surface)}`: {headline(finding.reason)}")
        lines.append(f"     {printable(impact(finding))}")
    return [paint("Fix these first:", "label"), *lines] if lines else []


def _block(entry: Entry, sources: Sources, paint: Paint) -> str:
    run = entry.run
    hops = list(run.trace)
    if not hops or where(hops[0]) != where(run):
        hops.insert(0, Hop(run.file, run.line, "run", "", run.cell))
    gutter = " " * len(str(max(hop.line for hop in hops)))
    lines = [f"{heading(entry, paint)} {paint(headline(run.reason), 'strong')}"]
    for index, (_, group) in enumerate(groupby(hops, key=lambda hop: (hop.file, hop.cell))):
        in_file = list(group)
        lines.append(f"{gutter} {paint('|', 'frame')}")
        if index:
            lines.append(f"{gutter}{paint('-->', 'frame')} {place(in_file[0])}")
        lines += _snippet(in_file, sources, gutter, entry.status, paint)
    lines.append(f"{gutter} {paint('|', 'frame')}")
    for label, remark in _remarks(entry):
        lines.append(f"{gutter} {paint('=', 'frame')} {paint(f'{label}:', 'label')} {printable(remark)}")
    return "\n".join(lines)


def _snippet(hops: list[Hop], sources: Sources, gutter: str, status: str, paint: Paint) -> Iterator[str]:
    """Hops that follow each other in one file or cell, in the order of the path, each line with its labels below it."""
    bar = paint("|", "frame")
    code = sources.excerpt(hops[0], [hop.line for hop in hops])
    previous = None
    for number, group in groupby(hops, key=lambda hop: hop.line):
        if previous is not None and number != previous + 1:
            yield f"{gutter} {paint(':', 'frame')}"
        previous = number
        line = code.get(number, "")
        yield f"{paint(str(number).rjust(len(gutter)), 'frame')} {bar} {line}".rstrip()
        for hop in group:
            style = status if hop.role == "run" else "frame" if hop.role == "call" else "label"
            for margin, mark in _marks(hop, line):
                yield f"{gutter} {bar} {' ' * margin}{paint(mark, style)}"


def _marks(hop: Hop, line: str) -> list[tuple[int, str]]:
    """A hop's underline and label, each with its margin. The underline narrows to a callee that the label names."""
    note = printable(hop.note)
    label = note if hop.role == "call" and note else f"{hop.role}: {note}".removesuffix(": ")
    start, marked = indentation(line), line.strip()
    for name in (part for part, quoted in split_quoted(note) if quoted):
        if hop.role != "run" and f"{name}(" in line:
            start, marked = line.index(f"{name}("), name
            break
    margin, underline = _width(line[:start]), ("^" if hop.role == "run" else "-") * _width(marked)
    if not underline or margin + len(underline + label) < _WIDTH:
        return [(margin, f"{underline} {label}".lstrip())]
    return [(margin, underline), (margin, label)]


def _width(text: str) -> int:
    wide = sum(unicodedata.east_asian_width(char) in "WF" for char in text)
    return len(text) + wide - sum(unicodedata.combining(char) > 0 for char in text)


def _remarks(entry: Entry) -> Iterator[tuple[str, str]]:
    run, finding = entry.run, entry.finding
    if run.observed:
        yield "seen", run.observed
    if run.survives == "disconnect":
        yield "survives", "a client's disconnect, but not a crash of the process"
    if run._excuse:
        yield entry.status, run._excuse
    if finding is None:
        return
    if finding.includes:
        yield "includes", ", ".join(map(place, finding.includes))
    if finding.loses:
        yield "loses", finding.loses
    yield "impact", f"{finding.impact}. {finding.impact_reason}" if finding.impact_reason else finding.impact
    if finding.fix:
        yield "fix", finding.fix
    yield "rule", f"{finding.rule} ({finding.assigned_tier}, {finding.confidence} confidence)"
