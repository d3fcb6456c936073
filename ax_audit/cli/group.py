"""The `ax-audit` command: picks a subcommand, and turns every failure into a message and an exit code."""

import gc
import os
from importlib import import_module
from typing import Any

import click

from ax_audit._version import VERSION
from ax_audit.cli import terminal
from ax_audit.errors import InputError

COMMANDS = ("scan", "explain", "fix", "drill", "server")
_OWN_FLAGS = ("-h", "--help", "-V", "--version")
_INTERRUPTED = 130

_EXAMPLES = """\b
Examples:
  ax-audit                                      scan the current folder
  ax-audit --all src/                           list every run, passing ones too
  ax-audit --write-baseline .ax-baseline.json   accept today's findings
  ax-audit --diff origin/main                   only what this branch adds
  ax-audit explain src/agent.ts:12              why that place was or was not flagged

`ax-audit scan --help` lists the options of a scan.
"""


class _Commands(click.Group):
    """Each subcommand is the function of its name in the module of its name, imported only when it is used."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return getattr(import_module(f"ax_audit.cli.{cmd_name}"), cmd_name) if cmd_name in COMMANDS else None

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        is_explicit = args and args[0] in (*COMMANDS, *_OWN_FLAGS)
        return super().parse_args(ctx, args if is_explicit else ["scan", *args])

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except (click.ClickException, click.exceptions.Exit, click.Abort):
            raise
        except KeyboardInterrupt:
            ctx.exit(_INTERRUPTED)
        except BrokenPipeError:
            raise  # click ends quietly
        except InputError as error:
            terminal.say("error", str(error))
        except Exception as error:
            if os.environ.get("AX_AUDIT_DEBUG"):
                import traceback

                traceback.print_exc()
            terminal.say("internal error", f"{type(error).__name__}: {error}")
            terminal.say("note", "this is a bug in ax-audit; set AX_AUDIT_DEBUG=1 to see where it happened")
        raise click.exceptions.Exit(2)


@click.group(
    "ax-audit",
    cls=_Commands,
    epilog=_EXAMPLES,
    subcommand_metavar="[COMMAND] [ARGS]...",
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.version_option(VERSION, "-V", "--version", message="ax-audit %(version)s")
def main() -> None:
    """Find multi-step agent runs whose finished work would not survive an interruption.

    With no command, it scans.
    """
    # The process ends with the command, and walking the analysis's objects once more would only delay that.
    gc.disable()
    click.get_current_context().call_on_close(gc.freeze)
