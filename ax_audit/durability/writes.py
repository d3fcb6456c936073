"""Finds what a run writes: between its steps, and after its last one."""

from collections import Counter
from collections.abc import Iterable, Iterator

from ax_audit.catalog.lookup import expression, named
from ax_audit.durability.run import Run
from ax_audit.program.code import LOOPS, Scope, Site
from ax_audit.program.expressions import last_name, places_in, words_of
from ax_audit.program.keys import text_of
from ax_audit.program.origins import Frame
from ax_audit.program.program import Program
from ax_audit.program.stores import Touch

_MOST_CALLS, _MOST_ENTRIES = 700, 4
_FARTHEST_ASIDE, _FARTHEST_CALLER = 5, 3
Entry = tuple[Site, Frame]


def writes_from(program: Program, entries: Iterable[Entry]) -> Iterator[Touch]:
    """The writes that these calls make on their way, nearest first."""
    steps, stores = program.steps, program.stores
    waiting = [(site, frame, 0) for site, frame in entries]
    most = len(waiting) + _MOST_CALLS
    visits: Counter[Scope] = Counter()
    for site, frame, aside in waiting:
        if (access := stores.access_from(site, frame)) and access.writes and not steps.direct(site):
            yield stores.touch(access, frame)
        # What a tool writes is its work, not a record of the run.
        elif len(waiting) < most and (not named("tool-dispatch", site.name) or named("tool-batches", site.name)):
            for function in stores.runs(site)[:4]:
                away = aside + (steps.any.distance(function) is None)
                visits[function] += 1
                if away <= _FARTHEST_ASIDE and visits[function] <= _MOST_ENTRIES and frame.can_enter(function):
                    inner = frame.enter(site, function)
                    waiting += [(each, inner, away) for each in function.sites if not _after_error(program, each)]


def _after_error(program: Program, site: Site, since: int = 0) -> bool:
    """A call in an error handler is not on the way, unless the step is there too: a cache miss that is an error."""
    if not site.scope.has_handlers:
        return False
    handlers = [block for block in site.scope.blocks_around(site.call.block) if block.kind == "catch"]
    return any(
        block.start > since
        and not any(block.start <= each.call.start <= block.end and program.steps.at(each) for each in site.scope.sites)
        for block in handlers
    )


def is_volatile(program: Program, touch: Touch) -> bool:
    places = [text_of(key) for key in program.stores.location(touch.access)]
    return bool(places) and all(":memory:" in place for place in places)


def is_log(touch: Touch) -> bool:
    places = [*map(text_of, touch.keys), *touch.tables]
    # The name of a handle says little where its path is known.
    if not any(char.isalpha() for place in places for char in place):
        places += map(last_name, touch.access.key)
    is_logger = any(named("logs", frame.scope.name) for frame in touch.frame.chain() if frame.site)
    return is_logger or any(expression("log-places").search(place.lower()) for place in places)


def is_request(touch: Touch) -> bool:
    """A call to a service is more often a search or a notice than a save, unless its function is named as one."""
    is_save = any(named("saves", frame.scope.name) for frame in touch.frame.chain())
    return touch.access.kind in ("backend", "service") and not is_save


def entries_of(program: Program, run: Run) -> tuple[list[Entry], list[Entry]]:
    """A written run's calls: those between its steps, and those that only come after the last one."""
    frame = Frame(run.scope)
    first = min(site.call.start for site in run.steps)
    sites = run.sites + _collecting(run)
    if run.form == "sequence":
        sites = [site for site in sites if site.call.end >= first]
    ending = {site for site in sites if _is_last(run, site) or _after_error(program, site, run.start)}
    return [(site, frame) for site in sites if site not in ending], [(site, frame) for site in sites if site in ending]


def _is_last(run: Run, site: Site) -> bool:
    if run.form == "sequence":
        return site.call.end > max(step.call.end for step in run.steps)
    # if done: save(); return
    leaves = any(each.block == site.call.block and each.how in ("return", "break") for each in run.scope.facts.exits)
    is_branch = run.scope.module.facts.blocks[site.call.block].kind == "if" and site.call.start > run.start
    return leaves and is_branch and run.form in LOOPS and site not in run.steps


