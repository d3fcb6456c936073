"""The file of findings that a team has accepted for now.

It is one JSON object: an entry a line, keyed by fingerprint, and `version` last. Every entry's line thus ends in a
comma, so adding or removing one touches no other line, and any merge of whole lines is still valid.

`words` is optional, and a release that does not know it reads past it, so it needed no new version.
"""

import json
import os
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import msgspec

from ax_audit.errors import InputError, counted
from ax_audit.options import Options
from ax_audit.policy.judged import Case, Judged
from ax_audit.policy.likeness import ALIKE, share
from ax_audit.policy.recognition import Identity, held_by, identity_of, is_inside, pair
from ax_audit.policy.sources import Sources, is_on_disk
from ax_audit.userfiles import portable, read_text, shown, write_text

VERSION = 1
_STALE_NAMED = 5


class Entry(msgspec.Struct, frozen=True, omit_defaults=True):
    file: str
    surface: str
    header: str
    result: str
    words: str | None = None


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


class _Match(NamedTuple):
    """A finding of today, with the key of its own old entry, or else those of the old runs that it has taken in."""

    case: Case
    now: Identity
    keys: list[str]


def apply(entries: Entries, results: Sequence[Judged], options: Options) -> list[str]:
    """Marks the cases that the baseline holds, after rewriting it if that was asked for. Returns notes."""
    if not entries and not options.write_baseline:
        return []
    matches: list[_Match] = []
    undecided: set[str] = set()
    present = {case.fingerprint for judged in results for case in judged.cases}
    for judged in results:
        # An entry that is a finding of one project is not on offer to another.
        foreign = (present - {case.fingerprint for case in judged.cases}).union(*(it.keys for it in matches))
        old = [Identity(key, *msgspec.structs.astuple(entry)) for key, entry in entries.items() if key not in foreign]
        found, unplaced = _compare(old, judged, Sources(judged.project, cache=not options.no_cache))
        matches += found
        undecided |= unplaced
    for case, _, keys in matches:
        # A run that was accepted with a warning and now fails has got worse.
        is_no_worse = any(entries[key].result in ("fail", case.verdict.result) for key in keys)
        case.baselined = is_no_worse and not case.suppressed
    used = undecided | {key for match in matches for key in match.keys}
    stale = _stale({key: entry for key, entry in entries.items() if key not in used}, results, options)
    if not options.write_baseline:
        return _stale_notes([entry for _, entry in _in_order(stale)])
    entries = _rewritten({key: entry for key, entry in entries.items() if key not in stale}, matches, undecided)
    write_text(options.write_baseline, _render(entries))
    return [f"wrote {counted(len(entries), 'finding')} to {shown(options.write_baseline)}"]


def _compare(old: Sequence[Identity], judged: Judged, sources: Sources) -> tuple[list[_Match], set[str]]:
    """Each finding's match, and the keys of the old runs that may now be reported in a file outside this scan."""
    new = [identity_of(case, sources) for case in judged.cases]
    passing = judged.passing()
    pairs = pair(old, new, sources, passing)
    placed = passing | set(pairs.values())
    # Only a later release can report a run at another place. Within one, a new loop around an old one is new code.
    earlier = [was for was in old if was.words is None]
    matches = []
    for case, now in zip(judged.cases, new, strict=True):
        # A run that still has its own verdict vouches for its callers, and not for new runs beside it.
        others = [was for was in earlier if was.fingerprint not in placed or was.home != now.home]
        # The finding of a loop that passes now stood for the runs inside it too.
        others += (was for was in earlier if was.fingerprint in passing and is_inside(case, was, sources))
        held = (was.fingerprint for was in held_by(case, others, sources))
        matches.append(_Match(case, now, [pairs[now.fingerprint]] if now.fingerprint in pairs else list(held)))
    if judged.project.is_chosen(""):
        return matches, set()
    used = {key for match in matches for key in match.keys}
    at_stake = (was for was in earlier if was.fingerprint in used or judged.project.is_chosen(was.file))
    return matches, {was.fingerprint for was in at_stake if sources.spans(was.file, was.surface, was.header)} - placed


def _rewritten(entries: Entries, matches: Sequence[_Match], undecided: set[str]) -> Entries:
    """Each finding that is reported gets an entry of its own, in place of those that accepted it."""
    recorded = [match for match in matches if not match.case.turned_off and not match.case.suppressed]
    needed = undecided.union(*(keys for case, _, keys in matches if case.turned_off or case.suppressed))
    replaced = {key for match in recorded for key in match.keys} - needed
    rewritten = {key: entry for key, entry in entries.items() if key not in replaced}
    for case, now, _ in recorded:
        words, before = now.words or "", entries.get(now.fingerprint)
        # A small edit to a run leaves its line in the baseline as it was.
        if before and before.words is not None and share(before.words, words) >= ALIKE:
            words = before.words
        rewritten[now.fingerprint] = Entry(now.file, now.surface, now.header, now.result, words)
        case.baselined = True
    return rewritten


def _stale(unused: Entries, results: Sequence[Judged], options: Options) -> Entries:
    """Those in files that this scan read, or would have read if they were still there."""
    read = {portable(path) for judged in results for path in judged.fully_read(options)}
    projects = [judged.project for judged in results]

    def is_deleted(path: str) -> bool:
        is_chosen = any(project.is_chosen(path) for project in projects)
        return is_chosen and not any(is_on_disk(project, path) for project in projects)

    return {key: entry for key, entry in unused.items() if entry.file in read or is_deleted(entry.file)}


def _stale_notes(stale: Sequence[Entry]) -> list[str]:
    notes = [f"stale baseline entry: {entry.file} has no such finding in `{entry.surface}`" for entry in stale]
    total = f"{counted(len(stale), 'stale baseline entry', 'stale baseline entries')} in all; --write-baseline prunes"
    return [*notes[:_STALE_NAMED], total] if stale else []


def _in_order(entries: Entries) -> list[tuple[str, Entry]]:
    return sorted(entries.items(), key=lambda item: (msgspec.structs.astuple(item[1])[:4], item[0]))


def _render(entries: Entries) -> str:
    lines = [
        f"  {json.dumps(key)}: {json.dumps(msgspec.to_builtins(entry), ensure_ascii=False)},\n"
        for key, entry in _in_order(entries)
    ]
    return f'{{\n{"".join(lines)}  "version": {VERSION}\n}}\n'
