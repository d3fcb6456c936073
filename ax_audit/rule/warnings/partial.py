"""`partial-snapshot`: the position is saved as the run goes, and the results that the loop accumulates are not."""

from ax_audit.catalog.lookup import named
from ax_audit.effects.sources import Field
from ax_audit.effects.touches import Touch
from ax_audit.flow.code import Change, Scope, Site
from ax_audit.flow.expressions import is_this, place_of
from ax_audit.rule.outcome import Outcome
from ax_audit.rule.own.contents import holds_result, is_log, is_request, is_result
from ax_audit.rule.own.deciders import skips
from ax_audit.rule.warnings.passing import Passing, is_literal
from ax_audit.runs.reasons import Reason
from ax_audit.syntax.facts import Attr, Bind, Exit, Expr, Index, Items, Name, Result


def partial_snapshot(passing: Passing) -> Outcome | None:
    if passing.run.kind != "loop" or not passing.deciders(within_run=True):
        return None
    # A request that is not known to be a save holds no position.
    if all(map(is_request, passing.outcome.writes)) or any(
        _may_deliver(passing, site) for site in passing.run.all_sites()
    ):
        return None
    for place, additions in _accumulated(passing).items():
        is_needed = place in passing.each.step_inputs or _is_output(passing, place)
        if is_needed and _lacks_earlier_results(passing, place, additions) and not _has_saved_parts(passing, place):
            this = "self" if passing.run.scope.module.language == "python" else "this"
            return passing.warn(Reason.PARTIAL_SNAPSHOT, this + place if place.startswith(".") else place)
    return None


def _may_deliver(passing: Passing, site: Site) -> bool:
    """`cms.publish(text)`: code that cannot be seen is given a result, and may keep it."""
    each, callees = passing.each, passing.program.calls.callees(site)
    is_plain = any(named(topic, site.name) for topic in ("plain-methods", "reports", "converts"))
    is_builtin = any(named("pure-modules", callee.path[0]) for callee in callees.foreign)
    is_unseen = callees.is_open and not (is_plain or is_builtin or passing.program.stores.access(site))
    return is_unseen and site not in each.steps and each.has_result(*site.arguments)


def _accumulated(passing: Passing) -> dict[str, list[Change]]:
    """The places that grow by the results, with the changes that add them: the run's own, and its callees'."""
    program, each = passing.program, passing.each
    found = {place: list(changes) for place, changes in each.accumulated.items()}
    # `report.add(text)` may be a method of the project's.
    adding = {change.event for changes in found.values() for change in changes}
    for site in (*passing.run.steps, *each.handed_over, *(at for at in passing.run.sites if at.call in adding)):
        for function in program.calls.callees(site).functions:
            for change in function.own_changes:
                if change.members and (place := _place_at(passing, change, site)) and not each.is_tally(change):
                    sources = program.dependence.all(change.values[-1:], function)
                    is_added = any(
                        map(
                            is_result,
                            program.dependence.spelt_out(program.dependence.filled_in(sources, function, site)),
                        )
                    )
                    if is_added and each.outlives_pass(place, site.scope) and place not in each.loop_variables:
                        found.setdefault(place, []).append(change)
    return found


def _place_at(passing: Passing, change: Change, site: Site) -> str:
    """What a function's change alters for its caller: an argument, the receiver, or a field that the two share."""
    function = change.scope
    if change.place.startswith("."):
        if is_this(site.receiver):
            return change.place
        holders = [site.receiver] if site.receiver else []
    elif change.place in function.params:
        holders = list(passing.program.values.local.arguments(site, function, change.place, False))
    else:
        return ""
    return next((placed[0] for each in holders if (placed := place_of(each)) and not placed[1]), "")


def _is_output(passing: Passing, place: str) -> bool:
    """Whether a place is returned, written or printed after the run, and not only counted."""
    run, scope = passing.run, passing.run.scope
    end = run.loop.end if run.loop else run.first_node + 1
    later = [site for site in scope.sites if site.node >= end]
    exprs = [each.value for each in scope.graph.events[end:] if isinstance(each, Bind | Exit)]
    parts = list(scope.parts(*exprs, *(arg for site in later for arg in site.operands)))
    counted = {arg for site in later if named("sizes", site.name) for arg in site.arguments}
    counted |= {part.of for part in parts if isinstance(part, Attr) and named("sizes", part.name)}
    counted |= {arg for site in later if _starts_tasks(passing, site) for arg in site.arguments}
    return any(place_of(part) == (place, ()) and part not in counted for part in parts)


