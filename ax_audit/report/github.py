"""GitHub Actions workflow commands, which become annotations on the pull request."""

import os

from ax_audit.report.escaping import printable
from ax_audit.report.listing import headline, in_cell, message, most_severe_first, totals, where
from ax_audit.report.sources import host_line, repository_path
from ax_audit.report.types import Finding, Report


def render(report: Report) -> str:
    # A step shows only its first ten annotations of a level, so the order matters and a total follows.
    lines = [_annotation(report, finding) for finding in most_severe_first(report)]
    for problem in report.problems:
        file, title = _path(report, problem.file), f"ax-audit: unread ({problem.kind})"
        text = printable(f"{problem.file}: {in_cell(problem)}{problem.message}")
        lines.append(_command("notice", text, file=file, line=host_line(problem), title=title))
    return "\n".join([*lines, totals(report), ""])


def _annotation(report: Report, finding: Finding) -> str:
    # The log shows only the message, so it repeats the place.
    first = f"{where(finding)}:{finding.column}: {headline(finding.reason)}"
    return _command(
        "error" if finding.result == "fail" else "warning",
        "\n".join(map(printable, [first, message(finding), *finding.evidence])),
        file=_path(report, finding.file),
        line=host_line(finding),
        col=finding.column if finding.cell is None else 1,
        title=f"{finding.rule} ({finding.reason})",
    )


def _path(report: Report, file: str) -> str:
    # A runner attaches an annotation by its path from the repository's root, whatever the step's working folder.
    return repository_path(report, file) if os.environ.get("GITHUB_ACTIONS") == "true" else file


def _command(level: str, text: str, **properties: str | int) -> str:
    listed = ",".join(f"{name}={_property(str(value))}" for name, value in properties.items())
    return f"::{level} {listed}::{_data(text)}"


def _data(text: str) -> str:
    return printable(text.replace("%", "%25").replace("\r", "%0D").replace("\n", "%0A"))


def _property(text: str) -> str:
    return _data(text).replace(":", "%3A").replace(",", "%2C")
