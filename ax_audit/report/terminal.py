"""What `text` and `concise` share: colour, places, and the closing lines."""

from collections.abc import Sequence
from dataclasses import dataclass

from ax_audit.report.escaping import printable
from ax_audit.report.listing import Entry, totals, where
from ax_audit.report.types import BlindSpot, Located, Problem, Report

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


def place(item: Located) -> str:
    # GitHub Actions obeys any log line that starts with `::`, whichever format printed it.
    prefix = "./" if item.file.lstrip().startswith("::") else ""
    return prefix + printable(where(item))


def heading(entry: Entry, paint: Paint) -> str:
    """`path:line:column: status[reason]`, the path first so that editors and terminals link it."""
    run = entry.run
    start = paint(f"{place(run)}:{run.column}", "strong")
    return f"{start}: {paint(f'{entry.status}[{run.reason}]', entry.status)}"


def unseen_lines(report: Report, paint: Paint, *, show_all: bool) -> list[str]:
    """The blind spots, which only --all lists, and the files that were not read."""
    groups: dict[str, Sequence[BlindSpot | Problem]] = {
        "blind-spot": report.blind_spots if show_all else (),
        "unread": report.problems,
    }
    return [
        f"{paint(place(item), 'strong')}: {paint(f'{label}[{item.kind}]', 'warn')} {printable(item.message)}"
        for label, items in groups.items()
        for item in items
    ]


def total_line(report: Report, paint: Paint, *, show_all: bool) -> str:
    is_clear = not (report.active or report.problems or report.blind_spots)
    return paint(totals(report, lists_all=show_all), "pass" if is_clear else "strong")
