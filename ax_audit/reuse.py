"""Keeps the results of each group of files in the cache, with what they rest on.

They always rest on the group's own files, and on the answers to the questions that were asked about the layout. Where
the analysis looked at a test or at another group, they rest on the group's tests or on every group too.
"""

from collections.abc import Iterable
from typing import NamedTuple

from msgspec import Struct

from ax_audit.cache import Store, key_for
from ax_audit.database import memo
from ax_audit.model import BlindSpot, Folded, Problem, Verdict
from ax_audit.resolve.project import File, Group, Project
from ax_audit.resolve.reads import Question

# For the two sides of a diff, and for files that were scanned one at a time.
_RECORDS_PER_GROUP = 16


class Result(Struct, array_like=True):
    """Of one file. `matched` has the names declared in the config that a call there matches."""

    verdicts: list[Verdict] = []
    folded: list[Folded] = []
    problems: list[Problem] = []
    blind_spots: list[BlindSpot] = []
    matched: list[str] = []


class Reach(NamedTuple):
    tests: bool = False
    other_groups: bool = False


class _Record(Struct):
    """`reached`, `layout` and `answers` are digests. With the same layout, the questions need not be asked again."""

    reach: Reach
    reached: str
    layout: str
    questions: list[Question]
    answers: str
    results: dict[str, Result]


class Records:
    def __init__(self, project: Project, store: Store) -> None:
        self._project, self._store = project, store
        self._key = memo(self._find_key)
        self._of = memo(lambda group: store.get(self._key(group), list[_Record]) or [])
        self._contents = memo(self._find_contents)
        self._changed: dict[Group, list[_Record]] = {}

    def recall(self, group: Group, files: Iterable[File]) -> dict[str, Result]:
        """The results for these files of a group that still hold."""
        wanted, found = {file.path for file in files}, dict[str, Result]()
        for record in self._of(group) if self._store.is_on else ():
            if not wanted.isdisjoint(record.results) and self._holds(group, record):
                found |= {path: record.results[path] for path in wanted.intersection(record.results)}
                wanted -= found.keys()
        return found

    def add(self, group: Group, reach: Reach, results: dict[str, Result]) -> None:
        if self._store.is_on:
            questions = [] if reach.other_groups else sorted(self._project.reads.questions)
            record = _Record(reach, self._reached(group, reach), "", questions, self._answers(questions), results)
            self._of(group).insert(0, record)
            self._changed.setdefault(group, []).append(record)

    def keep(self) -> None:
        layout = self._project.layout.digest
        for group, changed in self._changed.items():
            for record in changed:
                record.layout = layout
            self._store.put(self._key(group), self._of(group)[:_RECORDS_PER_GROUP])

    def _holds(self, group: Group, record: _Record) -> bool:
        if record.reached != self._reached(group, record.reach):
            return False
        if record.layout == self._project.layout.digest:
            return True
        if record.reach.other_groups or record.answers != self._answers(record.questions):
            return False
        self._changed.setdefault(group, []).append(record)
        return True

    def _answers(self, questions: list[Question]) -> str:
        return key_for(*map(self._project.layout.answer, questions))

    def _reached(self, group: Group, reach: Reach) -> str:
        return self._contents(None if reach.other_groups else group, reach.tests)

    def _find_contents(self, only: Group | None, with_tests: bool) -> str:
        groups = [only] if only else self._project.groups
        keys = [self._key(group) for group in groups if with_tests or group.core]
        return key_for(keys, [_described(group.files) for group in groups if with_tests])

    def _find_key(self, group: Group) -> str:
        # A group of tests alone has no core, and must not share its entry with every other such group.
        files = _described(group.core or group.files)
        return key_for("group", self._project.basis, self._project.routes_digest, group.traits, files)


def _described(files: Iterable[File]) -> list[object]:
    return [(file.path, file.source.is_test, file.source.digest, file.outline.imports, file.foreign) for file in files]
