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
from ax_audit.syntax.facts import Op

_DEEPEST = 3


def unguarded_side_effect(program: Program, run: Run, flow: Flow, passed: Outcome) -> Outcome | None:
    if passed.reason == "own-checkpoint" and not run.setup:
        units = [run.all_sites()]
    elif run.setup:
        units = [node.sites for node in graph_of(run.setup).functions]
    else:
        units = [
            run.sites,
            *(
                function.sites
                for site in run.sites
                for function in program.calls.runs(site)
                if passed.reason == "durable-engine"
            ),
        ]
    saves = {
        site for write in passed.writes for site in (write.site, *(frame.site for frame in write.frame.chain())) if site
    }
    for sites in units:
        is_replayed = passed.reason == "durable-engine" and sites is run.sites
        for site in sites:
            for path in _sends(program, site, 0) if not (is_replayed and _is_unit(program, site)) else ():
                following = [each for each in sites if each.call.start >= site.call.end]
                saved = next((each for each in following if each in saves), None)
                between = [each for each in following if not saved or each.call.start < saved.call.start]
                # A save right after a send is its receipt. Only a payment needs more than that.
                is_exposed = is_replayed or any(program.steps.at(each) or waits(program, each) for each in between)
                is_exposed |= bool(saved) and (
                    named("payments", "_".join(program.calls.callees(path[-1]).foreign[0].path))
                    or _is_periodic(run, saved)
                )
                if is_exposed and not _is_guarded(program, run, path, passed):
                    subject = spell(path[-1].scope.module.facts, path[-1].call.callee)
                    return replace(passed, reason="unguarded-side-effect", subject=subject, site=path[-1])
    return None


def _is_unit(program: Program, site: Site) -> bool:
    callees = program.calls.callees(site)
    is_marked = any(function.facts.decorators or function.facts.directives for function in callees.functions)
    return is_marked or callees.has_role("unit") or any(map(program.calls.is_proxy, callees.foreign))


def _is_periodic(run: Run, save: Site | None) -> bool:
    tests = tests_around(save.scope, save.call.block, run.start) if save else ()
    return any(isinstance(part, Op) and part.op == "%" for part in run.scope.parts(*tests))


def _sends(program: Program, site: Site, depth: int) -> Iterator[list[Site]]:
    callees = program.calls.callees(site)
    if callees.has_role("sends"):
        yield [site]
    elif depth < _DEEPEST and not program.steps.direct(site):
        for function in callees.functions[:2]:
            yield from ([site, *path] for inner in function.sites for path in _sends(program, inner, depth + 1))


def _is_guarded(program: Program, run: Run, path: list[Site], passed: Outcome) -> bool:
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