def _starts_tasks(passing: Passing, site: Site) -> bool:
    """`await run_all(jobs)`: a list that is given to a pool holds work to do, not results."""
    inner = (each for function in passing.program.calls.callees(site).functions for each in function.sites)
    return any(each.name == "create_task" for each in inner)


def _lacks_earlier_results(passing: Passing, place: str, additions: list[Change]) -> bool:
    """Whether a start makes a place anew, or loads it from a store that no pass writes."""
    others = [each for each in _changes(passing, place, additions) if each not in additions]
    if not others or _is_filled_by_call(passing, place):
        return False
    values = [(value, each.scope) for each in others for value in each.values]
    if all(_is_blank(passing, *each) for each in values):
        return True
    sources = [source for value, scope in values for source in passing.program.dependence.of(value, scope)]
    if reads := passing.reads_among(sources):
        writes = [write for write, _ in passing.writes]
        is_kept = any(passing.is_same(write, read) for write in writes for read in reads)
        return not is_kept and _is_written_at_end(passing, place, reads)
    # A transcript may start from the task's text.
    is_listed = all(isinstance(value, Items) and not scope.sites_in(value) for value, scope in values)
    return is_listed and place in passing.each.step_inputs


def _is_written_at_end(passing: Passing, place: str, reads: list[Touch]) -> bool:
    run = passing.run
    later = [
        each for each in run.scope.sites if each.node > run.last_node and place in passing.each.reads(*each.operands)
    ]
    return any(passing.is_same(write, read) for write, _ in passing.program.writes.under(later) for read in reads)


def _changes(passing: Passing, place: str, additions: list[Change]) -> list[Change]:
    """Everything that alters a place, or the fields of it that grow; or nothing where its value comes from outside."""
    scope, changes_to = passing.run.scope, passing.program.suppliers.changes
    if place.startswith("."):
        own = [change for change, _ in changes_to(Field(scope.owner, place[1:]))] if scope.owner else []
        # `texts = []` in the class's body. In Python that may be only the default of an argument.
        declared = scope.owner.own_changes if scope.owner and scope.module.language != "python" else []
        own += (change for change in declared if change.place == place[1:] and any(change.values))
    else:
        home = scope.declaring(place)
        own = home.changes_to(place) if home and place not in home.params else []
    fields = {Field(at.scope.owner, at.place[1:]) for at in additions if at.scope.owner and at.place[0] == "."}
    return own + [change for field in fields if own for change, _ in changes_to(field) if change not in own]


def _is_blank(passing: Passing, value: Expr, scope: Scope) -> bool:
    """A literal, an empty container, or an object of the project that is made from such."""
    if not isinstance(value, Result):
        return is_literal(value)
    site = scope.module.sites[value.call]
    is_new = named("containers", site.name) or bool(passing.program.calls.callees(site).classes)
    return is_new and all(
        is_literal(arg) or (isinstance(arg, Name) and not scope.declaring(arg.id)) for arg in site.arguments
    )


def _is_filled_by_call(passing: Passing, place: str) -> bool:
    """`load_into(results)` or `self.restore()` before the run, or `if store.restore(item, results): continue` in it."""
    run, program = passing.run, passing.program
    earlier = [site for site in run.scope.sites if site.node < run.first_node and site not in run.sites]
    tests = (branch.test for step in run.steps if step.scope is run.scope for branch in skips(program, step, run))
    skipping = [site for site in run.scope.sites_in(*tests) if program.calls.callees(site).functions]
    is_given = any(place_of(arg) == (place, ()) for site in earlier + skipping for arg in site.arguments)
    return is_given or (place[0] == "." and any(named("loads", site.name) for site in earlier))


def _has_saved_parts(passing: Passing, place: str) -> bool:
    """Whether each pass stores its own result. Saving the whole variable is no help: a resume overwrites that."""
    writes = (write for write, _ in passing.writes if not is_log(write) or write in passing.outcome.writes)
    return any(_saves_result(passing, write, place) for write in writes)


def _saves_result(passing: Passing, write: Touch, place: str) -> bool:
    each, site = passing.each, passing.written_at(write)
    if not site or site in each.steps:
        return holds_result(passing.program, write)
    given = [arg for link in site.links() for arg in link.arguments]
    if place in each.reads(*given):
        return _takes_part(site, given, place)
    is_plain = site is write.site and bool(given) and not write.access.moves
    return each.has_result(*given) or (not is_plain and holds_result(passing.program, write))


def _takes_part(site: Site, given: list[Expr], place: str) -> bool:
    """`results[item]` or `results.get(item)`, rather than all of `results`."""
    holders = [part.of for part in site.scope.parts(*given) if isinstance(part, Index | Attr)]
    return any(place_of(holder) == (place, ()) for holder in holders)
