"""One line for each finding."""

from ax_audit.report.escaping import printable
from ax_audit.report.listing import Entry, entries, headline
from ax_audit.report.terminal import Paint, heading, total_line, unseen_lines
from ax_audit.report.types import Report


def render(report: Report, *, show_all: bool, color: bool) -> str:
    paint = Paint(color)
    lines = [_line(entry, paint) for entry in entries(report, show_all=show_all)]
    lines += unseen_lines(report, paint, show_all=show_all)
    return "\n".join([*lines, total_line(report, paint, show_all=show_all), ""])


def _line(entry: Entry, paint: Paint) -> str:
    line = f"{heading(entry, paint)} {printable(entry.run.observed or headline(entry.run.reason))}"
    if finding := entry.finding:
        line += " " + paint(f"({finding.impact} impact, rank {finding.rank}) [{finding.rule}]", "dim")
    return line
