"""An item is marked done before its step (`checkpoint-before-step`), or though that failed (`failed-marked-done`)."""

from collections.abc import Iterator

from ax_audit.catalog.lookup import expression, named
from ax_audit.effects.touches import Touch
from ax_audit.flow.code import Scope, Site
from ax_audit.flow.expressions import labels_of
from ax_audit.rule.outcome import Outcome
from ax_audit.rule.warnings.marks import Mark
from ax_audit.rule.warnings.passing import Passing, is_certain, is_literal, precedes
from ax_audit.runs.reasons import Reason
from ax_audit.syntax.facts import Attr, Block, Expr, Index, Name, Op, Result


def _marks(passing: Passing) -> list[Touch]:
    """The writes that a loop's tests depend on. One inside an inner loop is about that loop's item."""
    run = passing.run

    def is_inner(site: Site) -> bool:
        loops = site.scope.paths.loops_around(site.node)
        return any(loop.head > run.first_node for loop in loops) if site.scope is run.scope else bool(loops)

    writes = passing.outcome.writes if run.kind == "loop" and passing.deciders() else []
    return [write for write in writes if not any(map(is_inner, write.sites))]


def checkpoint_before_step(passing: Passing) -> Outcome | None:
    run = passing.run
    for write in _marks(passing):
        if write.sites[0].scope is not run.scope or not (parting := _parting(passing, write)):
            continue
        site, step = parting
        mark = Mark(passing, write, run.scope, run.first_node)
        is_claim = any(expression("in-progress").search(each) or named("expiries", each) for each in mark.labels())
        if is_claim or passing.awaits_commit(site, step):
            continue
        # A later write may be the one that finishes the item, unless this one plainly does.
        if mark.says_done() or (
            passing.each.has_items
            and (mark.adds_entry() or mark.moves_past_item())
            and not _is_saved_again(passing, write, site)
        ):
            return passing.warn(Reason.CHECKPOINT_BEFORE_STEP, write=write)
    return None


def _parting(passing: Passing, write: Touch) -> tuple[Site, Site] | None:
    """The call for a write that comes before all of a pass's steps, and the first step, where their ways part."""
    is_step = passing.program.steps.at
    for depth, site in enumerate(write.sites):
        steps = [each for each in passing.sites_beside(site) if is_step(each)]
        # In `prepare(sql).run(await step())` the write happens at the end of the chain.
        last = site if is_step(site) else site.links()[-1]
        if any(step.node < last.node for step in steps):
            return None
        if not is_step(site):
            # A write that its helper makes only now and then is there for something else, such as a repair.
            is_first = steps and precedes(site, steps[0]) and is_certain(write.sites[depth + 1 :])
            return (site, steps[0]) if is_first else None
    return None


def _is_saved_again(passing: Passing, write: Touch, parting: Site) -> bool:
    way = write.sites[: write.sites.index(parting) + 1]
    return any(passing.saves(each) for site in way for each in passing.sites_beside(site) if precedes(site, each))


def failed_marked_done(passing: Passing) -> Outcome | None:
    for write in (each for each in _marks(passing) if passing.each.has_items):
        for depth, site in enumerate(write.sites):
            for since in _failures_before(passing, site) if is_certain(write.sites[depth + 1 :]) else ():
                mark = Mark(passing, write, site.scope, since)
                if any(expression("failures").search(label) for label in mark.labels()):
                    continue
                is_entered = (mark.adds_entry() or mark.fills_entry()) and _tests_presence(passing)
                if is_entered or mark.says_done() or mark.moves_past_item():
                    return passing.warn(Reason.FAILED_MARKED_DONE, write=write)
    return None


