"""Marks the findings that were already there at the merge base, by judging that commit too."""

import os
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from ax_audit import git
from ax_audit.discovery import Project, kinds
from ax_audit.discovery.reading import decoded
from ax_audit.errors import counted
from ax_audit.model import SourceFile
from ax_audit.options import Options
from ax_audit.policy.judged import Case, Judged, fingerprint_of
from ax_audit.policy.recognition import identity_of, pair
from ax_audit.policy.sources import Sources
from ax_audit.policy.suppressions import suppress
from ax_audit.userfiles import portable

_SUBMODULE, _LINK = "160000", "120000"
_RENAME_SIMILARITY = 0.5


def mark_old(judged: Judged, options: Options, judge: Callable[[Project], Judged]) -> list[str]:
    """Does nothing without `--diff`. Returns notes."""
    base = options.diff and git.merge_base(judged.project.root, options.diff)
    cases = [case for case in judged.cases if not case.turned_off]
    if not base or not cases:
        return []
    now = {file.path: file for file in judged.project.files}
    before = {file.path: file for file in _files_at(base, judged.project, now)}
    # A run can have moved out of any file that has changed.
    left = {path for path, file in before.items() if path not in now or file.digest != now[path].digest}
    if not left and len(before) == len(now):
        for case in cases:
            case.old = True
        return _left_out(cases, options)
    origins = _origins(sorted({case.verdict.file for case in cases}), now, before)
    wanted = {path for path in left if options.include_tests or not before[path].is_test} | set(origins.values())
    if not wanted:
        return []
    files = [before[path].reporting(path in wanted) for path in sorted(before)]
    earlier = judge(Project(judged.project.root, files=files))
    suppress(earlier, options)
    pairs = _pairs(earlier, judged, {origin: path for path, origin in origins.items()}, options)
    for case in cases:
        case.old = case.fingerprint in pairs and _is_no_worse(case, pairs[case.fingerprint])
    return _left_out(cases, options)


def _left_out(cases: Sequence[Case], options: Options) -> list[str]:
    total = sum(case.old for case in cases)
    return [f"left out {counted(total, 'finding')} already there at {options.diff}"] if total else []


def _pairs(earlier: Judged, judged: Judged, renamed: dict[str, str], options: Options) -> dict[str, Case]:
    """The old case for each of today's fingerprints. `renamed` has the name that a file of the base has today."""
    then, today = (Sources(each.project, cache=not options.no_cache) for each in (earlier, judged))
    known, old = {}, []
    for case in earlier.cases:
        file = renamed.get(case.verdict.file, case.verdict.file)
        fingerprint = fingerprint_of(replace(case.verdict, file=file), case.ordinal)
        known[fingerprint] = case
        old.append(replace(identity_of(case, then), fingerprint=fingerprint, file=portable(file)))
    pairs = pair(old, [identity_of(case, today) for case in judged.cases], today, judged.passing())
    return {now: known[was] for now, was in pairs.items()}


def _is_no_worse(case: Case, old: Case) -> bool:
    if old.suppressed and not case.suppressed:
        return False
    return case.verdict.reason == old.verdict.reason or case.verdict.result == old.verdict.result == "fail"


def _files_at(commit: str, project: Project, now: dict[str, SourceFile]) -> Iterator[SourceFile]:
    changed = []
    for entry in git.list_tree(project.root, commit):
        *folders, name = entry.path.split("/")
        current = now.get(entry.path)
        if entry.mode == _SUBMODULE:  # its history is another repository's, so it is taken as unchanged
            yield from (file for path, file in now.items() if path.startswith(f"{entry.path}/"))
        elif current and (entry.mode == _LINK or current.digest == entry.object_id):
            yield current
        elif current or (
            entry.mode != _LINK
            and kinds.is_wanted(name)
            and kinds.FOREIGN_FOLDERS.isdisjoint(folders)
            and not os.path.lexists(project.root / entry.path)  # one that exists was left out, so it is here too
        ):
            changed.append(entry)
    for entry, raw in zip(changed, git.read_blobs(project.root, changed), strict=True):
        if isinstance(text := decoded(entry.path, raw), bytes) and not kinds.is_minified(entry.path, text):
            yield SourceFile(entry.path, text, is_test=kinds.is_test(entry.path))


def _origins(paths: Sequence[str], now: dict[str, SourceFile], before: dict[str, SourceFile]) -> dict[str, str]:
    """Where each file was at the base. A new one was renamed from the deleted file that shares most of its lines.

    Git's own detection would miss a move that is not staged yet.
    """
    origins = {path: path for path in paths if path in before}
    deleted = {path: _lines(before[path]) for path in before.keys() - now.keys()}
    pairs = []
    for path in (path for path in paths if path not in before):
        lines = _lines(now[path])
        pairs += [(len(lines & old) / max(len(lines), len(old)), path, origin) for origin, old in deleted.items()]
    for similarity, path, origin in sorted(pairs, reverse=True):
        if similarity >= _RENAME_SIMILARITY and path not in origins and origin in deleted:
            origins[path] = origin
            del deleted[origin]
    return origins


def _lines(file: SourceFile) -> set[bytes]:
    return {line.strip() for line in file.text.split(b"\n")} - {b""}
