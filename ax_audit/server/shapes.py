"""The analyst's replies, in the protocol's types."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from lsprotocol import types

from ax_audit.server.messages import Change, Mark, Position

NAME = "ax-audit"
SUPPRESS, FIX = f"{NAME}.suppress", f"{NAME}.fix"

_SEVERITIES = {
    "fail": types.DiagnosticSeverity.Warning,
    "warn": types.DiagnosticSeverity.Information,
    "unread": types.DiagnosticSeverity.Information,
}


class Uris(dict[str, str]):
    """By path. An open file keeps the editor's own spelling, which may lead through a link."""

    def __missing__(self, path: str) -> str:
        return Path(path).as_uri()


def _range(start: Position, end: Position) -> types.Range:
    return types.Range(types.Position(*start), types.Position(*end))


def diagnostic_of(mark: Mark, uris: Uris) -> types.Diagnostic:
    related = [
        types.DiagnosticRelatedInformation(types.Location(uris[path], _range((line, 0), (line, 0))), note)
        for path, line, note in mark.related
    ]
    return types.Diagnostic(
        range=_range(mark.start, mark.end),
        message=mark.message,
        severity=_SEVERITIES[mark.result],
        code=mark.code,
        source=NAME,
        related_information=related,
    )


def actions_for(mark: Mark, uri: str) -> list[types.CodeAction]:
    """Commands, so that an edit is worked out only when it is chosen. `fix` patches no warning."""
    titles = {FIX: "apply the patch that lets this run resume"} if mark.result == "fail" else {}
    titles |= {SUPPRESS: "suppress with a reason"} if mark.fingerprint else {}
    commands = (
        types.Command(f"{NAME}: {text}", name, arguments=[uri, mark.fingerprint]) for name, text in titles.items()
    )
    return [types.CodeAction(each.title, kind=types.CodeActionKind.QuickFix, command=each) for each in commands]


def edit_of(changes: Sequence[Change], uris: Uris, versions: Mapping[str, int | None]) -> types.WorkspaceEdit:
    steps: list[types.TextDocumentEdit | types.CreateFile] = []
    for change in changes:
        uri = uris[change.path]
        steps += [types.CreateFile(uri)] if change.is_new else []
        edits = [types.TextEdit(_range(start, end), text) for start, end, text in change.edits]
        steps.append(
            types.TextDocumentEdit(types.OptionalVersionedTextDocumentIdentifier(uri, versions.get(uri)), edits)
        )
    return types.WorkspaceEdit(document_changes=steps)
