"""From source files to verdicts: lower, link, find the runs, and judge them, as far as the cache has no answer.

The analysis itself is imported only when it is needed, which takes longer than a scan that the cache answers.
"""

import gc
import os
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING

from ax_audit import resident
from ax_audit.cache import Store, key_of
from ax_audit.catalog import load_libraries
from ax_audit.catalog.basis import basis_of
from ax_audit.model import Analysis, Settings, SourceFile, Texts, is_source
from ax_audit.syntax.loader import Loader

if TYPE_CHECKING:
    from ax_audit.resolve.project import File, Group, Project
    from ax_audit.reuse import Records, Result

# Following a value through a long chain of calls takes more frames than Python allows by default.
_FRAMES = 12_000


def analyse(files: Sequence[SourceFile], settings: Settings) -> Analysis:
    store = Store(settings.cache)
    key = _key(files, settings)
    if (analysis := store.get(key, Analysis)) is not None:
        return analysis

    resident.begin_analysis()
    digests = {file.path: file.digest for file in files}
    loader = Loader(Texts(files), digests, jobs=settings.jobs, cache=settings.cache, progress=settings.progress)
    with room_to_work(), loader:
        loader.expect(file.path for file in files if file.is_read and not file.is_test and is_source(file.path))

        from ax_audit.resolve.project import Project
        from ax_audit.reuse import Records

        load_libraries(settings.cache)
        project = Project(files, loader, settings, store)
        records = Records(project, store)
        analysis = _in_one_chunk(lambda: _analyse(project, loader, records, files))
    # A file that changed after it was listed has another digest by now.
    if store.is_on and not loader.had_mishap and key == _key(files, settings):
        if not any(problem.kind == "internal-error" for problem in analysis.problems):
            store.put(key, analysis)
        # A broken manifest is found only by the question that reads it, which must then be asked each time.
        if not project.layout.manifests.problems:
            project.layout.keep()
            records.keep()
    store.trim()
    return analysis


def _key(files: Sequence[SourceFile], settings: Settings) -> str:
    listed = "".join([f"{it.path}\0{it.digest}{it.reported:d}{it.is_test:d}" for it in files])
    return key_of(b"analysis", basis_of(settings).encode(), listed.encode(errors="surrogatepass"))


def _analyse(project: "Project", loader: Loader, records: "Records", files: Sequence[SourceFile]) -> Analysis:
    from ax_audit.resolve.blind_spots import unknown_libraries

    reported = [file for file in project.files.values() if file.source.reported]
    judged = reported if os.environ.get("AX_AUDIT_PARSE_ALL") else [file for file in reported if file.group.can_step]
    by_path = _results(project, loader, records, judged)
    results = [by_path[file.path] for file in judged]
    spots = list(unknown_libraries(project, [file for file in reported if not file.source.is_test]))
    spots += (each for result in results for each in result.blind_spots)
    broken = project.layout.manifests.problems
    problems = [each for result in results for each in result.problems]
    problems += (broken[file.path] for file in files if file.reported and file.path in broken)
    verdicts = (each for result in results for each in result.verdicts)
    folded = (each for result in results for each in result.folded)
    matched = {name for result in results for name in result.matched}
    return Analysis(
        verdicts=tuple(sorted(verdicts, key=lambda each: (each.file, each.line, each.column))),
        folded=tuple(sorted(folded, key=lambda each: (each.file, each.line))),
        problems=tuple(sorted(problems, key=lambda each: (each.file, each.line))),
        comments={file.path: loader.get(file.path).comments for file in reported if file.outline.names_ax_audit},
        blind_spots=tuple(sorted(spots, key=lambda each: (each.file, each.line))),
        unmatched=tuple(name for name in project.settings.declared if name not in matched),
        consulted=project.layout.consulted,
    )


def _results(project: "Project", loader: Loader, records: "Records", files: list["File"]) -> dict[str, "Result"]:
    by_group: dict[Group, list[File]] = {}
    for file in files:
        by_group.setdefault(file.group, []).append(file)
    results = {path: each for group, own in by_group.items() for path, each in records.recall(group, own).items()}
    wanted = {group: left for group, own in by_group.items() if (left := [it for it in own if it.path not in results])}
    if wanted:
        from ax_audit.judging import judge_groups

        loader.prefetch(file.path for group, own in wanted.items() for file in (*group.core, *own))
        for group, reach, found in judge_groups(project, wanted):
            results |= found
            if reach is not None:
                records.add(group, reach, found)
    return results


def _in_one_chunk(work: Callable[[], Analysis]) -> Analysis:
    """CPython maps and unmaps memory whenever deep calls cross the end of a small chunk of frames.

    A huge frame gets a chunk of twice its size, and the calls below it use the other half.
    """
    return work()


_in_one_chunk.__code__ = _in_one_chunk.__code__.replace(co_stacksize=2**17)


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
