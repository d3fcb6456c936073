"""What `text` and `concise` share: colour, places, and the closing lines."""

from dataclasses import dataclass

from ax_audit.report.escaping import printable
from ax_audit.report.listing import Entry, totals
from ax_audit.report.types import Report

_STYLES = {
    "fail": "1;31",
    "warn": "1;33",
    "pass": "1;32",
    "unknown": "1;35",
    "strong": "1",
    "frame": "1;34",
    "label": "1;36",
}
_DIM = "2"


@dataclass(frozen=True, slots=True)
class Paint:
    enabled: bool

    def __call__(self, text: str, style: str) -> str:
        return f"\x1b[{_STYLES.get(style, _DIM)}m{text}\x1b[0m" if self.enabled and text else text


def place(file: str, *numbers: int) -> str:
    # GitHub Actions obeys any log line that starts with `::`, whichever format printed it.
    prefix = "./" if file.lstrip().startswith("::") else ""
    return ":".join([prefix + printable(file), *map(str, numbers)])


def heading(entry: Entry, paint: Paint) -> str:
    """`path:line:column: status[reason]`, the path first so that editors and terminals link it."""
    run = entry.run
    where = paint(place(run.file, run.line, run.column), "strong")
    return f"{where}: {paint(f'{entry.status}[{run.reason}]', entry.status)}"


def unread_lines(report: Report, paint: Paint) -> list[str]:
    return [
        f"{paint(place(problem.file, problem.line), 'strong')}: "
        f"{paint(f'unread[{problem.kind}]', 'warn')} {printable(problem.message)}"
        for problem in report.problems
    ]


def total_line(report: Report, paint: Paint) -> str:
    summary = report.summary
    return paint(totals(report), "strong" if summary.fail or summary.warn or report.problems else "pass")
