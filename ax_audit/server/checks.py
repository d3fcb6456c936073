"""Scans the open files, each as `ax-audit FILE` would."""

import os
import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

from ax_audit.config import load_options
from ax_audit.discovery.kinds import FOREIGN_FOLDERS
from ax_audit.errors import InputError
from ax_audit.options import Options
from ax_audit.pipeline import run
from ax_audit.report.listing import message
from ax_audit.report.types import Finding, Hop, Place, Report
from ax_audit.server.messages import Mark, Reply, Request


def scans_for(paths: Iterable[str], errors: list[str]) -> dict[Options, list[str]]:
    """Files with the same options are scanned together. An installed package that the user looks into is not."""
    scans: dict[Options, list[str]] = {}
    for path in (each for each in paths if FOREIGN_FOLDERS.isdisjoint(Path(each).parts)):
        try:
            # The settings for output could only add work on test files.
            options = replace(load_options([path], {}), format="concise", all=False, fail_on_unread=False)
            scans.setdefault(options, []).append(path)
        except InputError as error:
            errors.append(str(error))
    return scans


def check(request: Request) -> Reply:
    reply = Reply({path: [] for path in request.buffers})
    for options, paths in scans_for(request.buffers, reply.errors).items():
        try:
            for path, mark in _marks(run(paths, options), request):
                reply.marks[path].append(mark)
        except InputError as error:
            reply.errors.append(str(error))
    return reply


def lines_of(text: str) -> list[str]:
    """Not `splitlines`, which also ends a line at a form feed and the like."""
    return re.split(r"\r\n|\r|\n", text)


def width(text: str, encoding: str) -> int:
    """In the editor's units: `encoding` is `utf-8`, `utf-16` or `utf-32`."""
    codec, size = {"utf-8": ("utf-8", 1), "utf-32": ("utf-32-le", 4)}.get(encoding, ("utf-16-le", 2))
    return len(text.encode(codec, "replace")) // size


def _marks(report: Report, request: Request) -> Iterator[tuple[str, Mark]]:
    for finding in report.active:
        if (path := os.path.abspath(finding.file)) in request.buffers:
            yield path, _mark(finding, lines_of(request.buffers[path])[finding.line - 1], request.encoding)
    # A syntax error is the usual state of a file that is being typed, and the language's own server shows it.
    for problem in (each for each in report.problems if each.kind != "syntax-error"):
        if (path := os.path.abspath(problem.file)) in request.buffers:
            place = (problem.line - 1, 0)
            yield path, Mark(place, place, "unread", problem.kind, problem.message)


def _mark(finding: Finding, line: str, encoding: str) -> Mark:
    """Only the run's first line is marked, since a loop may fill the screen."""
    related = [_related(hop, hop.note or hop.role) for hop in finding.trace if hop.role != "run"]
    related += [_related(inner, "a run that this finding includes") for inner in finding.includes]
    return Mark(
        start=(finding.line - 1, width(line[: finding.column - 1], encoding)),
        end=(finding.line - 1, width(line.rstrip(), encoding)),
        result="fail" if finding.result == "fail" else "warn",
        code=finding.reason,
        message=message(finding),
        fingerprint=finding.fingerprint,
        related=tuple(related),
    )


def _related(place: Hop | Place, note: str) -> tuple[str, int, str]:
    path = os.path.abspath(place.file)
    return (path, 0, f"cell {place.cell}, line {place.line}: {note}") if place.cell else (path, place.line - 1, note)
