"""The command line. No analysis happens here."""

from ax_audit.cli.group import main

__all__ = ["main"]
