"""SARIF 2.1.0, within what GitHub's code scanning accepts."""

import os
import re
from urllib.parse import quote

from ax_audit._version import VERSION
from ax_audit.catalog import load_rule
from ax_audit.report.escaping import printable
from ax_audit.report.json import dump
from ax_audit.report.listing import in_cell, message, most_severe_first, sentence
from ax_audit.report.sources import Sources, host_line, repository_path
from ax_audit.report.types import Finding, Located, Report

_SCHEMA = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
# Not `primaryLocationLineHash`: GitHub's upload action computes that one, and warns about any other value.
_FINGERPRINT_KEY = "axAuditFingerprint/v1"
# GitHub rejects the whole file if a run has more.
MAX_RESULTS = 25_000

_Object = dict[str, object]


def render(report: Report) -> str:
    findings, sources = most_severe_first(report), Sources(report)
    notifications: list[_Object] = [
        {
            "level": "warning",
            "descriptor": {"id": problem.kind},
            "message": _message(in_cell(problem) + (problem.message or problem.kind)),
            "locations": [_location(report, problem)],
        }
        for problem in report.problems
    ]
    if len(findings) > MAX_RESULTS:
        cut = f"Only the {MAX_RESULTS:,} most severe of {len(findings):,} findings are listed."
        notifications.append({"level": "warning", "message": _message(cut)})
    run = {
        "tool": {"driver": {"name": "ax-audit", "version": VERSION, "rules": [_rule()]}},
        "invocations": [{"executionSuccessful": True, "toolExecutionNotifications": notifications}],
        "columnKind": "unicodeCodePoints",
        "results": [_result(report, finding, sources) for finding in findings[:MAX_RESULTS]],
    }
    return dump({"$schema": _SCHEMA, "version": "2.1.0", "runs": [run]})


def _rule() -> _Object:
    rule = load_rule()
    reasons = {
        name: f"{sentence(reason.summary)} {reason.detail} {reason.remedy}"
        for name, reason in rule.reasons.items()
        if reason.result in ("fail", "warn")
    }
    return {
        "id": rule.id,
        "name": rule.id.title().replace("-", ""),
        "shortDescription": {"text": rule.summary},
        "fullDescription": {"text": rule.detail},
        "help": {
            "text": "\n\n".join([rule.detail, *(f"{name}: {text}" for name, text in reasons.items())]),
            "markdown": "\n".join([rule.detail, "", *(f"- `{name}`: {text}" for name, text in reasons.items())]),
        },
        "defaultConfiguration": {"level": "error"},
        "properties": {"tags": ["reliability", rule.layer, rule.category]},
    }


def _result(report: Report, finding: Finding, sources: Sources) -> _Object:
    # A pull request shows an alert only if all of its lines are in the diff, so the span is the header's line alone.
    columns = {"startColumn": finding.column}
    if (header := sources.line(finding, finding.line)) and len(header) >= finding.column:
        columns["endColumn"] = len(header) + 1
    related = [_noted(report, hop, hop.note or hop.role) for hop in finding.trace if hop.role != "run"]
    related += [_noted(report, inner, "a run that this finding includes") for inner in finding.includes]
    result: _Object = {
        "ruleId": finding.rule,
        "ruleIndex": 0,
        "level": "error" if finding.result == "fail" else "warning",
        "message": _message(f"{finding.reason}: {in_cell(finding)}{message(finding)}"),
        "locations": [_location(report, finding, **columns)],
        "relatedLocations": [{"id": number, **location} for number, location in enumerate(related, 1)],
        "partialFingerprints": {_FINGERPRINT_KEY: finding.fingerprint},
        "properties": {
            "reason": finding.reason,
            "kind": finding.kind,
            "tier": finding.assigned_tier,
            "confidence": finding.confidence,
            "framework": finding.framework,
            "impact": finding.impact,
            "impactReason": finding.impact_reason or None,
            "rank": finding.rank,
        },
    }
    path = [
        {"location": _noted(report, hop, hop.note or hop.role)}
        for hop in finding.trace
        if hop.role in ("run", "call", "step")
    ]
    if len(path) > 1:
        result["codeFlows"] = [{"threadFlows": [{"locations": path}]}]
    return result


def _location(report: Report, place: Located, **columns: int) -> _Object:
    artifact = {"uri": quote(os.fsencode(repository_path(report, place.file))), "uriBaseId": "%SRCROOT%"}
    region = {"startLine": host_line(place), **(columns if place.cell is None else {})}
    location: _Object = {"physicalLocation": {"artifactLocation": artifact, "region": region}}
    if place.cell is not None:
        location["properties"] = {"cell": place.cell, "line": place.line}
    return location


def _noted(report: Report, place: Located, note: str) -> _Object:
    return {**_location(report, place), "message": _message(in_cell(place) + note)}


def _message(text: str) -> _Object:
    # Even in plain text, SARIF reads `{0}` as a placeholder and `tools[name](0)` as a link.
    plain = printable(text).replace("{", "{{").replace("}", "}}")
    return {"text": re.sub(r"([\[\]\\])", r"\\\1", plain) if "](" in plain else plain}
