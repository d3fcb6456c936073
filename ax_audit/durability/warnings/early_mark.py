"""`checkpoint-before-step`: an item is marked done before its work."""

from dataclasses import replace

from ax_audit.catalog.lookup import expression
from ax_audit.durability.flow import Flow
from ax_audit.durability.run import Outcome, Run
from ax_audit.program.code import Site
from ax_audit.program.expressions import words_of
from ax_audit.program.origins import Frame
from ax_audit.program.program import Program
from ax_audit.syntax.facts import Const, Expr, Index, Name, Op


def checkpoint_before_step(program: Program, run: Run, flow: Flow, passed: Outcome) -> Outcome | None:
    if run.kind != "loop" or not passed.writes or not flow.steps:
        return None
    inline = set(run.scopes())
    steps = [site for site in flow.steps if not program.calls.invoked(site)] or flow.steps
    first = min(site.call.start for site in steps)
    marks = []
    for write in passed.writes:
        sites = [write.site, *(frame.site for frame in write.frame.chain() if frame.site)]
        site = next((each for each in sites if each.scope in inline), None)
        words = " ".join(word for each in sites for word in words_of(each.scope.module.facts, each.arguments))
        if (
            not site
            or site.call.end > first
            or not run.holds(site.call.start)
            or expression("in-progress").search(words)
        ):
            return None
        marks.append(site)
    if any(_marks_this_item(program, run, flow, site) for site in marks):
        return replace(passed, reason="checkpoint-before-step")
    return None


def _marks_this_item(program: Program, run: Run, flow: Flow, site: Site) -> bool:
    """Saving the index of the pass that is about to run is right, unless the resume starts one past it."""
    given: list[Expr | None] = [*site.arguments, site.receiver]
    used = flow.reads(*given)
    given += [
        value
        for place, change in flow.changes
        if (place in used and run.start < change.at <= site.call.start and change.how != "whole")
        or (place in used - flow.loop_variables and change.at <= site.call.start and change.at > run.start)
        for value in change.values
    ]
    positions = flow.counters | _indexes(run, flow)
    parts = list(site.scope.parts(*given))
    names = {part.id for part in parts if isinstance(part, Name)}
    if names & (flow.loop_variables - positions) or any(
        isinstance(part, Index) and flow.reads(part.key) & positions for part in parts
    ):
        return True
    starts = [
        run.source,
        *(bind.value for name in flow.counters for bind in run.scope.names.get(name, ()) if bind.how != "update"),
    ]
    roots = [
        part
        for name in run.scope.parts(*starts)
        for root, at in program.origins.roots(name, Frame(run.scope))
        for part in at.scope.parts(root)
    ]
    is_ahead = any(_adds_one(part) and flow.reads(part) & positions for part in parts)
    return is_ahead or (
        bool(names & positions)
        and any(_adds_one(part) and not flow.reads(part) & positions and not _is_end(run, part) for part in roots)
    )


def _is_end(run: Run, part: Expr) -> bool:
    """The `n + 1` of `range(start, n + 1)`."""
    return any(part is site.call.args[-1] for site in run.scope.sites_in(run.source) if site.name == "range")


def _indexes(run: Run, flow: Flow) -> set[str]:
    calls = {site.name for site in run.scope.sites_in(run.source)}
    if "range" in calls:
        return flow.loop_variables
    binds = [
        bind.target.id
        for bind in run.scope.facts.binds
        if isinstance(bind.target, Name) and bind.how == "loop" and run.holds(bind.at)
    ]
    return set(binds[:1]) if calls & {"enumerate", "entries"} else set()


def _adds_one(expr: Expr) -> bool:
    return (
        isinstance(expr, Op)
        and expr.op == "+"
        and any(isinstance(each, Const) and each.value == 1 for each in expr.operands)
    )
