"""Decides whether a report fails the run, the same way for every format."""

from ax_audit.options import THRESHOLDS, Options
from ax_audit.report.types import Report


def fails(report: Report, options: Options) -> bool:
    if options.fail_on_unread and report.problems:
        return True
    return any(
        THRESHOLDS.index(finding.assigned_tier) >= THRESHOLDS.index(options.fail_on)
        for finding in report.active
        if finding.result == "fail" or options.fail_on_warn
    )
