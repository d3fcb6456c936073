"""GitLab's Code Quality report."""

import hashlib
from collections import Counter
from collections.abc import Iterator

from ax_audit.report.escaping import printable
from ax_audit.report.json import dump
from ax_audit.report.listing import in_cell, message, most_severe_first
from ax_audit.report.sources import host_line, repository_path
from ax_audit.report.types import Report

_SEVERITIES = {"backlog": "major", "fix-this-sprint": "critical", "release-blocker": "blocker"}


def render(report: Report) -> str:
    return dump([*_findings(report), *_unread(report)])


def _findings(report: Report) -> Iterator[dict[str, object]]:
    for finding in most_severe_first(report):
        yield {
            "description": printable(f"{finding.reason}: {in_cell(finding)}{message(finding)}"),
            "check_name": finding.rule,
            "fingerprint": finding.fingerprint,
            "severity": _SEVERITIES[finding.assigned_tier] if finding.result == "fail" else "minor",
            "location": {"path": repository_path(report, finding.file), "lines": {"begin": host_line(finding)}},
        }


def _unread(report: Report) -> Iterator[dict[str, object]]:
    seen: Counter[str] = Counter()
    for problem in report.problems:
        path = repository_path(report, problem.file)
        # GitLab merges equal fingerprints, and shows one that depends on a line as both fixed and new after an edit.
        seen[path] += 1
        yield {
            "description": printable(f"{problem.kind}: {in_cell(problem)}{problem.message}"),
            "check_name": "ax-audit-unread",
            "fingerprint": hashlib.sha256(ascii(("unread", path, seen[path])).encode()).hexdigest(),
            "severity": "info",
            "location": {"path": path, "lines": {"begin": host_line(problem)}},
        }
