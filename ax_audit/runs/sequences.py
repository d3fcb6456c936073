"""Finds functions that take several steps in a row."""

from ax_audit.effects.program import Program
from ax_audit.flow.code import Scope, Site
from ax_audit.flow.expressions import place_of, places_in
from ax_audit.runs.reasons import Reason
from ax_audit.runs.run import Run, at_block, longest_path
from ax_audit.syntax.facts import Exit, Name, Op, Result

SHORTEST = 3


def sequence_in(program: Program, scope: Scope, steps: list[Site]) -> Run | None:
    on_models = [site for site in steps if program.steps.on_model(site)] or steps
    if len(on_models) < SHORTEST:
        return None
    targets = {site: _target(site) for site in on_models}
    taken = longest_path(scope, [site for site in on_models if not _is_fallback(site, targets)])
    run = at_block("sequence", scope, scope.body, scope.name, scope.sites, taken or on_models)
    if not scope.parent:
        first = run.steps[0].call
        run.line, run.column, run.end_line, run.header = first.line, first.column, run.steps[-1].call.end_line, ""
    run.bound = len(taken)
    if len(taken) < SHORTEST:
        run.guard = Reason.SHORT if len(taken) > 1 else Reason.SINGLE_STEP
    return run


def _is_fallback(site: Site, targets: dict[Site, str]) -> bool:
    """Whether a step stands in for an earlier one that gave nothing, or ends the function when it gives something."""
    scope, facts, target = site.scope, site.scope.module.facts, targets[site]
    if not target:
        return False
    is_tested = target in places_in(facts, scope.tests_around(site.call.block))
    if is_tested and target not in places_in(facts, site.arguments):
        if any(other.index < site.index and place == target for other, place in targets.items()):
            return True
    following = min((other.node for other in targets if other.node > site.node), default=0)
    return any(
        isinstance(each := scope.graph.events[node], Exit)
        and each.how == "return"
        and isinstance(each.value, Name)
        and each.value.id == target
        and not any(isinstance(test, Op) and test.op == "not" for test in scope.tests_around(each.block)[:1])
        for node in range(site.node, following)
    )


def _target(site: Site) -> str:
    """The place that takes a call's result."""
    bind = site.scope.graph.events[site.node + 1]
    value = getattr(bind, "value", None)
    placed = place_of(getattr(bind, "target", None)) if isinstance(value, Result) and value.call == site.index else None
    return placed[0] if placed else ""
