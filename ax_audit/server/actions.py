"""The changes behind the two actions on a finding: a suppression, and the patch of `fix`."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from ax_audit.discovery.reading import decoded, is_saved
from ax_audit.errors import InputError
from ax_audit.options import Options
from ax_audit.pipeline import run
from ax_audit.policy.statements import same_statement
from ax_audit.report.types import Finding
from ax_audit.server.checks import lines_of, scans_for, width
from ax_audit.server.messages import Change, Position, Reply, Request
from ax_audit.syntax.loader import Loader
from ax_audit.userfiles import shown

_NO_REASON = "TODO: say why this run may lose its work"
_AFTER_A_PATCH = "patched. The code now keeps its progress in .checkpoints/, which belongs in .gitignore"
_LINES_TRIED = 30
_HUNK = re.compile(r"@@ -(\d+),")


def act(request: Request) -> Reply:
    """The finding is looked for again, since the text may have changed after the action was offered."""
    action = _suppression if request.job == "suppress" else _patch
    for options, paths in scans_for(request.buffers, []).items():
        for finding in run(paths, options).active if request.path in paths else ():
            if finding.fingerprint == request.fingerprint:
                return action(finding, request, options)
    raise InputError("that finding is no longer there")


def _suppression(finding: Finding, request: Request, options: Options) -> Reply:
    if options.ignore_suppressions:
        raise InputError("the config sets `ignore-suppressions`, so a comment would have no effect")
    path, text = request.path, request.buffers[request.path]
    lines, is_python = lines_of(text), path.endswith(".py")
    reason = " ".join(request.reason.split()) or _NO_REASON
    directive = f"ax-audit-ignore-next-line:{finding.rule}, {reason}"
    forms = [f"# {directive}"] if is_python else [f"// {directive}", f"{{/* {directive.replace('*/', '* /')} */}}"]
    # The run's own line may lie in a string, in JSX or after a backslash. A higher one of its statement does as well.
    for at in range(finding.line - 1, max(finding.line - 1 - _LINES_TRIED, -1), -1):
        if (at and lines[at - 1].endswith("\\")) or not same_statement(
            lines, at + 1, finding.line, is_python=is_python
        ):
            continue
        for comment in (lines[at].removesuffix(lines[at].lstrip()) + form for form in forms):
            if _has_comment(path, [*lines[:at], comment, *lines[at:]], at + 1):
                newline = "\r\n" if "\r\n" in text else "\n"
                return Reply(changes=[Change(path, [((at, 0), (at, 0), comment + newline)])])
    raise InputError("no comment fits above this run; give its statement a line of its own")


def _has_comment(path: str, lines: list[str], line: int) -> bool:
    if not isinstance(code := decoded(path, "\n".join(lines).encode("utf-8-sig", "replace")), bytes):
        return False
    with Loader({path: code}, jobs=1, cache=False) as loader:
        return any(comment.line == line for comment in loader.get(path).comments)


def _patch(finding: Finding, request: Request, options: Options) -> Reply:
    from ax_audit.fix.patch import make_patch

    if unsaved := [shown(path) for path in request.buffers if not is_saved(path)]:
        raise InputError(f"a patch is made from saved files, so save {', '.join(unsaved)} first")
    patch = make_patch([finding], Path.cwd(), options=options)
    for _, unfit in patch.left:
        raise InputError(f"no patch for this run: {unfit.cause}: {unfit.detail}. {finding.fix}")
    parts = re.split(rb"(?m)^diff --git .*\n", patch.text)[1:]
    changes = [
        Change(str(path), list(_edits(_text(path, part), request.encoding)), is_new=not os.path.lexists(path))
        for path, part in zip(patch.paths, parts, strict=True)
    ]
    return Reply(changes=changes, notes=[_AFTER_A_PATCH, *patch.risks.get(finding, ())])


def _text(path: Path, diff: bytes) -> str:
    try:
        return diff.decode()
    except UnicodeDecodeError:
        raise InputError(f"{shown(path)} is not UTF-8; pipe `ax-audit fix` to `git apply` instead") from None


def _edits(diff: str, encoding: str) -> Iterator[tuple[Position, Position, str]]:
    """One replacement for each run of changed lines in one file's unified diff."""
    # A line that lacks a line feed is followed by one that says so.
    rows = re.findall(r"(?m)^(?:(.*)\n\\ No newline at end of file\n|(.*\n))", diff[diff.index("\n@@ ") + 1 :])
    start = end = (0, 0)
    added = ""
    for row in (*("".join(each) for each in rows), " "):
        sign, line = row[0], row[1:].removeprefix("\ufeff")
        if sign == "+":
            added += line
        elif sign == "-":
            end = (end[0] + 1, 0) if line.endswith("\n") else (end[0], width(line, encoding))
        else:
            if added or start != end:
                yield start, end, added
            hunk = _HUNK.match(row)
            start = end = (max(int(hunk[1]) - 1, 0) if hunk else end[0] + 1, 0)
            added = ""
