"""`unguarded-side-effect`: a replayed step sends or charges again, with no idempotency key or receipt."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace

from ax_audit.catalog.lookup import expression, named
from ax_audit.effects.climbing import Effect
from ax_audit.effects.keys import text_of
from ax_audit.effects.program import Program, remembered
from ax_audit.flow.code import Scope, Site
from ax_audit.flow.expressions import labels_of, spell
from ax_audit.resolve.origins import Frame
from ax_audit.resolve.targets import is_proxy
from ax_audit.rule.guards.waiting import waits
from ax_audit.rule.outcome import Outcome
from ax_audit.rule.warnings.ingredients import calls_among, ingredients, labels_among
from ax_audit.rule.warnings.passing import Passing, is_certain, precedes
from ax_audit.runs.frameworks.graphs import graph_of
from ax_audit.runs.reasons import Reason
from ax_audit.syntax.facts import Op, Record

# The calls that lead to a send, from the outermost down to itself.
_Way = list[Site]


def unguarded_side_effect(passing: Passing) -> Outcome | None:
    program = passing.program
    for way in _replayed(passing):
        send = way[-1]
        if not _has_stable_key(program, send) and not any(_tests_receipt(passing, site) for site in way):
            warning = passing.warn(Reason.UNGUARDED_SIDE_EFFECT, spell(send.scope.module.facts, send.call.callee), send)
            return replace(warning, by_name=warning.by_name or not program.calls.callees(send).foreign)
    return None


def _replayed(passing: Passing) -> Iterator[_Way]:
    """The sends that a resume makes again although they had finished."""
    program, run = passing.program, passing.run
    earlier = [site for site in run.scope.sites if site.node < run.first_node and site not in run.sites]
    if run.setup:
        yield from _unrecorded(passing, graph_of(run.setup).functions)
    elif passing.outcome.reason is Reason.DURABLE_ENGINE:
        # An engine replays the whole workflow but for its units.
        yield from _sends(program, [*earlier, *run.sites])
        yield from _unrecorded(passing, [unit for site in run.sites for unit in program.calls.runs(site)])
    elif passing.outcome.writes:
        yield from _sends(program, (site for site in earlier if run.scope.paths.dominates(site.node, run.first_node)))
        steady = [write for write in passing.outcome.writes if not any(map(_is_periodic, write.sites))]
        saves = {site for write in steady for site in write.sites}
        yield from (way for way in _sends(program, run.sites) if not saves or _is_left_open(passing, way, saves))


def _unrecorded(passing: Passing, units: list[Scope]) -> Iterator[_Way]:
    """A node or unit that does nothing slow after it has sent is recorded at once."""
    sends = _sends(passing.program, (site for unit in units for site in unit.sites))
    return (way for way in sends if _is_left_open(passing, way, set()))


def _is_periodic(site: Site) -> bool:
    """`if index % 10 == 0: save()`."""
    parts = site.scope.parts(*site.scope.tests_around(site.call.block))
    return any(isinstance(part, Op) and part.op == "%" for part in parts)


def _is_left_open(passing: Passing, way: _Way, saves: set[Site]) -> bool:
    """Whether a send is followed by a step, a wait or the pass's only save, before anything records it."""
    for site in reversed(way):
        for later in (each for each in passing.sites_beside(site) if precedes(site, each)):
            if passing.program.steps.at(later) or waits(passing.program, later):
                return True
            if later in saves:
                return not _is_receipt(passing.program, later) and not _follows_save(passing, way, saves)
    return False


def _is_receipt(program: Program, save: Site) -> bool:
    """`mark_sent(item)`, or `add("notified", item)`."""
    labels = [save.name, *labels_among(ingredients(program, save.operands, Frame(save.scope)))]
    return any(named("receipts", word) for text in labels for word in re.findall(r"\w+", text))


