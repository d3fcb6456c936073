"""`ax-audit scan`."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import click
from click.core import ParameterSource

from ax_audit.cli import terminal
from ax_audit.config import load_options
from ax_audit.errors import InputError, counted
from ax_audit.options import COLORS, CONFIDENCES, IMPACTS, THRESHOLDS, Options
from ax_audit.policy.gate import fails
from ax_audit.report.render import FORMATS, render
from ax_audit.report.types import Report
from ax_audit.userfiles import shown, write_text

_FOR_PEOPLE = ("text", "concise")
# Where standard output is a file, /dev/stdout is a link to it, and writing there would replace that file.
_STANDARD_OUTPUT = ("-", "/dev/stdout")
_WITHOUT_TOTALS = ("sarif", "gitlab", "html")

_EXAMPLES = """\b
Examples:
  ax-audit src/ --exclude 'legacy/'
  ax-audit --format html --output report.html
  ax-audit --baseline .ax-baseline.json --format github
  git show :src/agent.py | ax-audit - --stdin-filename src/agent.py

Exit codes: 0 nothing at or above --fail-on; 1 findings; 2 bad usage, bad config or an internal error.

\b
Defaults come from .ax-audit.yaml, or [tool.ax-audit] in pyproject.toml.
"""


def given_flags(ctx: click.Context, flags: dict[str, Any]) -> dict[str, Any]:
    """Only the flags that the user typed, which are the ones that win over the config."""
    return {name: flags[name] for name in flags if ctx.get_parameter_source(name) is not ParameterSource.DEFAULT}


@click.command(epilog=_EXAMPLES)
@click.argument("paths", nargs=-1, metavar="[PATH]...")
@click.option("--format", type=click.Choice(tuple(FORMATS)), metavar="NAME", help=f"{', '.join(FORMATS)}.")
@click.option("-o", "--output", metavar="FILE", help="Write the results to FILE, not to standard output.")
@click.option("--all/--no-all", help="List every run with its verdict, not only the findings.")
@click.option("--color", type=click.Choice(COLORS), help="Default: auto, which heeds NO_COLOR and FORCE_COLOR.")
@click.option(
    "--fail-on",
    type=click.Choice(THRESHOLDS),
    metavar="TIER",
    help="The lowest tier that exits 1: backlog (default), fix-this-sprint, release-blocker or never.",
)
@click.option("--fail-on-warn/--no-fail-on-warn", help="Let warnings exit 1 too.")
@click.option("--fail-on-unread/--no-fail-on-unread", help="Exit 1 if a file was not read, or only in part.")
@click.option("--baseline", metavar="FILE", help="Accept the findings that FILE holds.")
@click.option("--write-baseline", metavar="FILE", help="Record the findings in FILE, and accept them.")
@click.option("--diff", metavar="REF", help="Leave out findings that were there at the merge base with REF.")
@click.option("--exclude", metavar="GLOB", multiple=True, help="Do not report on these files. May be repeated.")
@click.option("--include-tests/--no-include-tests", help="Judge tests and fixtures too.")
@click.option("--tracked-only/--no-tracked-only", help="Read only the files that git tracks, staged ones included.")
@click.option("--min-confidence", type=click.Choice(CONFIDENCES), help="Default: medium, which is every finding.")
@click.option("--min-impact", type=click.Choice(IMPACTS), help="Default: low, which is every finding.")
@click.option("--ignore-suppressions/--no-ignore-suppressions", help="Disregard ax-audit-ignore comments.")
@click.option("--stdin-filename", metavar="FILE", help="The file that the PATH `-` stands for.")
@click.option("--config", metavar="FILE", help="Use this config file, not the nearest one.")
@click.option("-j", "--jobs", type=click.IntRange(min=1), metavar="N", help="Parse in at most N processes.")
@click.option("--no-cache/--cache", help="Neither read nor write the cache.")
@click.pass_context
def scan(ctx: click.Context, /, paths: tuple[str, ...], **flags: Any) -> None:
    """Report the runs that lose their work in a crash.

    PATH is a file or a folder, and defaults to the current one. Paths choose what is reported: the rest of the project
    is still read, so a file gets the same findings alone as in a scan of the whole.
    """
    from ax_audit.pipeline import run

    paths = paths or (".",)
    options = load_options(paths, given_flags(ctx, flags))
    with terminal.progress_bar() as progress:
        report = run(paths, options, progress)
    _publish(report, options)
    ctx.exit(1 if fails(report, options) else 0)


def _publish(report: Report, options: Options) -> None:
    output = None if str(options.output) in _STANDARD_OUTPUT else options.output
    if output and (what := _read_as(output, report, options)):
        raise InputError(f"{shown(output)} is {what}, so --output will not overwrite it")
    for_people = options.format in _FOR_PEOPLE
    color = for_people and (options.color == "always" if output else terminal.use_color(options.color))
    text = render(report, options.format, show_all=options.all, color=color)
    if output:
        write_text(output, text)
    else:
        terminal.show(text, utf8=not for_people)
    for note in report.notes:
        terminal.say("note", note)
    # A log must show what was read, even when the results go where no one looks at once.
    if output or options.format in _WITHOUT_TOTALS:
        for problem in report.problems:
            terminal.say("warning", f"{problem.file}:{problem.line}: {problem.message}")
        totals = f"read {counted(report.summary.files, 'file')}: {counted(len(report.active), 'finding')}"
        terminal.say("note", f"{totals}, written to {shown(output)}" if output else totals)


def _read_as(output: Path, report: Report, options: Options) -> str | None:
    """What the scan took a file for, by any of its names: a link, or another case of its letters."""
    if not os.path.isfile(output):
        return None
    inputs: dict[str, Iterable[str | Path | None]] = {
        "part of the scanned code": (*report._sources, *(problem.file for problem in report.problems)),
        "the baseline": (options.baseline, options.write_baseline),
        "the config": (options.config_file, *output.parent.glob(".ax-audit.y*ml")),
    }
    for what, paths in inputs.items():
        if any(path and os.path.exists(path) and os.path.samefile(path, output) for path in paths):
            return what
    return None
