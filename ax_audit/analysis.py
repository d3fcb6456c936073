"""From source files to verdicts: lower, link, find the runs, and judge them."""

import gc
import os
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from ax_audit.catalog import load_libraries
from ax_audit.effects.declared import unmatched
from ax_audit.effects.program import Program
from ax_audit.model import Analysis, BlindSpot, Folded, Problem, Settings, SourceFile, Verdict
from ax_audit.resolve.blind_spots import unknown_libraries, unresolved_imports
from ax_audit.resolve.project import File, Group, Project
from ax_audit.rule.judge import Judge
from ax_audit.syntax.loader import Loader

# Following a value through a long chain of calls takes more frames than Python allows by default.
_FRAMES = 12_000
# The analysis takes some 20 bytes of memory for each byte of source.
_BATCH_BYTES = 20 * 2**20


def analyse(files: Sequence[SourceFile], settings: Settings) -> Analysis:
    load_libraries(settings.cache)
    texts = {file.path: file.text for file in files}
    with room_to_work(), Loader(texts, jobs=settings.jobs, cache=settings.cache, progress=settings.progress) as loader:
        project = Project(files, loader, settings)
        reported = [file for file in project.files.values() if file.source.reported]
        relevant = [file for file in reported if file.group.can_step]
        judged = reported if os.environ.get("AX_AUDIT_PARSE_ALL") else relevant
        loader.prefetch(file.path for group in dict.fromkeys(file.group for file in judged) for file in group.files)
        results: list[Verdict | Folded | Problem] = []
        names = [*settings.steps, *settings.checkpoints, *settings.resumes]
        sources = [file for file in reported if not file.source.is_test]
        spots: list[BlindSpot] = list(unknown_libraries(project, sources))
        for number, batch in enumerate(_batches(judged)):
            if number:
                project.forget()
                gc.collect()
            program = Program(project)
            judge = Judge(program)
            results += (result for file in batch for result in _judged(judge, file))
            stepping = [file.module for file in batch if file.group.can_step and not file.source.is_test]
            spots += (spot for module in stepping for spot in unresolved_imports(project, module))
            names = unmatched(names, program.calls, stepping)
            del program, judge
            faults = ((file, loader.get(file.path).fault) for file in batch if file.group.can_step)
            results += [Problem(file.path, fault.line, fault.kind, fault.message) for file, fault in faults if fault]
        comments = {file.path: loader.get(file.path).comments for file in reported if b"ax-audit" in file.source.text}
    problems = [each for each in results if isinstance(each, Problem)]
    problems += [
        project.manifests.problems[f.path] for f in files if f.reported and f.path in project.manifests.problems
    ]
    verdicts = (each for each in results if isinstance(each, Verdict))
    return Analysis(
        verdicts=tuple(sorted(verdicts, key=lambda each: (each.file, each.line, each.column))),
        folded=tuple(
            sorted((each for each in results if isinstance(each, Folded)), key=lambda each: (each.file, each.line))
        ),
        problems=tuple(sorted(problems, key=lambda each: (each.file, each.line))),
        comments=comments,
        blind_spots=tuple(sorted(spots, key=lambda each: (each.file, each.line))),
        unmatched=tuple(names),
    )


def _batches(files: list[File]) -> Iterator[list[File]]:
    """Whole groups, a few at a time. No answer depends on an earlier one, so a batch's memory can be let go."""
    by_group: dict[Group, list[File]] = {}
    for file in files:
        by_group.setdefault(file.group, []).append(file)
    batch: list[File] = []
    size = 0
    for group, members in by_group.items():
        if size > _BATCH_BYTES:
            yield batch
            batch, size = [], 0
        batch += members
        size += sum(len(file.source.text) for file in group.files)
    yield batch


def _judged(judge: Judge, file: File) -> list[Verdict | Folded | Problem]:
    try:
        return list(judge.module(file.module))
    except RecursionError:
        return [Problem(file.path, 1, "too-deep", "its expressions are nested too deeply to follow")]
    except Exception as error:
        if os.environ.get("AX_AUDIT_DEBUG"):
            raise
        return [Problem(file.path, 1, "internal-error", f"not judged, because of a fault in ax-audit: {error!r}")]


@contextmanager
def room_to_work() -> Iterator[None]:
    """The analysis keeps nearly all that it makes, so collecting garbage on the way only costs time."""
    frames, was_collecting = sys.getrecursionlimit(), gc.isenabled()
    sys.setrecursionlimit(max(frames, _FRAMES))
    gc.disable()
    try:
        yield
    finally:
        sys.setrecursionlimit(frames)
        if was_collecting:
            gc.enable()
