"""The whole report for programs: the only format that keeps suppressed and baselined findings."""

import json
from collections.abc import Sequence
from dataclasses import asdict

from ax_audit.model import Hop
from ax_audit.report.types import Finding, Report, Run

SCHEMA_VERSION = 1


def render(report: Report) -> str:
    return dump(
        {
            "schemaVersion": SCHEMA_VERSION,
            "findings": [_finding(finding) for finding in report.findings],
            "runs": [_run(run) for run in report.runs],
            "problems": [asdict(problem) for problem in report.problems],
            "summary": asdict(report.summary),
        }
    )


def dump(document: object) -> str:
    # ASCII only, so that it is the same bytes under any console encoding and holds no terminal escape.
    return json.dumps(document, indent=2, ensure_ascii=True) + "\n"


def _finding(finding: Finding) -> dict[str, object]:
    return {
        "rule": finding.rule,
        "layer": finding.layer,
        "category": finding.category,
        "feature": finding.feature,
        "surface": finding.surface,
        "file": finding.file,
        "line": finding.line,
        "result": finding.result,
        "defaultTier": finding.default_tier,
        "assignedTier": finding.assigned_tier,
        "tierReason": finding.tier_reason,
        "observed": finding.observed,
        "evidence": finding.evidence,
        "fix": finding.fix,
        "suppressed": finding.suppressed,
        "reason": finding.reason,
        "kind": finding.kind,
        "confidence": finding.confidence,
        "framework": finding.framework,
        "column": finding.column,
        "endLine": finding.end_line,
        "trace": _trace(finding.trace),
        "includes": [asdict(place) for place in finding.includes],
        "state": finding.state,
        "maxSteps": finding.max_steps,
        "fingerprint": finding.fingerprint,
        "baselined": finding.baselined,
    }


def _run(run: Run) -> dict[str, object]:
    return {
        "file": run.file,
        "line": run.line,
        "kind": run.kind,
        "result": run.result,
        "reason": run.reason,
        "survives": run.survives,
        "trace": _trace(run.trace),
    }


def _trace(hops: Sequence[Hop]) -> list[dict[str, object]]:
    return [{"file": hop.file, "line": hop.line, "role": hop.role} for hop in hops]
