"""A drill's outcome as JSON, or as text with the two runs drawn on a step rail."""

import json
import math
from dataclasses import dataclass

from click import style, unstyle

from ax_audit.drill.outcome import Outcome
from ax_audit.errors import counted
from ax_audit.report.escaping import printable

_LABEL_WIDTH = len("second run  ")
_ENDING_WIDTH = len("x signal 15 ")
_LONGEST_ID = 24
_MOST_IDS_LISTED = 8


@dataclass(frozen=True, slots=True)
class _Marks:
    once: str
    twice: str
    kill: str
    track: str


_UNICODE = _Marks("●", "◆", "✕", "─")
_ASCII = _Marks("o", "#", "X", "-")


@dataclass(frozen=True, slots=True)
class _Column:
    """One place on the rail, and each run's mark there: empty if that run did not pass it."""

    label: str
    first: str
    second: str


def as_json(outcome: Outcome) -> str:
    fields = {
        "schemaVersion": 1,
        "verdict": outcome.verdict,
        "initialSteps": outcome.initial.ids,
        "recoverySteps": outcome.recovery_ids,
        "repeatedSteps": [step.id for step in outcome.repeated],
        "newRecoverySteps": outcome.new_ids,
        "totalExecutions": outcome.executions,
        "lostSeconds": outcome.lost_seconds,
        "repeatedTokens": outcome.repeated_tokens,
        "expectMet": outcome.expect_met,
        "brokenLimits": list(outcome.broken_limits()),
        "notes": list(outcome.notes()),
    }
    return json.dumps(fields, indent=2)


def as_text(outcome: Outcome, width: int, encoding: str) -> str:
    """The text has colour codes, and only characters that `encoding` can hold."""
    marks = _UNICODE if encoding.lower().startswith("utf") else _ASCII
    colour = {0: "green", 1: "red", 2: "yellow"}[outcome.exit_code]
    remarks = [f"{style('failed', fg='red', bold=True)}: {printable(text)}" for text in outcome.broken_limits()]
    remarks += [f"{style('note', bold=True)}: {printable(text)}" for text in outcome.notes()]
    blocks = [
        [f"{style(outcome.verdict, fg=colour, bold=True)}: {_headline(outcome)}"],
        _rail(outcome, marks, width, encoding),
        _tally(outcome, marks),
        remarks,
    ]
    return _encodable("\n\n".join("\n".join(block) for block in blocks if block), encoding)


def _headline(outcome: Outcome) -> str:
    finished = counted(len(outcome.initial.steps), "finished step")
    if outcome.recovery is None:
        return f"the command ended by itself ({outcome.initial.ending}) with {finished}"
    if outcome.verdict == "recovery-failed":
        return f"the second run ended with {outcome.recovery.ending}"
    if outcome.verdict == "no-new-steps":
        return "the second run ended without a step that the first had not taken"
    if outcome.verdict == "restarts":
        return "every finished step ran again"
    return f"{len(outcome.repeated) or 'none'} of {finished} ran again"


def _rail(outcome: Outcome, marks: _Marks, width: int, encoding: str) -> list[str]:
    if not outcome.initial.steps:
        return []
    once, twice = style(marks.once, fg="green"), style(marks.twice, fg="yellow")
    old = [
        _Column(_encodable(_short(name), encoding), twice if again else once, twice if again else "")
        for name, again in zip(outcome.initial.ids, outcome.redone, strict=True)
    ]
    new = [_Column(_encodable(_short(name), encoding), "", once) for name in outcome.new_ids]
    room = max(width - _LABEL_WIDTH - _ENDING_WIDTH, 20)
    total = len(old) + len(new)
    pitch = max(len(column.label) for column in old + new) + 2
    if total * pitch <= room:
        heading = "".join(column.label.ljust(pitch) for column in old + new)
    elif total <= room:
        pitch, heading = min(room // total, 3), "each mark is one step"
    else:
        # Up to three marks go to rounding, so that a single repeated step among hundreds still shows.
        scale = math.ceil(total / (room - 3))
        kept, repeated = [c for c in old if not c.second], [c for c in old if c.second]
        old, new = kept[::scale] + repeated[::scale], new[::scale]
        pitch, heading = 1, f"each mark is up to {scale} steps"

    def row(name: str, cells: list[str], ending: str) -> str:
        start = next((index for index, cell in enumerate(cells) if cell), len(cells))
        track = "".join((cell or marks.track) + marks.track * (pitch - 1) for cell in cells[start:])
        return name.ljust(_LABEL_WIDTH) + " " * (start * pitch) + track + ending

    lines = [" " * _LABEL_WIDTH + style(heading.rstrip(), dim=True)]
    if outcome.recovery is None:
        return [*lines, row("first run", [column.first for column in old], f" {outcome.initial.ending}")]
    return [
        *lines,
        row("first run", [column.first for column in old], style(f"{marks.kill} killed", fg="red")),
        row("second run", [column.second for column in old + new], f" {outcome.recovery.ending}"),
    ]


def _tally(outcome: Outcome, marks: _Marks) -> list[str]:
    if outcome.recovery is None:
        return []
    once, twice = style(marks.once, fg="green"), style(marks.twice, fg="yellow")
    not_repeated = [name for name, again in zip(outcome.initial.ids, outcome.redone, strict=True) if not again]
    rows = [
        # A second run that failed or stopped short may never have got as far as these.
        (f"{once} {'kept' if outcome.verdict in ('resumes', 'restarts') else 'not rerun'}", _listed(not_repeated)),
        (f"{twice} repeated", _listed([step.id for step in outcome.repeated])),
        (f"{once} new", _listed(outcome.new_ids)),
        ("executions", str(outcome.executions)),
        ("time lost", f"{outcome.lost_seconds:.1f} s"),
    ]
    if outcome.repeated_tokens is not None:
        rows.append(("tokens lost", f"{outcome.repeated_tokens:,}"))
    if outcome.expect_met is not None:
        rows.append(("--expect", "met" if outcome.expect_met else "not met"))
    return [name + " " * (_LABEL_WIDTH - len(unstyle(name))) + value for name, value in rows]


def _listed(ids: list[str]) -> str:
    if not ids:
        return "0"
    shown = [_short(name) for name in ids]
    if len(shown) > _MOST_IDS_LISTED or sum(map(len, shown)) > 2 * _LONGEST_ID:
        shown = [shown[0], "...", shown[-1]]
    return f"{len(ids)} ({', '.join(shown)})"


def _short(name: str) -> str:
    """Cuts the middle, since ids tend to differ at one end."""
    text, half = printable(name), _LONGEST_ID // 2 - 2
    return text if len(text) <= _LONGEST_ID else f"{text[:half]}...{text[-half:]}"


def _encodable(text: str, encoding: str) -> str:
    return text.encode(encoding, "backslashreplace").decode(encoding)
