"""`ax-audit fix`."""

import os
import shlex
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from ax_audit.cli import terminal
from ax_audit.cli.scan import given_flags
from ax_audit.config import load_options
from ax_audit.errors import InputError, cause, counted
from ax_audit.options import CONFIDENCES

if TYPE_CHECKING:
    from ax_audit.fix.patch import Patch

_EXAMPLES = """\b
Examples:
  ax-audit fix src/book.py                read the patch
  ax-audit fix > resume.patch             keep it, then: git apply resume.patch

Exit codes: 0 whether or not there is a patch; 2 bad usage, bad config or an internal error.
"""
_REPLAY_NOTES = (
    "a restart replays model replies only: tools and other effects run again, as on any restart",
    "a prompt with a timestamp or a random id differs at each start, so it is never replayed",
)


@click.command(epilog=_EXAMPLES)
@click.argument("paths", nargs=-1, metavar="[PATH]...")
@click.option(
    "--unsafe", is_flag=True, help="Also skip finished items where that could lose an effect or miss an input."
)
@click.option("--baseline", metavar="FILE", help="Pass over the findings that FILE holds.")
@click.option("--diff", metavar="REF", help="Pass over findings that were there at the merge base with REF.")
@click.option("--exclude", metavar="GLOB", multiple=True, help="Do not patch these files. May be repeated.")
@click.option("--include-tests/--no-include-tests", help="Patch tests and fixtures too.")
@click.option("--min-confidence", type=click.Choice(CONFIDENCES), help="Default: medium, which is every finding.")
@click.option("--config", metavar="FILE", help="Use this config file, not the nearest one.")
@click.option("-j", "--jobs", type=click.IntRange(min=1), metavar="N", help="Parse in at most N processes.")
@click.option("--no-cache/--cache", help="Neither read nor write the cache.")
@click.pass_context
def fix(ctx: click.Context, /, paths: tuple[str, ...], unsafe: bool, **flags: Any) -> None:
    """Print a patch that lets interrupted runs resume. No file is changed.

    A patched run keeps its model replies, and a restart replays them. Where the client is not one that can replay, a
    plain loop skips its finished items. Every other finding is listed on standard error, with its reason and advice.
    """
    from ax_audit.fix.patch import make_patch
    from ax_audit.pipeline import run

    if "-" in paths:
        raise InputError("fix patches files, so it cannot read standard input")
    paths = paths or (".",)
    options = load_options(paths, given_flags(ctx, flags))
    with terminal.progress_bar() as progress:
        report = run(paths, options, progress)
    patch = make_patch(report.active, Path.cwd(), unsafe, options, paths)
    _print(patch.text)
    for problem in report.problems:
        terminal.say("warning", f"{problem.file}:{problem.line}: {problem.message}")
    _summarise(patch)


def _print(patch: bytes) -> None:
    """A patch has its files' own bytes, but a terminal must not act on the escapes among them."""
    if sys.stdout.isatty():
        from ax_audit.report.escaping import printable

        lines = patch.decode(errors="replace").replace("\r\n", "\n").split("\n")
        terminal.show("\n".join("\t".join(map(printable, line.split("\t"))) for line in lines))
        return
    try:
        sys.stdout.buffer.write(patch)
        sys.stdout.buffer.flush()
    except BrokenPipeError:
        raise
    except OSError as error:
        raise InputError(f"cannot write to standard output: {cause(error)}") from error


def _summarise(patch: "Patch") -> None:
    for finding, unfit in patch.left:
        terminal.say("left", f"{finding.file}:{finding.line}: {unfit.cause}: {unfit.detail}")
        terminal.say("  help", finding.fix)
    for finding in patch.patched:
        terminal.say("patched", f"{finding.file}:{finding.line}")
        for missed in patch.replays[finding].missed if finding in patch.replays else ():
            terminal.say("  not replayed", missed)
        for risk in patch.risks.get(finding, ()):
            terminal.say("  risk", risk)
        if finding.kind == "framework":
            terminal.say("  help", f"{finding.fix} That also spares the tools a second run, which this patch does not.")
    for note in _REPLAY_NOTES if patch.replays else ():
        terminal.say("note", note)
    terminal.say("note", f"{counted(len(patch.patched), 'finding')} patched, {len(patch.left)} left")
    if patch.patched:
        here = Path.cwd().resolve()
        is_here = here.is_relative_to(patch.base) and all(path.is_relative_to(here) for path in patch.paths)
        command = "git apply" if is_here else f"git -C {shlex.quote(os.path.relpath(patch.base))} apply"
        terminal.say("note", f"nothing is written until you pipe the patch to `{command}`")
        terminal.say("note", "the patched code keeps its progress in .checkpoints/, which belongs in .gitignore")
