"""`ax-audit explain`."""

import os
import re
from typing import Any

import click

from ax_audit.catalog import load_rule
from ax_audit.cli import terminal
from ax_audit.cli.scan import given_flags
from ax_audit.config import load_options
from ax_audit.errors import InputError, nearest
from ax_audit.options import COLORS

# As pasted from a report: `src/a.ts:12:3:`, `book.ipynb:cell 4:2`.
_PLACE = re.compile(r"(?P<file>.+?):(cell (?P<cell>\d{1,9}):)?(?P<line>\d{1,9})(:\d+)?:?")
_RESULTS = {
    "fail": "Failures",
    "warn": "Warnings",
    "pass": "Passes",
    "unknown": "Cannot tell",
    "skip": "Skipped",
}

_EXAMPLES = """\b
Examples:
  ax-audit explain                   the rule, and every reason
  ax-audit explain no-resume         one reason, and its remedy
  ax-audit explain src/agent.ts:12   why that place was flagged, passed or skipped,
                                     with a worked repair if there is one
"""


@click.command(epilog=_EXAMPLES)
@click.argument("subject", required=False, metavar="[REASON | FILE:LINE]")
@click.option("--include-tests/--no-include-tests", help="Judge tests and fixtures too.")
@click.option("--config", metavar="FILE", help="Use this config file, not the nearest one.")
@click.option("--no-cache/--cache", help="Neither read nor write the cache.")
@click.option("--color", type=click.Choice(COLORS), help="Default: auto, which heeds NO_COLOR and FORCE_COLOR.")
@click.pass_context
def explain(ctx: click.Context, /, subject: str | None, **flags: Any) -> None:
    """Explain the rule, a reason, or a place in the code."""
    rule = load_rule()
    if subject is None or subject == rule.id:
        terminal.show(_rule())
    elif subject in rule.reasons:
        terminal.show(_reason(subject))
    elif place := _PLACE.fullmatch(subject):
        from ax_audit.cli.explain_place import explain_place

        options = load_options([place["file"]], given_flags(ctx, flags))
        cell = int(place["cell"]) if place["cell"] else None
        terminal.show(explain_place(place["file"], int(place["line"]), options, cell))
    elif os.path.exists(subject):
        raise InputError(f"give a line, as in {subject}:12; `ax-audit --all {subject}` lists the runs")
    else:
        close = nearest(subject, [*rule.reasons, rule.id], cutoff=0.5)
        hint = f"Did you mean `{close}`?" if close else "`ax-audit explain` lists the reasons."
        raise InputError(f"`{subject}` is neither a reason nor FILE:LINE. {hint}")


def _page(*paragraphs: str) -> str:
    return "\n\n".join(text if "\n" in text else click.wrap_text(text) for text in paragraphs if text) + "\n"


def _rule() -> str:
    rule = load_rule()
    width = max(map(len, rule.reasons))
    tables = [
        "\n".join(
            [f"{title} ({result}):"]
            + [
                f"  {name:{width}}  {reason.summary}"
                for name, reason in rule.reasons.items()
                if reason.result == result
            ]
        )
        for result, title in _RESULTS.items()
    ]
    return _page(
        f"{rule.id}\n{rule.summary}",
        rule.detail,
        f"Tier: {rule.tier}. {rule.tier_reason}",
        *tables,
        f"To accept a finding, put this comment above it:\n  ax-audit-ignore-next-line:{rule.id}, the reason",
        "For more: `ax-audit explain REASON` or `ax-audit explain FILE:LINE`.",
    )


def _reason(name: str) -> str:
    reason = load_rule().reasons[name]
    return _page(
        f"{name} ({reason.result}): {reason.summary}", reason.detail, reason.remedy and f"Fix: {reason.remedy}"
    )