def _collecting(run: Run) -> list[Site]:
    """The body of a loop that takes each of a fan-out's results as it comes."""
    scope, blocks = run.scope, run.scope.module.facts.blocks
    if run.kind != "loop":
        return []
    holders = {last_name(bind.target) for bind in scope.facts.binds if run.start <= bind.at <= run.end + 2}
    holders |= {last_name(site.receiver) for site in run.sites if site.name in ("append", "push")}
    is_gathered = any(named("gathers", site.name) and site.call.end >= run.end for site in scope.sites)
    starts_jobs = any(named("submits", site.name) for site in run.sites) and not is_gathered
    loops = [
        block
        for block in (blocks[index] for index in scope.facts.blocks)
        if block.kind in LOOPS
        and block is not run.block
        and block.end > run.start
        and (
            any(site in run.steps or named("completions", site.name) for site in scope.sites_in(block.test))
            or (starts_jobs and holders & places_in(scope.module.facts, [block.test]))
        )
    ]
    return [site for site in scope.sites if any(block in loops for block in scope.blocks_around(site.call.block))]


def consumers_of(program: Program, run: Run) -> list[Entry]:
    """What the callers of a generator do with each thing that the run yields."""
    if not any(each.how == "yield" and run.holds(each.at) for each in run.scope.facts.exits):
        return []
    return [entry for site in program.calls.callers(run.scope) for entry in loop_over(program, site)]


def loop_over(program: Program, source: Site) -> list[Entry]:
    """The calls in the loops, in its own function, that iterate over a call's result."""
    scope, file = source.scope, source.scope.module.facts
    names = {last_name(bind.target) for bind in scope.facts.binds if source in scope.sites_in(bind.value)}
    loops = [
        block
        for block in (file.blocks[index] for index in scope.facts.blocks)
        if block.kind == "for"
        and block.end > source.call.start
        and (source in scope.sites_in(block.test) or (block.is_async and names & set(words_of(file, [block.test]))))
    ]
    inside = (site for site in scope.sites if any(block in loops for block in scope.blocks_around(site.call.block)))
    return [(site, Frame(scope)) for site in inside]


def write_at_end(
    program: Program, scope: Scope, end: int, ending: list[Entry], hops: int = _FARTHEST_CALLER
) -> Touch | None:
    """A write that comes only after the run, in its function or in a caller's."""
    later = [(site, Frame(scope)) for site in scope.sites if site.call.end > end and not program.steps.at(site)]
    for write in writes_from(program, ending + later + _on_exit(program, scope, end)):
        if not is_request(write) and not is_log(write) and not _is_fixed_text(write):
            return write
    callers = program.calls.callers(scope)[:4] if hops and scope.parent else []
    writes = (write_at_end(program, site.scope, site.call.end, [], hops - 1) for site in callers)
    return next(filter(None, writes), None)


def _on_exit(program: Program, scope: Scope, end: int) -> list[Entry]:
    """Exit and signal handlers, and the context managers around the run."""
    blocks = (scope.module.facts.blocks[index] for index in scope.facts.blocks)
    managers = [
        site
        for block in blocks
        if block.kind == "with" and block.start < end <= block.end
        for site in scope.sites_in(block.test)
    ]
    functions = [function for site in managers for function in program.calls.first.callees(site).functions]
    functions += [
        each for function in functions if function.owner for each in function.owner.children if "exit" in each.name
    ]
    for site in scope.sites:
        if named("exit-hooks", site.name) and any(
            named("exits", word) for word in words_of(scope.module.facts, [site.receiver, *site.call.args[:1]])
        ):
            functions += program.calls.given(site)
    return [(site, Frame(function)) for function in functions for site in function.sites]


def _is_fixed_text(write: Touch) -> bool:
    data = [arg for arg in write.site.arguments if arg not in write.access.key]
    return write.access.kind == "file" and bool(data) and not places_in(write.site.scope.module.facts, data)