def _failures_before(passing: Passing, save: Site) -> Iterator[int]:
    """The nodes from which a step's failure always goes on to a call: its handler, or the helper that hides it."""
    steps, paths = passing.program.steps, save.scope.paths
    taken = [site for site in passing.sites_beside(save) if steps.on_model(site)]
    # Of several steps, one may be optional.
    for step in taken if len(taken) == 1 else ():
        starts = list(_swallowing(passing, step))
        if len(path := steps.path(step)) > 1 and len(steps.taken_in(path[1].scope)) == 1:
            starts += [step.node for _ in _swallowing(passing, path[1])]
        for since in starts:
            is_tested = any(branch.block for branch, _ in paths.deciding(save.node, since))
            if paths.leads_to(since, save.node) and not is_tested and not _needs_reply(passing, save, since):
                yield since


def _needs_reply(passing: Passing, save: Site, since: int) -> bool:
    """`reply.text` on the way to a save raises if there was no reply."""
    scope, each = save.scope, passing.each
    exprs = [value for change in scope.own_changes if since < change.node < save.node for value in change.values]
    parts = scope.parts(*exprs, *save.arguments)
    holders = {part.of.id for part in parts if isinstance(part, Attr | Index) and isinstance(part.of, Name)}
    return bool(holders & (each.results - set(each.carried)))


def _swallowing(passing: Passing, step: Site) -> Iterator[int]:
    """The handlers of a step's error that only report it, and put a literal in place of the result."""
    scope, run = step.scope, passing.run
    loops = scope.paths.loops_around(step.node)
    if loops and loops[0] is not run.loop:
        return
    tried = next((block for block in scope.blocks_around(step.call.block) if block.kind == "try"), None)
    blocks = (scope.module.facts.blocks[index] for index in scope.facts.blocks)
    catches = [block for block in blocks if tried and block.kind == "catch" and block.group == tried.group]
    for block, handler in zip(catches, scope.graph.handlers.get(step.node, ()), strict=False):
        if scope.paths.completes(handler) and _only_reports(passing, scope, block):
            yield handler


def _only_reports(passing: Passing, scope: Scope, handler: Block) -> bool:
    def holds(block: int) -> bool:
        return handler in scope.blocks_around(block)

    sites = [site for site in scope.sites if holds(site.call.block)]
    reports = [site for site in sites if named("reports", site.name)]
    quoted = scope.sites_in(*(arg for site in reports for arg in site.arguments))
    # `except Error as error` binds a value that has no spelling.
    values = [bind.value for bind in scope.facts.binds if holds(bind.block) and not _is_caught(bind.value)]
    exits = [each for each in scope.facts.exits if holds(each.block)]
    values += (each.value for each in exits)
    return (
        all(site in reports or site in quoted for site in sites)
        and all(map(is_literal, values))
        and all(each.how != "raise" for each in exits)
        and not any(map(expression("failures").search, labels_of(scope.module.facts, values)))
    )


def _is_caught(value: Expr | None) -> bool:
    return isinstance(value, Op) and not value.operands


def _tests_presence(passing: Passing) -> bool:
    """Whether the resume asks only if the item has an entry. `if done.get(item)` tries an empty one again."""
    tests = [(test, frame.scope) for test, frame in passing.tests if passing.is_restored([test], frame)]
    readers = {site.scope for read in passing.outcome.reads for site in read.sites}
    is_presence = bool(tests) and all(_is_presence(*each) for each in tests)
    return is_presence and not any(_sifts(passing, scope) for scope in readers)


def _is_presence(test: Expr, scope: Scope) -> bool:
    if isinstance(test, Op):
        return _is_presence(test.operands[0], scope) if test.op == "not" else test.op in ("in", "not in")
    return isinstance(test, Result) and named("presence-tests", scope.module.sites[test.call].name)


def _sifts(passing: Passing, scope: Scope) -> bool:
    """Whether the function that loads the entries may leave some out."""
    sites = [site for site in scope.sites if not passing.run.holds(site.call.start) or scope is not passing.run.scope]
    queries = (access.statement for site in sites if (access := passing.program.stores.access(site)))
    tests = (each.node for each in scope.graph.branches if each.block and each.block.kind == "if")
    return (
        any(site.name == "filter" for site in sites)
        or any(query and expression("emptiness").search(query.condition) for query in queries)
        or any(loop is not passing.run.loop for node in tests for loop in scope.paths.loops_around(node)[:1])
    )
