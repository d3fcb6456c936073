"""The whole report for programs: the only format that keeps suppressed and baselined findings."""

import json
from collections.abc import Sequence
from dataclasses import asdict

from ax_audit.report.types import BlindSpot, Finding, Hop, Located, Problem, Report, Run

SCHEMA_VERSION = 1


def render(report: Report) -> str:
    return dump(
        {
            "schemaVersion": SCHEMA_VERSION,
            "findings": [_finding(finding) for finding in report.findings],
            "runs": [_run(run) for run in report.runs],
            "problems": [_unseen(problem) for problem in report.problems],
            "summary": asdict(report.summary),
            "blindSpots": [_unseen(spot) for spot in report.blind_spots],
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
        **_place(finding),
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
        "includes": [_place(place) for place in finding.includes],
        "state": finding.state,
        "maxSteps": finding.max_steps,
        "fingerprint": finding.fingerprint,
        "baselined": finding.baselined,
        "impact": finding.impact,
        "impactReason": finding.impact_reason,
        "rank": finding.rank,
    }


def _run(run: Run) -> dict[str, object]:
    return {
        **_place(run),
        "kind": run.kind,
        "result": run.result,
        "reason": run.reason,
        "survives": run.survives,
        "trace": _trace(run.trace),
    }


def _trace(hops: Sequence[Hop]) -> list[dict[str, object]]:
    return [{**_place(hop), "role": hop.role} for hop in hops]


def _unseen(item: Problem | BlindSpot) -> dict[str, object]:
    return {**_place(item), "kind": item.kind, "message": item.message}


def _place(place: Located) -> dict[str, object]:
    return {"file": place.file, **({} if place.cell is None else {"cell": place.cell}), "line": place.line}
