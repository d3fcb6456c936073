"""Finds functions that take several steps in a row."""

from collections.abc import Callable

from ax_audit.durability.run import Run, at_block
from ax_audit.durability.setups import setups_started_by
from ax_audit.program.code import Scope, Site
from ax_audit.program.expressions import place_of, places_in, spell
from ax_audit.program.program import Program
from ax_audit.program.slices import tests_around
from ax_audit.syntax.facts import Block, Const, Name, Op, Result

SHORTEST, _DEEPEST = 3, 7


def sequence_in(program: Program, scope: Scope, steps: list[Site]) -> Run | None:
    if len(steps) < SHORTEST:
        return None
    # A model call that lies very deep is seldom what a call is for.
    steps = [site for site in steps if len(program.steps.path(site)) <= _DEEPEST]
    on_models = [site for site in steps if takes_model_step(program, site)] or steps
    taken = longest_path(scope, on_models, lambda site: not _is_fallback(site, on_models))
    if len(on_models) < SHORTEST:
        return None
    run = at_block("sequence", scope, scope.body, scope.name, scope.sites, taken or on_models)
    if not scope.parent:
        first = run.steps[0].call
        run.line, run.column, run.end_line, run.header = first.line, first.column, run.steps[-1].call.end_line, ""
    run.bound = len(taken)
    run.guard = "" if len(taken) >= SHORTEST else "short" if len(taken) > 1 else "single-step"
    if len(taken) == SHORTEST and _only_prepares(program, taken[:-1], taken[-1]):
        run.guard = "short"
    return run


def _only_prepares(program: Program, before: list[Site], last: Site) -> bool:
    """`if is_new: make_title()`, and then an agent: the run is the agent's own, and no test of the branch keeps it."""
    branches = [each for each in last.scope.blocks_around(before[0].call.block) if each.kind == "if"]
    is_aside = any(before[-1].call.end <= each.end <= last.call.start for each in branches)
    return is_aside and any(setup.is_several_steps for setup in setups_started_by(program, last))


def takes_model_step(program: Program, site: Site) -> bool:
    step = program.steps.direct(site)
    return step.does != "tool" if step else bool(program.steps.models.nearest(program.steps.below(site)))


def longest_path(scope: Scope, sites: list[Site], counts: Callable[[Site], bool] = lambda _: True) -> list[Site]:
    """The most of these calls that one pass through a function makes, without an error on the way."""
    blocks = scope.module.facts.blocks
    inner: dict[int, list[int]] = {}
    for index in scope.facts.blocks:
        inner.setdefault(blocks[index].parent, []).append(index)
    ends = {each.block for each in scope.facts.exits if each.how != "yield"}
    best: list[Site] = []

    def through(index: int, before: list[Site]) -> list[Site] | None:
        """The longest path that comes out of a block, or `None` if the block always leaves."""
        nonlocal best
        groups: dict[int, list[int]] = {}
        for child in inner.get(index, ()):
            if blocks[child].kind != "catch":
                groups.setdefault(blocks[child].group if blocks[child].kind == "if" else child, []).append(child)
        events: list[tuple[int, Site | list[int]]] = [
            (s.call.end, s) for s in sites if s.call.block == index and counts(s)
        ]
        events += [(blocks[arms[0]].start, arms) for arms in groups.values()]
        path = before
        for _, event in sorted(events, key=lambda each: each[0]):
            if isinstance(event, Site):
                path = [*path, event]
            else:
                ways = [
                    way for arm in event if (way := through(arm, _still_possible(scope, path, blocks[arm]))) is not None
                ]
                path = max([path, *ways], key=len)
        best = max(best, path, key=len)
        return None if index in ends else path

    through(scope.facts.body, [])
    return best


def _still_possible(scope: Scope, path: list[Site], arm: Block) -> list[Site]:
    """Separate `if`s that compare one variable with different literals exclude each other."""
    if not (choice := _choice(scope, arm)):
        return path

    def is_excluded(site: Site) -> bool:
        others = filter(None, (_choice(scope, block) for block in scope.blocks_around(site.call.block)))
        return any(subject == choice[0] and value != choice[1] for subject, value in others)

    return [site for site in path if not is_excluded(site)]


def _choice(scope: Scope, arm: Block) -> tuple[str, object] | None:
    match arm.test:
        case Op(op="==", operands=(subject, Const(value=value))) if arm.kind == "if":
            return spell(scope.module.facts, subject), value
    return None


def _is_fallback(site: Site, steps: list[Site]) -> bool:
    """Whether a step stands in for an earlier one that gave nothing, or ends the function when it gives something."""
    scope, facts = site.scope, site.scope.module.facts
    target = _target(site)
    if not target:
        return False
    guards = places_in(facts, tests_around(scope, site.call.block))
    is_retry = target in guards and target not in places_in(facts, site.arguments)
    if is_retry and any(other.index < site.index and _target(other) == target for other in steps):
        return True
    following = min((other.call.start for other in steps if other.call.start > site.call.end), default=0)
    return any(
        each.how == "return"
        and site.call.end < each.at < following
        and isinstance(each.value, Name)
        and each.value.id == target
        and not any(isinstance(test, Op) and test.op == "not" for test in tests_around(scope, each.block, following))
        for each in scope.facts.exits
    )


def _target(site: Site) -> str:
    for bind in site.scope.facts.binds:
        if isinstance(bind.value, Result) and bind.value.call == site.index and (placed := place_of(bind.target)):
            return placed[0]
    return ""
