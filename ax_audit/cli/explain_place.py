"""Says why one line of a file was flagged, passed, skipped or never looked at."""

import os
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from textwrap import fill, indent

from ax_audit import model
from ax_audit.catalog import load_rule
from ax_audit.cli import terminal
from ax_audit.discovery import Project, discover
from ax_audit.errors import InputError, counted
from ax_audit.model import Folded, SourceFile, Verdict
from ax_audit.options import Options
from ax_audit.pipeline import judge
from ax_audit.policy import baseline
from ax_audit.policy.judged import Judged
from ax_audit.policy.places import Places
from ax_audit.policy.reporting import build_report
from ax_audit.policy.suppressions import suppress
from ax_audit.report.escaping import printable
from ax_audit.report.listing import where
from ax_audit.report.repairs import repairs_for
from ax_audit.report.sources import Sources
from ax_audit.report.text import render_run
from ax_audit.report.types import Place

_NEAREST_RUNS = 5
_WHAT_A_RUN_IS = (
    "A run is a loop over steps (calls to a model, an agent or a tool), three steps in a row, or a framework's loop.\n"
    "If a step here was missed, name its function under `steps` in .ax-audit.yaml."
)


def explain_place(file: str, line: int, options: Options, cell: int | None = None) -> str:
    if os.path.isdir(file):
        raise InputError(f"{file} is a folder; give FILE:LINE")
    (project,) = discover([file], options)
    source = next(iter(project.reported_sources), None)
    if source is None:
        causes = [*project.left_out.values(), *(problem.message for problem in project.problems)]
        return printable(f"{file} is not scanned: {'; '.join(causes)}.") + "\n"
    line = _line_in(source, file, cell, line)
    # The run that takes this place in may be in any file.
    everything = [each.reporting(True) for each in project.files]
    with terminal.progress_bar() as progress:
        judged = judge(replace(project, files=everything), options, progress)
    suppress(judged, options)
    baseline.apply(baseline.load(options), [judged], options)
    return "\n".join(_answer(judged, source.path, line, options))


def _line_in(source: SourceFile, file: str, cell: int | None, line: int) -> int:
    """The analysis counts a notebook's lines through all its code cells."""
    starts, end = dict(source.cells), len(source.text.splitlines()) + 1
    if starts and cell is None:
        raise InputError(f'give a cell, as in "{file}:cell {min(starts)}:1"')
    if cell is not None and cell not in starts:
        raise InputError(f"{file} has no code in cell {cell}" if starts else f"{file} has no cells")
    first, name = (1, file) if cell is None else (starts[cell], f"cell {cell} of {file}")
    length = min([end, *(each for each in starts.values() if each > first)]) - first
    if not 1 <= line <= length:
        raise InputError(f"{name} has {counted(length, 'line')}, so there is no line {line}")
    return first + line - 1


def _answer(judged: Judged, path: str, line: int, options: Options) -> Iterator[str]:
    project, analysis = judged.project, judged.analysis
    here = _name(project, path, line)
    places: list[Verdict | Folded] = [*analysis.verdicts, *analysis.folded]
    around = [run for run in places if run.file == path and run.line <= line <= run.end_line]
    innermost = [run for run in around if run.line == max(other.line for other in around)]
    through = [run for run in analysis.verdicts if any((hop.file, hop.line) == (path, line) for hop in run.trace)]
    for run in innermost:
        start = _name(project, run.file, run.line)
        if run.line != line:
            yield f"{here} is inside the run at {start}.\n"
        if isinstance(run, Verdict):
            yield _verdict(run, judged, options)
            continue
        outer = _name(project, run.into.file, run.into.line)
        yield f"The run at {start} has no verdict of its own: it is part of the run at {outer}, which decides.\n"
        into = [
            verdict for verdict in analysis.verdicts if (verdict.file, verdict.line) == (run.into.file, run.into.line)
        ]
        yield from (_verdict(verdict, judged, options) for verdict in into)
    if through and not innermost:
        yield f"No run starts at {here}, but it is on the path of {counted(len(through), 'run')}.\n"
        yield from (_verdict(verdict, judged, options) for verdict in through)
    elif not innermost:
        yield from _no_run(judged, path, line)
    for problem in analysis.problems:
        if problem.file == path:
            at = _name(project, path, problem.line)
            yield f"Part of this file was not read: {at}: {printable(problem.message)}\n"


def _no_run(judged: Judged, path: str, line: int) -> Iterator[str]:
    yield f"No run at {_name(judged.project, path, line)}.\n{_WHAT_A_RUN_IS}\n"
    in_file = [verdict for verdict in judged.analysis.verdicts if verdict.file == path]
    if closest := sorted(in_file, key=lambda verdict: abs(verdict.line - line))[:_NEAREST_RUNS]:
        rows = "".join(f"  {_name(judged.project, path, run.line)}  {run.result} ({run.reason})\n" for run in closest)
        yield f"The nearest runs in this file:\n{rows}"


def _verdict(verdict: Verdict, judged: Judged, options: Options) -> str:
    """The run as a scan shows it, even where the config hides it, then what its reason means and how to repair it."""
    cases = [case for case in judged.cases if case.verdict is verdict]
    alone = Judged(
        judged.project,
        replace(judged.analysis, verdicts=(verdict,)),
        [replace(case, turned_off=False) for case in cases],
    )
    report = build_report([alone], options, ())
    remarks = [_wrapped(f"{verdict.reason}: {load_rule().reasons[verdict.reason].detail}")]
    for case in cases:
        if case.turned_off:
            is_doubtful = options.min_confidence == "high" and verdict.confidence != "high"
            key = "disable" if verdict.reason in options.disable else "min-confidence" if is_doubtful else "min-impact"
            remarks.append(f"A scan leaves this finding out, because of `{key}` in the config.")
        elif case.suppressed:
            remarks.append("This finding is suppressed by an ax-audit-ignore comment.")
        elif case.baselined:
            remarks.append("This finding is in the baseline, so it does not fail a scan.")
    for repair in repairs_for(report.runs[0], Sources(report)):
        remarks += ["", f"{repair.heading}:", "", indent(repair.code, "    "), _wrapped(repair.remarks)]
    block = render_run(report, report.runs[0], color=terminal.use_color(options.color))
    return "\n".join([block, *remarks, ""])


def _wrapped(text: str) -> str:
    return fill(text, 100, break_on_hyphens=False)


def _name(project: Project, path: str, line: int) -> str:
    return printable(where(Place(**Places(project, Path.cwd()).of(model.Place(path, line)))))
