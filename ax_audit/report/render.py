"""Turns a report into one of the output formats."""

from collections.abc import Callable
from importlib import import_module

from ax_audit.report.types import Report

FORMATS = ("text", "concise", "json", "sarif", "github", "gitlab", "markdown", "html")


def render(report: Report, format: str, *, show_all: bool = False, color: bool = False) -> str:
    """The whole output, ending in a line feed. An option that means nothing to a format is ignored."""
    if format not in FORMATS:
        raise ValueError(f"unknown format {format!r}; choose from {', '.join(FORMATS)}")
    write: Callable[..., str] = import_module(f"ax_audit.report.{format}").render
    if format in ("text", "concise"):
        return write(report, show_all=show_all, color=color)
    return write(report, show_all=show_all) if format == "markdown" else write(report)
