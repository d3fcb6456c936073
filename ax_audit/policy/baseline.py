"""The file of findings that a team has accepted for now.

It is one JSON object: an entry a line, keyed by fingerprint, and `version` last. Every entry's line thus ends in a
comma, so adding or removing one touches no other line, and any merge of whole lines is still valid.
"""

import json
import os
from collections.abc import Sequence
from pathlib import Path

import msgspec

from ax_audit.errors import InputError, counted
from ax_audit.options import Options
from ax_audit.policy.judged import Case, Judged
from ax_audit.userfiles import portable, read_text, shown, write_text

VERSION = 1
_STALE_NAMED = 5


class Entry(msgspec.Struct, frozen=True, order=True):
    file: str
    surface: str
    header: str
    result: str


Entries = dict[str, Entry]


def load(options: Options) -> Entries:
    """The baseline that is about to be rewritten, or else the one to compare with."""
    if path := options.write_baseline:
        return _read(path) if os.path.isfile(path) and os.path.getsize(path) else {}
    if options.baseline and not os.path.exists(options.baseline):
        raise InputError(f"{shown(options.baseline)}: no such baseline; make one with --write-baseline")
    return _read(options.baseline) if options.baseline else {}


def _read(path: Path) -> Entries:
    def damaged(why: object) -> InputError:
        return InputError(f"{shown(path)}: damaged baseline: {why}. Repair it, or delete it and use --write-baseline.")

    text = read_text(path)
    try:
        document = json.loads(text)
    except json.JSONDecodeError as error:
        why = "a merge conflict" if text.startswith("<<<<<<<", error.pos) else f"not valid JSON ({error.msg})"
        raise damaged(f"{why} at line {error.lineno}") from None
    except (RecursionError, ValueError) as error:
        raise damaged(error) from None
    if not isinstance(document, dict) or not isinstance(version := document.pop("version", None), int):
        raise damaged("it has no `version` number")
    if version != VERSION:
        raise InputError(f"{shown(path)}: the baseline is version {version}, and this ax-audit reads version {VERSION}")
    entries = {}
    for fingerprint, entry in document.items():
        try:
            entries[fingerprint] = msgspec.convert(entry, Entry)
        except msgspec.ValidationError as error:
            raise damaged(f"entry `{fingerprint}`: {error}") from None
    return entries


def apply(entries: Entries, results: Sequence[Judged], options: Options) -> list[str]:
    """Marks the cases that the baseline holds, after rewriting it if that was asked for. Returns notes."""
    cases = [case for judged in results for case in judged.cases]
    stale = _stale(entries, results, options) if entries else {}
    if options.write_baseline:
        entries = {key: entry for key, entry in entries.items() if key not in stale}
        entries |= {case.fingerprint: _entry(case) for case in cases if not case.turned_off and not case.suppressed}
        write_text(options.write_baseline, _render(entries))
        notes = [f"wrote {counted(len(entries), 'finding')} to {shown(options.write_baseline)}"]
    else:
        notes = _stale_notes(sorted(stale.values()))
    for case in cases:
        # A run that was accepted with a warning and now fails has got worse.
        entry = entries.get(case.fingerprint)
        case.baselined = not case.suppressed and entry is not None and entry.result in ("fail", case.verdict.result)
    return notes


def _entry(case: Case) -> Entry:
    return Entry(portable(case.verdict.file), case.verdict.surface, case.verdict.header, case.verdict.result)


def _stale(entries: Entries, results: Sequence[Judged], options: Options) -> Entries:
    """The entries with no finding, in files that this scan read, or would have read if they were still there."""
    present = {case.fingerprint for judged in results for case in judged.cases}
    read = {portable(path) for judged in results for path in judged.fully_read(options)}
    projects = [judged.project for judged in results]

    def is_deleted(path: str) -> bool:
        is_chosen = any(project.is_chosen(path) for project in projects)
        on_disk = os.fsdecode(path.encode("utf-8", "replace"))
        return is_chosen and not any(os.path.lexists(project.root / on_disk) for project in projects)

    return {
        key: entry
        for key, entry in entries.items()
        if key not in present and (entry.file in read or is_deleted(entry.file))
    }


def _stale_notes(stale: Sequence[Entry]) -> list[str]:
    notes = [f"stale baseline entry: {entry.file} has no such finding in `{entry.surface}`" for entry in stale]
    total = f"{counted(len(stale), 'stale baseline entry', 'stale baseline entries')} in all; --write-baseline prunes"
    return [*notes[:_STALE_NAMED], total] if stale else []


def _render(entries: Entries) -> str:
    lines = [
        f"  {json.dumps(key)}: {json.dumps(msgspec.structs.asdict(entry), ensure_ascii=False)},\n"
        for key, entry in sorted(entries.items(), key=lambda item: (item[1], item[0]))
    ]
    return f'{{\n{"".join(lines)}  "version": {VERSION}\n}}\n'
