"""A store that no rule covers: a library's client that each pass writes to, and that is asked what is left to do."""

from itertools import takewhile

from ax_audit.catalog.lookup import named
from ax_audit.effects.program import Program, remembered
from ax_audit.flow.code import Site
from ax_audit.flow.expressions import labels_of, last_name, place_of, spell
from ax_audit.resolve.calls import Chain
from ax_audit.resolve.kinds import OTHER, foreign_in
from ax_audit.rule.outcome import Outcome
from ax_audit.rule.own.contents import follows_step
from ax_audit.rule.own.deciders import Role, tests_at
from ax_audit.rule.own.trails import trail_of
from ax_audit.rule.own.watchers import reached
from ax_audit.runs.passes import pass_of
from ax_audit.runs.reasons import Reason
from ax_audit.runs.run import Run
from ax_audit.syntax.facts import Const


def kept_by_service(program: Program, run: Run) -> Outcome | None:
    if run.kind != "loop" or not pass_of(program, run).has_items:
        return None
    for chain in reached(program, run):
        write = chain[-1]
        if _is_tested_record(program, run, chain):
            return _outcome(write)
        is_due = named("client-writes", write.name) and _is_fed(program, run, chain)
        if is_due and follows_step(program, chain) and (clients := _clients(program, write)):
            sites = (site for module in dict.fromkeys(at.scope.module for at in chain) for site in module.sites)
            reads = (site for site in sites if named("client-reads", site.name))
            # `client.repos.get()` says nothing of `client.issues`.
            holder = last_name(write.receiver)
            reads = (each for each in reads if each.name != "get" or last_name(each.receiver) == holder)
            reads = (each for each in reads if clients & _clients(program, each))
            if any(_decides(program, run, read, _steps_beside(program, run, chain)) for read in reads):
                return _outcome(write)
    return None


def _outcome(write: Site) -> Outcome:
    return Outcome(Reason.EXTERNAL_STORE, subject=spell(write.scope.module.facts, write.call.callee), site=write)


def _is_tested_record(program: Program, run: Run, chain: Chain) -> bool:
    """`note.setBody(text)` and `note.save()` on a host's object, where `getBody()` says whether a step is needed."""
    save = chain[-1]
    if save.arguments or not named("record-saves", save.name) or program.calls.callees(save).functions:
        return False
    holder = place_of(save.receiver)
    earlier = (each for each in save.scope.sites if each.index < save.index and place_of(each.receiver) == holder)
    getters = {f"g{each.name[1:]}": each for each in earlier if each.name.startswith("set")}
    reads = (
        read
        for module in dict.fromkeys(at.scope.module for at in chain)
        for read in module.sites
        if read.name in getters and _field(read, 0) == _field(getters[read.name], 1)
    )
    return any(_decides(program, run, read, _steps_beside(program, run, chain)) for read in reads)


def _steps_beside(program: Program, run: Run, chain: Chain) -> list[Site]:
    return [*run.steps, *(step for site in chain[1:] for step in program.steps.taken_in(site.scope))]


def _field(site: Site, values: int) -> list[object]:
    """`body`, for `get("body")` and for `set("body", text)`, which is given one value."""
    return [each.value if type(each) is Const else site for each in site.call.args[: len(site.call.args) - values]]


@remembered
def _clients(program: Program, site: Site) -> set[tuple[str, ...]]:
    """What a method is called on, if that is named as a client. A parsed page or a graph has such methods too."""
    held = () if program.calls.callees(site).functions else tuple(program.values.objects(site.receiver, site.scope))
    made = (each for each in foreign_in(held) if not each.known.is_library)
    paths = (tuple(takewhile(OTHER.__ne__, each.path)) for each in made if each.was_called)
    return {path for path in paths if any(named("service-clients", name) for name in path)}


def _is_fed(program: Program, run: Run, chain: Chain) -> bool:
    each = pass_of(program, run)
    given = each.reads(*(arg for site in chain if site.scope in run.scopes() for arg in site.arguments))
    return not given.isdisjoint(each.items | each.results)


def _decides(program: Program, run: Run, read: Site, steps: list[Site]) -> bool:
    """A list that a service gives is only the run's input, unless it is asked for with a filter."""
    is_filtered = any(named("filters", each) for each in labels_of(read.scope.module.facts, read.arguments))
    is_filtered |= any(named("filters", each) for each in read.call.keywords)
    trail = trail_of(program, (read,), run.scope, True)
    for step in steps:
        own = run if step.scope is run.scope else None
        tests = tests_at(program, step, own)
        if trail.holds(step.scope, *tests[Role.TEST], *tests[Role.WORK] * is_filtered):
            return True
    return False
