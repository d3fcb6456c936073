"""`torn-write`: the one state file that the resume parses is overwritten in place."""

from collections.abc import Iterator
from dataclasses import replace

from ax_audit.catalog.lookup import named
from ax_audit.effects.keys import role_in
from ax_audit.effects.program import Program
from ax_audit.effects.stores import Touch
from ax_audit.rule.outcome import Outcome
from ax_audit.rule.warnings.ingredients import calls_among, ingredients, operands
from ax_audit.rule.warnings.passing import Passing, leads_to


def torn_write(passing: Passing) -> Outcome | None:
    outcome = passing.outcome
    if not outcome.write or not all(write.access.replaces for write in outcome.writes if write.keys):
        return None
    if not _is_one_file(passing, outcome.write) or _is_backed_up(passing, outcome.write):
        return None
    reads = (read for read in _reads(passing, outcome.write) if not _replaces_run(passing, read))
    parsed = next((read for read in reads if _is_parsed(passing.program, read)), None)
    return replace(passing.warn("torn-write"), read=parsed) if parsed else None


def _is_one_file(passing: Passing, write: Touch) -> bool:
    """A file for each item or stage is written once, so a crash can tear only the step in progress."""
    if not write.keys or all(role_in(key) == "item" for key in write.keys):
        return False
    if passing.run.form == "sequence":
        return len({passing.written_at(each) for each in passing.writes if each.keys == write.keys}) > 1
    counted = {place for place, change in passing.flow.changes if change.how == "update" and not change.depth}
    return not passing.depends_on(passing.flow.loop_variables | counted, write.access.key, write.frame)


def _is_backed_up(passing: Passing, write: Touch) -> bool:
    """`copy(state, backup)` or `rename(state, backup)`."""
    return any(
        set(passing.program.keys.of(source, other.frame)) & set(write.keys)
        for other in passing.writes
        if other.access.kind == "file" and other.keys != write.keys
        for source in operands(other.site)
        if source not in other.access.key
    )


def _reads(passing: Passing, write: Touch) -> Iterator[Touch]:
    """The resume's reads, then those beside them: it may test that the file exists, and load it by assignment."""
    stores = passing.program.stores
    yield from passing.outcome.reads
    for frame in dict.fromkeys(read.frame for read in passing.outcome.reads):
        accesses = (access for site in frame.scope.sites if (access := stores.access(site)) and access.reads)
        yield from (read for access in accesses if (read := stores.touch(access, frame)).keys == write.keys)


def _replaces_run(passing: Passing, read: Touch) -> bool:
    """In `if exists(path): load(path)`, with the loop under `else`, the file is a stage's result, not state."""
    run = passing.run
    site = read.site_in(run.scope)
    return site is not None and run.kind == "loop" and site.call.end <= run.start and not leads_to(site, run.steps[0])


def _is_parsed(program: Program, read: Touch) -> bool:
    if named("parsers", read.site.name):
        return True
    return named("content-reads", read.site.name) and any(
        read.site in calls_among(ingredients(program, site.arguments, frame, through_loops=True))
        for frame in read.frame.chain()
        for site in frame.scope.sites
        if named("parsers", site.name)
    )
