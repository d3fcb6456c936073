"""Collects the expressions that settle which of a run's steps are taken."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from ax_audit.durability.flow import Flow
from ax_audit.durability.passes import is_named_retry
from ax_audit.durability.run import Run
from ax_audit.program.code import LOOPS, Site
from ax_audit.program.expressions import place_of
from ax_audit.program.origins import Frame, Origin
from ax_audit.program.program import Program
from ax_audit.program.slices import skips_before, tests_around
from ax_audit.syntax.facts import Choice, Expr, Result

_MOST_STEPS, _DEEPEST_HISTORY = 8, 3


@dataclass
class Deciders:
    """The `work` lists, the `tests`, and the `history` that a step is given."""

    work: list[Origin] = field(default_factory=list)
    tests: list[Origin] = field(default_factory=list)
    history: list[Origin] = field(default_factory=list)


def deciders_of(program: Program, run: Run, flow: Flow) -> Deciders:
    """The loop headers and the conditions between a run and its steps, in the run and in the functions on the way."""
    found = Deciders()
    if run.source:
        (found.tests if run.form == "while" else found.work).append((run.source, Frame(run.scope)))
    # Reloading context does not help a loop that starts its list of items over.
    has_items = run.form == "fan-out" or bool(flow.step_inputs & (flow.loop_variables | flow.counters))
    is_conversation = run.kind == "loop" and not has_items
    for step in run.steps[:_MOST_STEPS]:
        frame = Frame(step.scope)
        path = program.steps.path(step)
        for hop, onward in zip(path, [*path[1:], None], strict=True):
            since = run.start if hop is step and step.scope is run.scope and run.kind == "loop" else 0
            around = [block for block in hop.scope.blocks_around(hop.call.block) if block.start >= since]
            whiles = [block for block in around if block.kind == "while"]
            found.work += [(block.test, frame) for block in around if block.kind == "for" and block.test]
            found.work += [(hop.receiver, frame)] if hop.receiver and program.calls.invoked(hop) else []
            found.tests += [(block.test, frame) for block in whiles if block.test]
            # To leave the loop once a pass has taken a step is to stop, not to skip finished work.
            is_in_loop = hop.scope is run.scope and run.form in LOOPS and hop is step
            until = min(each.call.start for each in run.steps) if is_in_loop else None
            found.tests += [(test, frame) for test in _conditions(program, hop, since, until)]
            for call in program.calls.wrapping(hop):
                found.tests += [(test, frame.enter(hop, call.scope)) for test in _conditions(program, call, 0)]
            converses = hop is not step and not has_items and not all(is_named_retry(each.header) for each in whiles)
            if converses or (is_conversation and frame.depth < _DEEPEST_HISTORY):
                found.history += [(arg, frame) for arg in hop.arguments]
            frame = frame.enter(hop, onward.scope) if onward else frame
    return found


def _conditions(program: Program, step: Site, since: int, returns_until: int | None = None) -> Iterator[Expr]:
    # A comprehension's `if` starts where its loop does, so the conditions outside are told by their blocks.
    loop = next(
        (block for block in step.scope.blocks_around(step.call.block) if block.kind in LOOPS and block.start == since),
        None,
    )
    outside = set(tests_around(step.scope, loop.parent)) if loop else set()
    yield from (
        test for test in tests_around(step.scope, step.call.block, -1 if loop else since or -1) if test not in outside
    )
    yield from skips_before(step.scope, step.call.start, since, ("continue",))
    yield from skips_before(step.scope, returns_until or step.call.start, since, ("return",))
    yield from _alternatives(step, since)
    yield from _probes(program, step, since)


def _alternatives(step: Site, since: int) -> Iterator[Expr]:
    """What else the variable that takes a step's result may be given: `text = load(i) or generate(i)`."""
    scope = step.scope
    yield from (
        each.value
        for each in scope.facts.exits
        if isinstance(each.value, Choice) and step in scope.sites_in(each.value)
    )
    for bind in scope.facts.binds:
        if bind.at >= step.call.end and bind.line <= step.call.line and step in scope.sites_in(bind.value):
            if isinstance(bind.value, Choice):
                yield bind.value
            placed = place_of(bind.target)
            if placed and not placed[1] and any(b.kind in ("if", "catch") for b in scope.blocks_around(bind.block)):
                others = (each for each in scope.changes.get(placed[0], ()) if each.scope is scope)
                yield from (each.values[-1] for each in others if each.at >= since and each.how == "whole")


def _probes(program: Program, step: Site, since: int) -> Iterator[Expr]:
    """Reads that decide by raising or not: `try { await access(output); continue } catch {}`."""
    scope, blocks = step.scope, step.scope.module.facts.blocks
    handled = {block.group for block in scope.blocks_around(step.call.block) if block.kind == "catch"}
    skipping = {each.block for each in scope.facts.exits if each.how in ("continue", "return")}
    for site in scope.sites:
        block = blocks[site.call.block]
        if since <= site.call.start and block.kind == "try" and block.end <= step.call.start:
            if (block.group in handled or site.call.block in skipping) and program.stores.access(site):
                yield Result(site.index)
