"""Judges a run that a function spells out: a loop, a recursion or a sequence."""

from collections.abc import Iterator

from ax_audit.database import closure
from ax_audit.effects.program import Program, remembered
from ax_audit.effects.touches import Touch
from ax_audit.flow.code import Scope, Site
from ax_audit.flow.expressions import is_this, places_in
from ax_audit.model import Place
from ax_audit.rule.outcome import Outcome
from ax_audit.rule.own.between import after, between, on_exit
from ax_audit.rule.own.checkpoints import Checkpoints
from ax_audit.rule.own.contents import is_log, is_request, is_result, is_scratch, is_settings, is_volatile, sources_of
from ax_audit.rule.own.elsewhere import kept_in_memory, kept_in_workspace, kept_outside
from ax_audit.rule.own.records import best_record
from ax_audit.rule.own.services import kept_by_service
from ax_audit.rule.own.watchers import unprompted
from ax_audit.runs.passes import pass_of
from ax_audit.runs.reasons import Reason
from ax_audit.runs.run import Run
from ax_audit.syntax.facts import Expr


def judge_written(program: Program, run: Run) -> Outcome:
    sites = between(program, run)
    checkpoints = Checkpoints(program, run, [*program.writes.under(sites), *unprompted(program, run)])
    found = checkpoints.resumed() or unresumed(program, run, checkpoints, sites)
    # A map in memory that is written out after the run is no store of its own.
    if found and (found.reason is not Reason.VOLATILE_STORE or found.write or found.site):
        return found
    if far := _far_record(program, run, sites):
        stop = far.sites[1].scope
        return Outcome(Reason.INCOMPLETE, far, subject=stop.symbol, place=Place(stop.module.path, stop.body.line))
    steps = [site for site in run.steps if site.scope is run.scope] or run.sites or run.scope.sites
    if write := write_at_end(program, run, steps, sites):
        return Outcome(Reason.SAVED_ONLY_AT_END, write, by_name=write.access.by_name)
    return found or Outcome(Reason.NO_CHECKPOINT)


def _far_record(program: Program, run: Run, sites: list[Site]) -> Touch | None:
    """A write that a step's result is seen to reach, behind more choices than the search for a read takes in."""
    each = pass_of(program, run)
    near = (site for site in sites if site.scope.module is run.scope.module)
    given = (site for site in near if not program.steps.at(site) and each.has_result(*site.arguments))
    writes = (write for site in given for write in program.writes.far_under(site))
    records = (write for write in writes if not (is_log(write) or is_settings(write) or is_request(write)))
    return next((write for write in records if any(map(is_result, sources_of(program, write)))), None)


def unresumed(program: Program, run: Run, checkpoints: Checkpoints, sites: list[Site]) -> Outcome | None:
    """Where the progress of a run goes that nothing is seen to continue."""
    near = [site for site in dict.fromkeys([*sites, *run.all_sites()]) if site.scope.module is run.scope.module]
    if kept := kept_outside(program, run, near) or kept_by_service(program, run) or kept_in_memory(program, run, near):
        return kept
    write = checkpoints.progress()
    if kept := checkpoints.kept_by_client() or kept_in_workspace(program, run, write):
        return kept
    if write:
        reason = Reason.VOLATILE_STORE if is_volatile(program, write) else Reason.NO_RESUME
        if reason is Reason.NO_RESUME and (stop := next(iter(checkpoints.stops), None)):
            return Outcome(Reason.INCOMPLETE, write, subject=stop.symbol, place=Place(stop.module.path, stop.body.line))
        return Outcome(reason, write, by_name=write.access.by_name)
    return None


