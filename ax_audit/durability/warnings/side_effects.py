"""`unguarded-side-effect`: a replayed step sends or charges again, with no idempotency key or receipt."""

from collections.abc import Iterator
from dataclasses import replace

from ax_audit.catalog.lookup import expression, named
from ax_audit.durability.flow import Flow
from ax_audit.durability.graphs import graph_of
from ax_audit.durability.guards import waits
from ax_audit.durability.run import Outcome, Run
from ax_audit.program.code import Site
from ax_audit.program.expressions import spell, words_of
from ax_audit.program.origins import Frame
from ax_audit.program.program import Program
from ax_audit.program.slices import skips_before, tests_around

_DEEPEST = 3


def unguarded_side_effect(program: Program, run: Run, flow: Flow, passed: Outcome) -> Outcome | None:
    for site in _replayed(program, run, passed):
        for path in _sends(program, site, 0):
            if not _is_guarded(program, run, path):
                subject = spell(path[-1].scope.module.facts, path[-1].call.callee)
                return replace(passed, reason="unguarded-side-effect", subject=subject, site=path[-1])
    return None


def _replayed(program: Program, run: Run, passed: Outcome) -> Iterator[Site]:
    """The calls that a resume makes again although they had finished."""
    if passed.reason == "own-checkpoint" and not run.setup:
        sites = run.all_sites()
        saves = {site for write in passed.writes for site in (write.site, *(each.site for each in write.frame.chain()))}
        last = max((site.call.end for site in sites if site in saves), default=0)
        yield from (site for site in sites if site.call.end <= last)
        return
    if run.setup:
        units = graph_of(run.setup).functions
    else:
        yield from (site for site in run.sites if not _is_unit(program, site))
        units = [function for site in run.sites for function in program.calls.runs(site)]
    # A node or unit that does nothing else is recorded as soon as it has sent.
    for unit in units:
        pauses = [site.call.start for site in unit.sites if program.steps.at(site) or waits(program, site)]
        yield from (site for site in unit.sites if site.call.end <= max(pauses, default=0))


def _is_unit(program: Program, site: Site) -> bool:
    callees = program.calls.callees(site)
    is_marked = any(function.facts.decorators or function.facts.directives for function in callees.functions)
    return is_marked or callees.has_role("unit") or any(map(program.calls.is_proxy, callees.foreign))


def _sends(program: Program, site: Site, depth: int) -> Iterator[list[Site]]:
    callees = program.calls.callees(site)
    if callees.has_role("sends"):
        yield [site]
    elif depth < _DEEPEST and not program.steps.direct(site):
        for function in callees.functions[:2]:
            yield from ([site, *path] for inner in function.sites for path in _sends(program, inner, depth + 1))


def _is_guarded(program: Program, run: Run, path: list[Site]) -> bool:
    send = path[-1]
    given = [
        origin
        for part in send.scope.parts(*send.arguments)
        for origin in program.origins.roots(part, Frame(send.scope))
    ]
    words = [*send.call.keywords, *(word for expr, at in given for word in words_of(at.scope.module.facts, [expr]))]
    if any(expression("idempotency").search(word) for word in words):
        return True
    for site in path:
        steps = [each.call.start for each in site.scope.sites if program.steps.at(each)]
        own = list(tests_around(site.scope, site.call.block, steps[0] if steps else -1))
        own += skips_before(site.scope, site.call.start, 0, ("return",)) if site is not path[0] or run.setup else ()
        reads = program.slicer.back_from([(test, Frame(site.scope)) for test in own], True).reads
        if reads or any(named("receipts", word) for word in words_of(site.scope.module.facts, own)):
            return True
    return False
