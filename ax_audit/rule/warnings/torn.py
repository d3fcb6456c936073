"""`torn-write`: the one state file that the resume parses is overwritten in place."""

from dataclasses import replace

from ax_audit.catalog.lookup import named
from ax_audit.effects.keys import text_of
from ax_audit.effects.program import Program
from ax_audit.effects.sources import Source
from ax_audit.effects.touches import Touch
from ax_audit.flow.code import Site
from ax_audit.flow.expressions import place_of
from ax_audit.resolve.origins import Frame
from ax_audit.rule.outcome import Outcome
from ax_audit.rule.own.contents import holds_result, is_log, is_result, sources_of
from ax_audit.rule.warnings.ingredients import frames_of, ingredients
from ax_audit.rule.warnings.passing import Passing, precedes
from ax_audit.runs.reasons import Reason
from ax_audit.syntax.facts import Each, Expr, Result


def torn_write(passing: Passing) -> Outcome | None:
    write, outcome = passing.outcome.write, passing.outcome
    if not write or not write.keys or not all(each.access.replaces for each in outcome.writes if each.keys):
        return None
    if not _is_one_file(passing, write) or not _holds_progress(passing, write) or _is_backed_up(passing, write):
        return None
    if _has_journal(passing, write) or _is_index(passing, write):
        return None
    parsed = next((read for read in _reads(passing, write) if _is_parsed(passing.program, read)), None)
    return replace(passing.warn(Reason.TORN_WRITE), read=parsed) if parsed and passing.is_only_state else None


def _is_one_file(passing: Passing, write: Touch) -> bool:
    """Whether step after step goes to the same file. One for each item or request is written once."""
    run, each = passing.run, passing.each
    if run.form == "sequence":
        return sum(any(other.keys == write.keys for other in passing.saves(site)) for site in run.sites) > 1
    varying = each.loop_variables | {change.place for change in each.changes if change.how != "whole"}

    def varies(expr: Expr, frame: Frame) -> bool:
        if frame.scope not in passing.scopes:
            return isinstance(expr, Each)
        return each.calls_step(expr) or ((placed := place_of(expr)) is not None and placed[0] in varying)

    key = ingredients(passing.program, write.access.key, frames_of(write)[-1][1])
    return not any(varies(*origin) for origin in key)


def _holds_progress(passing: Passing, write: Touch) -> bool:
    """Whether a file takes over what it held before, or holds the position. A cache entry or a default does neither.

    What a step writes on its own is the run's state only if it gathers the replies under one fixed name.
    """
    program, each = passing.program, passing.each
    if not (site := passing.written_at(write)):
        return False
    sources = sources_of(program, write)
    gathers = any(passing.is_same(write, read) for read in passing.reads_among(sources))
    if site not in each.steps:
        return gathers or (bool(each.reads(*site.arguments) & each.items) and not holds_result(program, write))
    is_fixed = all("*" not in text_of(key).rpartition("/")[2] for key in write.keys)
    return is_fixed and gathers and _keeps_own_reply(program, write, sources)


def _keeps_own_reply(program: Program, write: Touch, sources: list[Source]) -> bool:
    """Whether a write holds the reply of a step that the function around both of them takes."""
    own = next((site for site in write.sites if not program.steps.at(site)), write.site)
    steps = {program.steps.path(step)[-1] for step in program.steps.taken_in(own.scope) if precedes(step, own)}
    return any(is_result(source) and source.what in steps for source in sources)


def _is_backed_up(passing: Passing, write: Touch) -> bool:
    """`copy(state, backup)`, `rename(state, backup)` or `backup.write(state.read())`."""
    others = [other for other, _ in passing.writes if other.access.kind == "file" and other.keys != write.keys]
    return any(_copies(passing, other, write) for other in others) or any(
        set(passing.program.keys.of(source, other.frame)) & set(write.keys)
        for other in others
        for source in other.site.operands
        if source not in other.access.key
    )


def _copies(passing: Passing, other: Touch, write: Touch) -> bool:
    """Whether another write is given the text of the file, just as it is read."""
    given = [other.site.scope.module.sites[arg.call] for arg in other.site.arguments if type(arg) is Result]
    reads = passing.reads_among(sources_of(passing.program, other)) if given else ()
    return any(read.site in given and passing.is_same(write, read) for read in reads)


def _has_journal(passing: Passing, write: Touch) -> bool:
    """Whether the class that rewrites a file also appends the results to another, from which it can be rebuilt."""
    stores = {site.scope.owner for site in write.sites if site.scope.owner} - {passing.run.scope.owner}
    return any(
        other.access.kind == "file"
        and not (other.access.replaces or other.access.moves or is_log(other))
        and any(site.scope.owner in stores for site in other.sites)
        and holds_result(passing.program, other)
        for other, _ in passing.writes
    )


def _is_index(passing: Passing, write: Touch) -> bool:
    """Whether a helper stores a row, and then notes it in a file that is handed no result."""
    rows = (site for other, _ in passing.writes if other.access.kind == "table" for site in other.sites)
    stored = (site for site in rows if site.scope not in passing.scopes)
    follows = any(precedes(site, later) for site in stored for later in write.sites)
    return follows and not any(map(is_result, sources_of(passing.program, write)))


def _reads(passing: Passing, write: Touch) -> list[Touch]:
    """The reads of the file that lead on to the run. Under `if exists(path): load(path)` / `else: run`, none does."""
    run, program = passing.run, passing.program
    sources = sources_of(program, write)
    found = [*passing.outcome.reads, *(read for read in passing.reads_among(sources) if passing.is_same(write, read))]
    return [
        read
        for read in dict.fromkeys(found)
        if not (site := read.site_in(run.scope))
        or run.holds(site.call.start)
        or run.scope.paths.may_lead_to(site.node, run.first_node)
    ]


def _is_parsed(program: Program, read: Touch) -> bool:
    if named("parsers", read.site.name) or not named("content-reads", read.site.name):
        return named("parsers", read.site.name)
    parsers = (site for each in read.sites for site in each.scope.sites if _is_parser(program, site))
    sources = (
        source.what
        for site in parsers
        for source in program.dependence.spelt_out(program.dependence.all(site.arguments, site.scope))
    )
    return any(isinstance(each, Touch) and each.site is read.site for each in sources)


def _is_parser(program: Program, site: Site) -> bool:
    """A library's parser refuses a text that is cut short. The project's own may take what there is."""
    inner = [each for function in program.calls.callees(site).functions for each in function.sites]
    return any(named("parsers", each.name) and not program.calls.callees(each).functions for each in (site, *inner))
