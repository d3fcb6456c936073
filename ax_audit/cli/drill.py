"""`ax-audit drill`."""

import math
import os
import re
import shutil
import sys
from importlib.util import find_spec
from typing import Any, NoReturn
from urllib.parse import urlsplit

import click

from ax_audit.cli import terminal
from ax_audit.drill.outcome import Outcome
from ax_audit.drill.plan import DEFAULT_TURNS, DrillError, Interrupted, Model, Plan
from ax_audit.drill.render import as_json, as_text


def _pattern(_context: click.Context, _option: click.Parameter, text: str | None) -> re.Pattern[str] | None:
    if text == "":
        raise click.BadParameter("an empty pattern would match every line")
    try:
        return None if text is None else re.compile(text)
    except (re.error, OverflowError, RecursionError) as error:
        raise click.BadParameter(f"'{text}' is not a regular expression: {error}") from None


def _seconds(_context: click.Context, _option: click.Parameter, value: float) -> float:
    if math.isnan(value):
        raise click.BadParameter("nan is not a number of seconds")
    return value


def _not_blank(_context: click.Context, _option: click.Parameter, text: str | None) -> str | None:
    if text is not None and not text.strip():
        raise click.BadParameter("it is empty")
    return text


def _model(where: str | None, turns: int | None, tools: tuple[str, ...], any_tool: bool) -> Model | None:
    if where == "stand-in":
        if tools and any_tool:
            raise click.UsageError("give --tool or --any-tool, not both")
        return Model(turns=DEFAULT_TURNS if turns is None else turns, tools=tools, any_tool=any_tool)
    if turns is not None or tools or any_tool:
        raise click.UsageError("--turns, --tool and --any-tool go with `--model stand-in` only")
    if where is None:
        return None
    # No message quotes the URL, which may hold a key.
    try:
        url = urlsplit(where)
        is_address = url.scheme in ("http", "https") and url.hostname and url.port != 0 and not re.search(r"\s", where)
    except ValueError:
        is_address = False
    if not is_address:
        raise click.UsageError("--model takes `stand-in`, or a base URL such as https://api.openai.com/v1")
    if url.username is not None or url.query or url.fragment:
        raise click.UsageError("the URL of --model cannot have a user name or a query; the command sends its own key")
    return Model(url=url)


def _warning(model: Model) -> str:
    if model.url:
        return f"the command's model requests go on to {model.url.geturl()} with its own keys, at their usual cost"
    tools = "its tools really run, with made-up arguments, and " if model.tools or model.any_tool else ""
    return f"the command gets a stand-in model: {tools}its checkpoints and output really fill with made-up replies"


@click.command(context_settings={"allow_interspersed_args": False}, options_metavar="[OPTIONS] --")
@click.option(
    "--model",
    metavar="stand-in|URL",
    help="Answer the command's model requests with a free stand-in, or pass them on to URL. Each is one step.",
)
@click.option(
    "--step",
    metavar="REGEX",
    callback=_pattern,
    help="A line that matches is one finished step. The first group, or else the whole line, is its id.",
)
@click.option(
    "--interrupt-after", required=True, metavar="N", type=click.IntRange(min=1), help="Kill after this many steps."
)
@click.option(
    "--turns",
    metavar="T",
    type=click.IntRange(min=0),
    help=f"The stand-in calls tools until a conversation has this many rounds. [default: {DEFAULT_TURNS}]",
)
@click.option("--tool", "tools", metavar="NAME", multiple=True, help="Let the stand-in call this tool. Repeatable.")
@click.option("--any-tool", is_flag=True, help="Let the stand-in call any tool that the command offers.")
@click.option(
    "--resume-command", metavar="CMD", callback=_not_blank, help="Shell command for the second run. [default: COMMAND]"
)
@click.option("--expect", metavar="REGEX", callback=_pattern, help="Fail unless a line of the second run matches.")
@click.option("--max-repeated", metavar="K", type=click.IntRange(min=0), help="Fail if more steps run again.")
@click.option(
    "--max-lost",
    metavar="SECONDS",
    type=click.FloatRange(min=0),
    callback=_seconds,
    default=60,
    show_default=True,
    help="Fail if the first run spent longer on the steps that ran again.",
)
@click.option(
    "--timeout",
    metavar="SECONDS",
    type=click.FloatRange(min=0, min_open=True),
    callback=_seconds,
    default=600,
    show_default=True,
    help="Give up if either run takes longer.",
)
@click.option("--format", "output_format", type=click.Choice(["text", "json"]), default="text", show_default=True)
@click.argument("command", nargs=-1, required=True, type=click.UNPROCESSED)
def drill(
    output_format: str, model: str | None, turns: int | None, tools: tuple[str, ...], any_tool: bool, **options: Any
) -> None:
    """Kill a real run and count what repeats.

    Runs COMMAND, kills it after its Nth step, starts it again and lets it finish. COMMAND really runs, twice, with
    all its costs and side effects. Its output goes to standard error. Say what a step is with --model, which needs no
    change to the program, or with --step.

    Exits 0 if it resumes within the limits, 1 if it does not, and 2 if nothing was proved.

    \b
    Examples:
      ax-audit drill --model stand-in --interrupt-after 3 -- python job.py
      ax-audit drill --model stand-in --tool search --interrupt-after 3 -- node agent.js
      ax-audit drill --step 'done (\\S+)' --interrupt-after 3 -- python job.py
      ax-audit drill --step 'step (\\d+)' --interrupt-after 6 --expect 'sum 36' \\
          --resume-command 'node job.js --resume' -- node job.js
    """
    plan = Plan(model=_model(model, turns, tools, any_tool), **options)
    if not (plan.model or plan.step):
        raise click.UsageError("say what a step is: give `--model stand-in`, `--model URL` or `--step REGEX`")
    if not (hasattr(os, "killpg") and hasattr(os, "openpty") and find_spec("termios")):
        _stop("drill needs process groups and pseudo-terminals, which this system lacks; on Windows, run it in WSL")
    from ax_audit.drill.runner import run

    if plan.model:
        terminal.say("note", _warning(plan.model))
    try:
        outcome = run(plan)
    except DrillError as error:
        _stop(str(error))
    except Interrupted as interrupted:
        _stop("interrupted; the command was killed", 128 + interrupted.signal_number)

    if output_format == "json":
        terminal.show(as_json(outcome) + "\n")
    else:
        text = as_text(outcome, shutil.get_terminal_size().columns, sys.stdout.encoding or "ascii")
        terminal.show((text if terminal.use_color("auto") else click.unstyle(text)) + "\n")
    if outcome.exit_code == 2:
        _stop(f"nothing was proved: {_why_unproved(outcome)}")
    sys.exit(outcome.exit_code)


def _why_unproved(outcome: Outcome) -> str:
    plan, steps = outcome.plan, len(outcome.initial.steps)
    if outcome.recovery:
        advice = "" if plan.expect else ", or check its result with --expect"
        return f"the second run may have given up, or had nothing left to do; interrupt it earlier{advice}"
    if steps == 0 and plan.step:
        return f"no line of the output matched --step '{plan.step.pattern}'"
    if steps < plan.interrupt_after:
        return f"the command ended after {steps} of the {plan.interrupt_after} steps that --interrupt-after waits for"
    return "the command ended before the kill landed; interrupt it earlier, or give it slower steps"


def _stop(message: str, exit_code: int = 2) -> NoReturn:
    terminal.say("error", message)
    sys.exit(exit_code)