def write_at_end(
    program: Program, run: Run, steps: list[Site], on_the_way: list[Site], hooks: list[Scope] | None = None
) -> Touch | None:
    """A write of the results that comes only after the run: in its function, or where they are returned to."""

    def callers(calls: tuple[Site, ...]) -> list[tuple[Site, ...]]:
        scope = calls[0].scope
        is_handed_back = scope.parent and (calls[0] in steps or _is_passed_on(program, calls[0]))
        found = program.calls.callers(scope) if is_handed_back else []
        # What the caller of one of many implementations saves is not seen to be this one's.
        sure = (site for site in found if not program.calls.callees(site).is_guessed)
        return [(site,) for site in sure if sum(not way.through for way in program.steps.below(site)) <= 2]

    for calls in closure([tuple(steps)], callers):
        if calls[0] in steps:
            later = [site for site in after(calls[0].scope, list(calls), on_the_way) if not program.steps.at(site)]
            later += (site for site in calls if run.loop and not run.setup and site not in on_the_way)
        else:
            later = [site for site in _given_result(program, calls[0]) if site not in on_the_way]
        exiting = [write for write, _ in program.writes.inside(on_exit(program, calls[0]))]
        writes = [
            write
            for write, in_tool in (*program.writes.inside(hooks or ()), *program.writes.under(later))
            if not in_tool
        ]
        # What a context manager yields is filled by the code inside it.
        managed = (
            write
            for write in exiting
            if write.sites[0].scope.is_generator and not is_log(write) and not is_request(write)
        )
        if write := best_record(program, run, writes + exiting) or next(managed, None):
            return write
        hooks = None
    return None if run.setup else _saved_by_lender(program, run)


def _saved_by_lender(program: Program, run: Run) -> Touch | None:
    writes = (write for write, _ in program.writes.under(_given_filled(program, run)))
    others = (is_log, is_settings, is_request, is_scratch)
    return next((each for each in writes if not any(test(each) for test in others)), None)


def _given_filled(program: Program, run: Run) -> Iterator[Site]:
    """The calls after a run that are given an object which it fills: `fill(pages)`, and then `save(pages)`."""
    each, scope = pass_of(program, run), run.scope
    filled = {change.place for change in each.changes if change.members and each.has_result(*change.values)}
    filled |= each.reads(run.source) if filled & each.loop_variables else set()
    for site in (site for site in run.sites if site not in each.steps and each.has_result(*site.arguments)):
        if any(change.members for at in program.calls.callees(site).functions for change in at.own_changes):
            filled |= each.reads(*site.arguments[:1]) - each.results
    keepers = {at.owner for site in each.handed_over for at in program.calls.callees(site).functions} - {None}
    lenders = [([site for site in scope.sites if site.call.start > run.end], filled)]
    for call in program.calls.callers(scope):
        names = (name for name in scope.params if name in filled)
        given = [arg for name in names for arg in program.values.local.arguments(call, scope, name, False)]
        lenders.append((after(call.scope, [call], []), places_in(call.scope.module.facts, given)))
    for sites, lent in lenders:
        for site in (site for site in sites if not program.steps.at(site)):
            is_kept = any(at.owner in keepers for at in program.calls.callees(site).functions)
            if is_kept or lent & places_in(site.scope.module.facts, site.operands):
                yield site


@remembered
def _is_passed_on(program: Program, call: Site) -> bool:
    """Whether a function returns a call's result. What it returns after a further step is the result of that."""
    steps, paths = program.steps, call.scope.paths
    later = (each for each in steps.taken_in(call.scope) if each is not call and steps.on_model(each))
    if any(each.call.start > call.call.end and paths.leads_to(call.node, each.node) for each in later):
        return False
    returned = (each.value for each in call.scope.facts.exits if each.how != "raise")
    return call.scope.is_inline or _is_made_from(program, call, *returned)


@remembered
def _given_result(program: Program, call: Site) -> list[Site]:
    """The calls after one that may save its result."""
    later = (site for site in after(call.scope, [call], []) if not program.steps.at(site))
    writing = (site for site in later if next(program.writes.under([site]), None))
    return [site for site in writing if not site.operands or _is_made_from(program, call, *site.operands)]


def _is_made_from(program: Program, call: Site, *exprs: Expr | None) -> bool:
    """Whether expressions of a call's own function hold its result, or the object that it was made on."""
    scope, file = call.scope, call.scope.module.facts
    places = closure(places_in(file, exprs), lambda place: _ingredients(program, scope, place)[0])
    if call in scope.sites_in(*exprs) or any(call in _ingredients(program, scope, place)[1] for place in places):
        return True
    is_on_self = is_this(call.receiver) and any(is_this(each) for each in scope.parts(*exprs))
    return is_on_self or not places_in(file, [call.receiver]).isdisjoint(places)


@remembered
def _ingredients(_: Program, scope: Scope, place: str) -> tuple[set[str], set[Site]]:
    """The places and the calls in what a function puts into a place."""
    values = [value for change in scope.changes.get(place, ()) for value in change.values]
    return places_in(scope.module.facts, values), set(scope.sites_in(*values))
