"""Tells a run that a deadline of a few seconds bounds."""

from collections.abc import Iterator

from ax_audit.catalog.patterns import matches
from ax_audit.effects.program import Program
from ax_audit.flow.code import Scope, Site
from ax_audit.flow.expressions import places_in
from ax_audit.resolve.origins import Frame
from ax_audit.runs.amounts import number
from ax_audit.runs.run import Run

SHORT_SECONDS = 10


def has_short_deadline(program: Program, run: Run) -> bool:
    """Whether a deadline of a few seconds bounds the whole run. One that each pass sets anew does not."""
    scope = run.scope
    # A route's time limit on Next.js and Vercel: `export const maxDuration = 5`.
    top = scope.module.top
    for bind in top.names.get("maxDuration", ()) if scope.module.language != "python" else ():
        if 0 < (number(program, bind.value, Frame(top)) or 0) < SHORT_SECONDS:
            return True
    if any(_is_short(program, site) for site in _bounding(run)):
        return True
    callers = program.calls.callers(scope) if scope.parent else []
    return bool(callers) and all(any(_is_short(program, each) for each in _around(site)) for site in callers)


def _bounding(run: Run) -> Iterator[Site]:
    scope = run.scope
    blocks = scope.module.facts.blocks
    anchors = run.steps if run.form in ("sequence", "framework") else []
    for index in scope.facts.blocks:
        block = blocks[index]
        starts = [site.call.start for site in anchors] or [run.start]
        if block.kind == "with" and all(block.start <= start <= block.end for start in starts):
            yield from scope.sites_in(block.test)
    if run.form in ("fan-out", "framework", "for"):
        yield from (site for site in scope.sites if site.call.start < run.start and run.end <= site.call.end)
    # const signal = AbortSignal.timeout(5000), made once and used by every pass
    used = places_in(scope.module.facts, (arg for site in run.all_sites() for arg in (*site.arguments, site.receiver)))
    for name in used:
        for bind in scope.names.get(name, ()):
            yield from scope.sites_in(bind.value) if not run.holds(bind.at) or run.form == "sequence" else ()
    if run.form == "framework":
        yield from (inner for site in run.sites for arg in site.arguments for inner in scope.sites_in(arg))


def _around(site: Site) -> Iterator[Site]:
    scope: Scope = site.scope
    yield from (
        each
        for block in scope.blocks_around(site.call.block)
        if block.kind == "with"
        for each in scope.sites_in(block.test)
    )
    yield from (each for each in scope.sites if each.call.start <= site.call.start and site.call.end < each.call.end)
    yield from (each for arg in site.arguments for each in scope.sites_in(arg))


def _is_short(program: Program, site: Site) -> bool:
    for known in program.calls.callees(site).known:
        for library, length in known.libraries:
            for pattern, unit in library.deadlines.items():
                if matches([pattern], known.path, length) and site.arguments:
                    return 0 < (number(program, site.arguments[-1], Frame(site.scope)) or 0) * unit < SHORT_SECONDS
    return False
