"""Stops an edit where its file's facts come out the same: the version before it stands in, with its cached results.

A checkout has one entry, which names the last few versions of each file that were no stand-in for one another.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple, TypeVar

from msgspec import Struct

from ax_audit.analysis import analyse as analyse_as_given
from ax_audit.analysis import room_to_work
from ax_audit.cache import Store, key_for
from ax_audit.catalog import load_libraries
from ax_audit.catalog.basis import basis_of, code_version
from ax_audit.model import Analysis, BlindSpot, Folded, Hop, Place, Settings, SourceFile, Verdict, counts_as_manifest
from ax_audit.syntax.facts import Comment
from ax_audit.syntax.loader import Loader, lowered_text
from ax_audit.syntax.moves import Moves, moves_between

# For the two sides of a diff, and for an edit that is undone.
_VERSIONS_PER_FILE = 3
_Placed = TypeVar("_Placed", Place, Hop, BlindSpot)
_Run = TypeVar("_Run", Verdict, Folded)


class _Likeness(Struct, array_like=True):
    """Of a new version to an old one. `comments` are the new one's."""

    moves: Moves
    comments: tuple[Comment, ...] | None


class _StandIn(NamedTuple):
    file: SourceFile
    moves: Moves
    comments: tuple[Comment, ...] | None


def analyse(files: Sequence[SourceFile], settings: Settings) -> Analysis:
    store = Store(settings.cache)
    if not store.is_on:
        return analyse_as_given(files, settings)
    known = store.get(key := key_for("versions", code_version(), settings.checkout), dict[str, list[str]]) or {}
    edited = [file for file in files if file.digest not in known.get(file.path, ())]
    stand_ins = _Comparer(settings, store).stand_ins([(it, known[it.path]) for it in edited if it.path in known])
    analysis = analyse_as_given([stand_ins[it.path].file if it.path in stand_ins else it for it in files], settings)
    if stand_ins and not _hold_for(analysis, stand_ins):
        analysis, stand_ins = analyse_as_given(files, settings), {}
    if new := {file.path: [file.digest] for file in edited if file.path not in stand_ins}:
        versions = {file.path: (new.get(file.path, []) + known.get(file.path, [])) for file in files}
        store.put(key, {path: digests[:_VERSIONS_PER_FILE] for path, digests in versions.items()})
    store.trim()
    return _Mover(stand_ins).analysis(analysis) if stand_ins else analysis


def _hold_for(analysis: Analysis, stand_ins: dict[str, _StandIn]) -> bool:
    """In a trace, a file's first line may mean the code on it, which can move, or else the whole module."""
    at_top = {hop.file for verdict in analysis.verdicts for hop in verdict.trace if hop.line == 1}
    is_doubtful = any(stand_ins[path].moves.lines[1] != 1 for path in at_top & stand_ins.keys())
    return not is_doubtful and stand_ins.keys().isdisjoint(analysis.consulted)


class _Comparer:
    def __init__(self, settings: Settings, store: Store) -> None:
        self._settings, self._store, self._basis = settings, store, basis_of(settings)

    def stand_ins(self, versions: list[tuple[SourceFile, list[str]]]) -> dict[str, _StandIn]:
        """For each file that has one among the versions with these digests."""
        pairs = [(old, new) for new, digests in versions for old in self._earlier(new, digests)]
        found = {}
        for old, new in pairs:
            if likeness := self._store.get(self._key(old, new), _Likeness):
                found[new.path] = _StandIn(old, likeness.moves, likeness.comments)
        texts = {new.path: new.text for _, new in pairs if new.path not in found}
        with room_to_work(), self._loader(texts) as loader:
            loader.prefetch(texts)
            for old, new in pairs:
                if new.path not in found and (likeness := self._compare(old, new, loader)):
                    self._store.put(self._key(old, new), likeness)
                    found[new.path] = _StandIn(old, likeness.moves, likeness.comments)
        return found

    def _earlier(self, new: SourceFile, digests: list[str]) -> list[SourceFile]:
        texts = (lowered_text(self._store, new.path, digest) for digest in digests if not counts_as_manifest(new.path))
        return [SourceFile(new.path, text, new.reported, new.is_test) for text in texts if text is not None]

    def _key(self, old: SourceFile, new: SourceFile) -> str:
        return key_for("likeness", self._basis, new.path, old.digest, new.digest)

    def _loader(self, texts: dict[str, bytes]) -> Loader:
        return Loader(texts, jobs=self._settings.jobs, cache=self._settings.cache)

    def _compare(self, old: SourceFile, new: SourceFile, loader: Loader) -> _Likeness | None:
        from ax_audit.resolve.mentions import Mentions

        with self._loader({old.path: old.text}) as earlier:
            moves = moves_between(earlier.get(old.path), old.text, facts := loader.get(new.path), new.text)
        loader.forget()
        load_libraries(self._settings.cache)
        if moves and Mentions(old, self._settings.steps).all() == Mentions(new, self._settings.steps).all():
            return _Likeness(moves, facts.comments if b"ax-audit" in new.text else None)
        return None


class _Mover:
    """Takes results from the places of the stand-ins to those of today's files."""

    def __init__(self, stand_ins: dict[str, _StandIn]) -> None:
        self._stand_ins = stand_ins

    def analysis(self, found: Analysis) -> Analysis:
        comments = found.comments | {path: it.comments for path, it in self._stand_ins.items() if it.file.reported}
        return replace(
            found,
            verdicts=tuple(map(self._verdict, found.verdicts)),
            folded=tuple(replace(self._run(each), into=self._place(each.into)) for each in found.folded),
            blind_spots=tuple(map(self._place, found.blind_spots)),
            comments={path: each for path, each in comments.items() if each is not None},
        )

    def _verdict(self, verdict: Verdict) -> Verdict:
        trace, includes = tuple(map(self._place, verdict.trace)), tuple(map(self._place, verdict.includes))
        verdict = replace(self._run(verdict), trace=trace, includes=includes)
        if before := verdict.covered_by:
            now = self._place(before)
            return replace(verdict, covered_by=now, observed=verdict.observed.replace(before.spelt, now.spelt))
        return verdict

    def _run(self, run: _Run) -> _Run:
        if (stand_in := self._stand_ins.get(run.file)) is None:
            return run
        lines, column = stand_in.moves.lines, stand_in.moves.columns.get((run.line, run.column), run.column)
        return replace(run, line=lines[run.line], column=column, end_line=lines[run.end_line])

    def _place(self, place: _Placed) -> _Placed:
        stand_in = self._stand_ins.get(place.file)
        return replace(place, line=stand_in.moves.lines[place.line]) if stand_in else place
