"""Applies `ax-audit-ignore` comments, and remarks on those that are malformed or do nothing."""

import re
from collections.abc import Sequence

from ax_audit.catalog import load_rule
from ax_audit.errors import nearest
from ax_audit.options import Options
from ax_audit.policy.judged import Case, Judged
from ax_audit.policy.statements import same_statement
from ax_audit.syntax.facts import Comment
from ax_audit.userfiles import shown

_DIRECTIVE = re.compile(r"ax-audit-ignore(?P<next_line>-next-line)?:[ \t]*(?P<rule>\w[\w-]*)(?P<rest>.*)", re.DOTALL)
# `ax-audit-ignore` alone, `ax-audit-ingore:...`, `ax-audit: ignore`, `ax-audit-disable-line`; not `ax-audit flags this`
_ATTEMPT = re.compile(r"ax-audit(?:[-_][\w-]+\s*:|[-_:\s]+(?:ignore|disable)\b)", re.IGNORECASE)
# Another tool's directive comes first: `# nosec  # ax-audit-ignore:...`
_AFTER_ANOTHER = re.compile(r"\s(?:#|//)\s*ax-audit-ignore(?:-next-line)?:")


def suppress(judged: Judged, options: Options) -> list[str]:
    """Marks the cases that a comment covers, and returns notes on the comments."""
    if options.ignore_suppressions or not judged.analysis.comments:
        return []
    fully_read = judged.fully_read(options)
    notes = []
    for file in judged.project.files:
        for comment in judged.analysis.comments.get(file.path, ()):
            cases = [case for case in judged.cases if case.verdict.file == file.path]
            note = _apply(comment, cases, file.text)
            if note and file.path in fully_read:
                notes.append(f"{shown(judged.project.root / file.path)}:{comment.line}: {note}")
    return notes


def _apply(comment: Comment, cases: Sequence[Case], source: bytes) -> str | None:
    rule = load_rule()
    text = comment.text.lstrip("*/# \t\n")
    directive = _DIRECTIVE.match(text)
    if not directive:
        if _AFTER_ANOTHER.search(text):
            return "suppression follows other text in its comment, and has no effect; give it a line of its own"
        if not _ATTEMPT.match(text):
            return None
        return f"malformed suppression, which has no effect; write `ax-audit-ignore-next-line:{rule.id}, the reason`"
    if (name := directive["rule"]) != rule.id:
        is_near = name in rule.reasons or nearest(name, [rule.id], cutoff=0.8)
        return f"suppression names `{name}`, which has no effect; did you mean `{rule.id}`?" if is_near else None
    covered = _on_next_line(comment, cases, source) if directive["next_line"] else cases
    for case in covered:
        case.suppressed = True
    if not covered:
        return f"unused suppression: no finding {'on the next line' if directive['next_line'] else 'in this file'}"
    if not re.match(r"\s*,\s*\S", directive["rest"]):
        return "suppression gives no reason; add one after a comma"
    return None


def _on_next_line(comment: Comment, cases: Sequence[Case], source: bytes) -> list[Case]:
    """The findings on the next line of code; failing that, the nearest in the same statement."""
    lines = source.decode("utf-8", "replace").rstrip().split("\n")
    if comment.next_line > len(lines):
        return []
    for verdict in sorted((case.verdict for case in cases), key=lambda found: abs(found.line - comment.next_line)):
        first, last = sorted((verdict.line, comment.next_line))
        if same_statement(lines, first, last, is_python=verdict.file.endswith(".py")):
            return [case for case in cases if case.verdict.line == verdict.line]
    return []
