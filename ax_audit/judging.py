"""Judges files, one group after another, and notes how far beyond its group each file's answer reached."""

import gc
import os
from collections.abc import Iterator, Mapping

from ax_audit.effects.declared import unmatched
from ax_audit.effects.program import Program
from ax_audit.model import Folded, Problem, Verdict
from ax_audit.resolve.blind_spots import unresolved_imports
from ax_audit.resolve.project import File, Group, Project
from ax_audit.reuse import Reach, Result
from ax_audit.rule.judge import Judge

# The analysis takes some 20 bytes of memory for each byte of source.
_BATCH_BYTES = 20 * 2**20


def judge_groups(
    project: Project, wanted: Mapping[Group, list[File]]
) -> Iterator[tuple[Group, Reach | None, dict[str, Result]]]:
    """With no reach, the results followed a fault and are not to be kept.

    Each group gets a program of its own, since what a program remembers would hide the next group's reads. One that
    has looked at other groups has done their work too, so it goes on, and its reach holds for all that it judges.
    """
    sizes = {group: sum(len(file.source.text) for file in (*group.core, *files)) for group, files in wanted.items()}
    judge: Judge | None = None
    held, left = 0, sum(sizes.values())
    waiting = sorted(wanted, key=lambda group: -sizes[group])[::-1]
    while waiting:
        group = waiting.pop()
        if judge is None:
            project.forget()
            # Collecting takes long, and frees far more than a small remainder needs.
            if held > _BATCH_BYTES and left > held // 20:
                gc.collect()
                held = 0
            program, reach, is_sound = Program(project), Reach(), True
            judge = Judge(program)
        found: dict[Reach | None, dict[str, Result]] = {}
        core = {file.path for file in group.core}
        for file in sorted(wanted[group], key=lambda file: file.source.is_test):
            result, has_failed = _result(program, judge, file)
            reach, is_sound = _widened(reach, project, group, core), is_sound and not has_failed
            found.setdefault(reach if is_sound else None, {})[file.path] = result
        yield from ((group, each, results) for each, results in found.items())
        held, left = held + sizes[group], left - sizes[group]
        # A new program would only do again what this one has done for the groups that it looked at.
        unseen = (sizes[each] for each in waiting if not project.has_indexed(each))
        is_full = held > _BATCH_BYTES and sum(unseen) > held // 4
        if not (reach.other_groups and is_sound) or is_full:
            judge = None
            del program


def _widened(reach: Reach, project: Project, group: Group, core: set[str]) -> Reach:
    looked_at = project.reads.paths - core
    beyond = [project.files[path] for path in looked_at]
    project.reads.paths.clear()
    return Reach(
        tests=reach.tests or any(file.source.is_test for file in beyond),
        other_groups=reach.other_groups or project.reads.is_everything or any(it.group is not group for it in beyond),
    )


def _result(program: Program, judge: Judge, file: File) -> tuple[Result, bool]:
    """Also says whether the analysis failed."""
    project, result = program.project, Result()
    try:
        found = list(judge.module(project.files[file.path].module))
        result.verdicts = [each for each in found if isinstance(each, Verdict)]
        result.folded = [each for each in found if isinstance(each, Folded)]
    except RecursionError:
        result.problems.append(Problem(file.path, 1, "too-deep", "its expressions are nested too deeply to follow"))
    except Exception as error:
        if os.environ.get("AX_AUDIT_DEBUG"):
            raise
        cause = f"not judged, because of a fault in ax-audit: {error!r}"
        result.problems.append(Problem(file.path, 1, "internal-error", cause))
    has_failed = bool(result.problems)
    if file.group.can_step and not file.source.is_test:
        names = project.settings.declared
        result.blind_spots = list(unresolved_imports(project, file.module))
        result.matched = sorted(set(names) - set(unmatched(list(names), program.calls, [file.module])))
    if file.group.can_step and (fault := file.module.facts.fault):
        result.problems.append(Problem(file.path, fault.line, fault.kind, fault.message))
    return result, has_failed