def _follows_save(passing: Passing, way: _Way, saves: set[Site]) -> bool:
    """Whether the last step was saved before the send, so that a resume may skip both."""
    earlier = (each for site in reversed(way) for each in reversed(passing.sites_beside(site)) if precedes(each, site))
    return next((each in saves for each in earlier if each in saves or passing.program.steps.at(each)), False)


def _sends(program: Program, sites: Iterable[Site]) -> Iterator[_Way]:
    sending = _sending(program)
    for site in filter(sending.at, sites):
        below = (each for each in program.calls.runs(site) if sending.distance(each) is not None)
        ways = [[site]] if _is_send(program, site) else [[site, *sending.path(each)] for each in below]
        # What a helper only now and then has another send, such as a call for approval, is no part of the work.
        yield from (way for way in ways if is_certain(way[1:-1]))


@remembered
def _sending(program: Program) -> Effect:
    """The functions that send when nothing goes wrong. What a tool sends, the model asked for."""

    def is_usual(site: Site) -> bool:
        return site.scope.paths.leads_to(0, site.node)

    def carries(site: Site) -> bool:
        # A call that may run any of several functions is no evidence that it runs the one that sends.
        is_guessed = program.calls.callees(site).is_guessed or len(program.calls.runs(site)) > 1
        return is_usual(site) and not (is_guessed or program.steps.direct(site) or _is_unit(program, site))

    return Effect(
        program.calls, lambda index: (at for at in index.sites if _is_send(program, at) and is_usual(at)), carries
    )


def _is_send(program: Program, site: Site) -> bool:
    callees = program.calls.callees(site)
    if callees.is_open and named("sends", site.name):
        return True
    if not callees.is_listed:
        return False
    if callees.has_role("sends"):
        return True
    if not any(known.access and known.access.does == "request" for known in callees.known):
        return False
    access = program.stores.access(site)
    urls = program.touches.at(access).keys if access and access.writes else ()
    return any(expression("send-endpoints").search(text_of(url)) for url in urls)


def _is_unit(program: Program, site: Site) -> bool:
    """Whether something may record the call: an engine, or any decorator or directive."""
    callees = program.calls.callees(site)
    is_marked = any(function.facts.decorators or function.facts.directives for function in callees.functions)
    return is_marked or callees.has_role("unit") or any(map(is_proxy, callees.foreign))


def _has_stable_key(program: Program, send: Site) -> bool:
    given = ingredients(program, send.arguments, Frame(send.scope))
    is_key = expression("idempotency").search
    fields = [(name, value, send.scope) for name, value in send.call.keywords.items()]
    fields += [(*field, at.scope) for expr, at in given if isinstance(expr, Record) for field in expr.fields.items()]
    if keys := [scope.sites_in(value) for name, value, scope in fields if is_key(name)]:
        return not all(any(program.calls.callees(site).has_role("fresh") for site in calls) for calls in keys)
    return any(map(is_key, labels_among(given)))


def _tests_receipt(passing: Passing, site: Site) -> bool:
    """Whether a call depends on a stored fact, other than by a test that skips the next step too."""
    program, scope = passing.program, site.scope
    beside = passing.sites_beside(site)
    steps = [each for each in beside if program.steps.at(each)]
    step = next((each for each in steps if precedes(site, each)), steps[-1] if steps else None)
    shared = [branch for branch, _ in scope.paths.deciding(step.node)] if step and not passing.run.setup else []
    branches = (branch for branch, _ in scope.paths.deciding(site.node) if branch not in shared)
    if not (tests := [each.test for each in branches if each.block and each.block.kind == "if"]):
        return False
    block = scope.module.facts.blocks[site.call.block]
    nearby = [each for each in beside if block in scope.blocks_around(each.call.block)]
    asked = calls_among(ingredients(program, tests, Frame(scope)))
    is_named = any(named("receipts", label) for label in labels_of(scope.module.facts, tests))
    return is_named or any(map(program.stores.access, asked)) or any(program.writes.under(nearby))
