"""Gathers what was judged into a Report, with paths as seen from the working folder."""

import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache, cached_property
from pathlib import Path

from ax_audit.catalog import load_rule
from ax_audit.discovery import Project
from ax_audit.model import Hop, Problem, Verdict
from ax_audit.options import Options
from ax_audit.policy.judged import Case, Judged
from ax_audit.report.types import Finding, Report, Run, Summary
from ax_audit.userfiles import shown

_Rebase = Callable[[str], str]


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
    findings: list[Finding] = []
    runs: list[Run] = []
    problems: list[Problem] = []
    for judged in results:
        rebase = _rebaser(judged.project.root, cwd)
        findings += (_finding(case, options, rebase) for case in judged.cases if not case.turned_off and not case.old)
        runs += (_run(verdict, rebase) for verdict in judged.analysis.verdicts)
        problems += (replace(it, file=rebase(it.file)) for it in (*judged.project.problems, *judged.analysis.problems))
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
    return Report(
        findings=tuple(sorted(findings, key=lambda finding: (finding.file, finding.line, finding.column))),
        runs=tuple(sorted(runs, key=lambda run: (run.file, run.line, run.column))),
        problems=tuple(sorted(problems, key=lambda problem: (problem.file, problem.line))),
        summary=summary,
        notes=(*_left_out(projects, summary), *notes),
        _root=projects[0].root if len(projects) == 1 else cwd,
        _cwd=cwd,
        _sources=_Sources(projects, cwd),
    )


def _rebaser(root: Path, cwd: Path) -> _Rebase:
    return cache(lambda path: shown(os.path.join(root, path), cwd))


def _left_out(projects: Sequence[Project], summary: Summary) -> Iterator[str]:
    by_cause: dict[str, list[str]] = {}
    for project in projects:
        for path, why in sorted(project.left_out.items()):
            by_cause.setdefault(why, []).append(shown(project.root / path))
    for why, paths in by_cause.items():
        yield f"left out {', '.join(paths)}: {why}"
    if not summary.files:
        yield "nothing to scan: no Python, TypeScript or JavaScript file was read"


def _trace(verdict: Verdict, rebase: _Rebase) -> tuple[Hop, ...]:
    return tuple(replace(hop, file=rebase(hop.file)) for hop in verdict.trace)


def _finding(case: Case, options: Options, rebase: _Rebase) -> Finding:
    rule, verdict = load_rule(), case.verdict
    tier = options.tier or rule.tier
    trace = _trace(verdict, rebase)
    return Finding(
        rule=rule.id,
        layer=rule.layer,
        category=rule.category,
        feature=rule.feature,
        surface=verdict.surface,
        file=rebase(verdict.file),
        line=verdict.line,
        result=verdict.result,
        default_tier=rule.tier,
        assigned_tier=tier,
        tier_reason=rule.tier_reason if tier == rule.tier else "Set by `tier` in the project's config.",
        observed=verdict.observed,
        evidence=tuple(f"{hop.file}:{hop.line}: {hop.note}" for hop in trace),
        fix=verdict.fix,
        suppressed=case.suppressed,
        reason=verdict.reason,
        kind=verdict.kind,
        confidence=verdict.confidence,
        framework=verdict.framework,
        column=verdict.column,
        end_line=verdict.end_line,
        trace=trace,
        includes=tuple(replace(place, file=rebase(place.file)) for place in verdict.includes),
        state=verdict.state,
        max_steps=verdict.max_steps,
        fingerprint=case.fingerprint,
        baselined=case.baselined,
        loses=verdict.loses,
    )


def _run(verdict: Verdict, rebase: _Rebase) -> Run:
    return Run(
        file=rebase(verdict.file),
        line=verdict.line,
        kind=verdict.kind,
        result=verdict.result,
        reason=verdict.reason,
        survives=verdict.survives,
        trace=_trace(verdict, rebase),
        column=verdict.column,
        end_line=verdict.end_line,
        surface=verdict.surface,
        framework=verdict.framework,
        observed=verdict.observed,
        max_steps=verdict.max_steps,
    )
