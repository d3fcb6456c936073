"""Gathers what was judged into a Report: places as a user sees them, and findings with their rank."""

import os
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path

from ax_audit.catalog import load_rule
from ax_audit.discovery import Project
from ax_audit.model import Verdict
from ax_audit.options import CONFIDENCES, IMPACTS, Options
from ax_audit.policy.excuses import Excuses
from ax_audit.policy.judged import Case, Duplicates, Judged, _numbered, fingerprint_of
from ax_audit.policy.places import Places
from ax_audit.report.listing import where
from ax_audit.report.types import BlindSpot, Finding, Hop, Place, Problem, Report, Run, Scope, Summary, position
from ax_audit.userfiles import shown


class _Sources(Mapping[str, bytes]):
    """Every file that was read, by its path in the report. Most formats never ask, so it is built on first use."""

    def __init__(self, projects: Sequence[Project], cwd: Path) -> None:
        self._projects, self._cwd = projects, cwd

    @cached_property
    def _texts(self) -> dict[str, bytes]:
        return {
            shown(os.path.join(project.root, file.path), self._cwd): file.text
            for project in self._projects
            for file in project.files
        }

    def __getitem__(self, path: str) -> bytes:
        return self._texts[path]

    def __iter__(self) -> Iterator[str]:
        return iter(self._texts)

    def __len__(self) -> int:
        return len(self._texts)


def build_report(results: Sequence[Judged], options: Options, notes: Sequence[str]) -> Report:
    cwd = Path.cwd()
    projects = [judged.project for judged in results]
    weighed: list[tuple[Finding, int]] = []
    runs: list[Run] = []
    problems: list[Problem] = []
    blind_spots: list[BlindSpot] = []
    cells: dict[str, Mapping[int, int]] = {}
    seen = Duplicates()
    for judged in results:
        places, analysis = Places(judged.project, cwd), judged.analysis
        cases = (case for case in judged.cases if not case.turned_off and not case.old)
        weighed += ((_finding(case, places), case.verdict.weight) for case in cases)
        runs += _runs(judged, options, places, seen)
        unread = (*judged.project.problems, *analysis.problems)
        problems += (Problem(**places.of(it), kind=it.kind, message=it.message) for it in unread)
        blind_spots += (BlindSpot(**places.of(it), kind=it.kind, message=it.message) for it in analysis.blind_spots)
        cells |= places.notebooks()
    findings = _ranked(weighed)
    active = [finding.result for finding in findings if not finding.suppressed and not finding.baselined]
    summary = Summary(
        files=sum(len(project.reported_sources) for project in projects),
        runs=len(runs),
        fail=active.count("fail"),
        warn=active.count("warn"),
        unknown=sum(run.result == "unknown" for run in runs),
        suppressed=sum(finding.suppressed for finding in findings),
        baselined=sum(finding.baselined for finding in findings),
    )
    root = projects[0].root if len(projects) == 1 else cwd
    return Report(
        findings=tuple(sorted(findings, key=position)),
        runs=tuple(sorted(runs, key=position)),
        problems=tuple(sorted(problems, key=position)),
        summary=summary,
        notes=(*_left_out(projects, summary), *notes),
        blind_spots=tuple(sorted(blind_spots, key=position)),
        _scope=_scope(projects, root, options),
        _root=root,
        _cwd=cwd,
        _sources=_Sources(projects, cwd),
        _cells=cells,
    )


def _ranked(weighed: Sequence[tuple[Finding, int]]) -> list[Finding]:
    """Accepted findings come last, so that ranks 1 to 3 are the ones that a person is told to fix first."""

    def urgency(pair: tuple[Finding, int]) -> tuple[object, ...]:
        finding, weight = pair
        is_accepted = finding.suppressed or finding.baselined
        impact, confidence = IMPACTS.index(finding.impact), CONFIDENCES.index(finding.confidence)
        return is_accepted, impact, -weight, confidence, position(finding)

    return [replace(finding, rank=rank) for rank, (finding, _) in enumerate(sorted(weighed, key=urgency), 1)]


def _scope(projects: Sequence[Project], root: Path, options: Options) -> Scope:
    paths = sorted(shown(project.root / path, root) for project in projects for path in project.chosen)
    limits = {
        "exclude": ", ".join(options.exclude),
        "disable": ", ".join(options.disable),
        "min-confidence": options.min_confidence != CONFIDENCES[-1] and options.min_confidence,
        "min-impact": options.min_impact != IMPACTS[-1] and options.min_impact,
        "tracked-only": options.tracked_only and "true",
    }
    baseline = options.write_baseline or options.baseline
    return Scope(
        paths=() if len(projects) == 1 and "." in paths else tuple(paths),
        baseline=shown(baseline, root) if baseline else None,
        diff=options.diff,
        limits=tuple(f"{key}: {value}" for key, value in limits.items() if value),
    )


def _left_out(projects: Sequence[Project], summary: Summary) -> Iterator[str]:
    by_cause: dict[str, list[str]] = {}
    for project in projects:
        for path, why in sorted(project.left_out.items()):
            by_cause.setdefault(why, []).append(shown(project.root / path))
    for why, paths in by_cause.items():
        yield f"left out {', '.join(paths)}: {why}"
    if not summary.files:
        yield "nothing to scan: no Python, TypeScript or JavaScript file was read"


def _trace(verdict: Verdict, places: Places) -> tuple[Hop, ...]:
    return tuple(Hop(**places.of(hop), role=hop.role, note=hop.note) for hop in verdict.trace)


def _finding(case: Case, places: Places) -> Finding:
    rule, verdict = load_rule(), case.verdict
    tier = case.tier or rule.tier
    trace = _trace(verdict, places)
    return Finding(
        rule=rule.id,
        layer=rule.layer,
        category=rule.category,
        feature=rule.feature,
        surface=verdict.surface,
        **places.of(verdict),
        result=verdict.result,
        default_tier=rule.tier,
        assigned_tier=tier,
        tier_reason=rule.tier_reason if tier == rule.tier else "Set by `tier` in the project's config.",
        observed=verdict.observed,
        evidence=tuple(f"{where(hop)}: {hop.note}" for hop in trace),
        fix=verdict.fix,
        suppressed=case.suppressed,
        reason=verdict.reason,
        kind=verdict.kind,
        confidence=verdict.confidence,
        framework=verdict.framework,
        column=verdict.column,
        end_line=places.end_line(verdict),
        trace=trace,
        includes=tuple(Place(**places.of(inner)) for inner in verdict.includes),
        state=verdict.state,
        max_steps=verdict.max_steps,
        fingerprint=case.fingerprint,
        baselined=case.baselined,
        loses=verdict.loses,
        impact=verdict.impact,
        impact_reason=verdict.impact_reason,
    )


def _runs(judged: Judged, options: Options, places: Places, seen: Duplicates) -> Iterator[Run]:
    cases = {id(case.verdict): case for case in judged.cases}
    excuses = Excuses(judged, options, places)
    for verdict, ordinal in _numbered(judged.analysis.verdicts, seen):
        case = cases.get(id(verdict))
        yield Run(
            **places.of(verdict),
            kind=verdict.kind,
            result=verdict.result,
            reason=verdict.reason,
            survives=verdict.survives,
            trace=_trace(verdict, places),
            column=verdict.column,
            end_line=places.end_line(verdict),
            surface=verdict.surface,
            framework=verdict.framework,
            observed=verdict.observed,
            max_steps=verdict.max_steps,
            _fingerprint=fingerprint_of(verdict, ordinal),
            _excuse=excuses.of(case) if case else "",
        )
