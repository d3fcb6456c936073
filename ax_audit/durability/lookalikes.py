"""Reads and writes that look like a run's checkpoint, but are about its inputs."""

from collections.abc import Iterator

from ax_audit.catalog.lookup import snake
from ax_audit.durability.flow import Flow
from ax_audit.durability.run import Run
from ax_audit.program.code import Site
from ax_audit.program.origins import Frame
from ax_audit.program.program import Program
from ax_audit.program.slices import SHORT_WALK
from ax_audit.program.stores import Touch
from ax_audit.syntax.facts import Collected, Const, Defined, Expr, Name, Op, Result


def is_precondition(program: Program, run: Run, write: Touch, read: Touch) -> bool:
    """Steps that run only if a file exists are not skipped by writing it, though they are by taking it away."""
    has_content = any(arg not in write.access.key for arg in write.site.arguments)
    if read.access.kind != "file" or write.access.moves or not has_content:
        return False
    if "exists" not in snake(read.site.name).split("_"):
        return False
    return _guards_steps(program, read.site) or any(_is(test, read.site) for test in _filters(program, run, read.site))


def _is(expr: Expr | None, site: Site) -> bool:
    return isinstance(expr, Result) and expr.call == site.index


def _guards_steps(program: Program, test: Site) -> bool:
    """`if test: step()`, or `if not test: return` before a step."""
    scope = test.scope
    arms = [block for index in scope.facts.blocks if (block := scope.module.facts.blocks[index]).kind == "if"]
    later = [site for site in scope.sites if site.index > test.index and program.steps.at(site)]
    for arm in arms if later else ():
        inside = [site for site in later if arm.start <= site.call.start <= arm.end]
        if _is(arm.test, test):
            return inside == later
        if isinstance(arm.test, Op) and arm.test.op == "not" and _is(arm.test.operands[0], test):
            return not inside and any(
                each.block == arm.group and each.how in ("continue", "return") for each in scope.facts.exits
            )
    return False


def _filters(program: Program, run: Run, near: Site) -> Iterator[Expr | None]:
    """What each item of the run's own work list has passed, as far as the file of `near` says."""
    module = near.scope.module
    for root, at in program.origins.roots(run.source, Frame(run.scope)) if run.source else ():
        if at.scope.module is not module:
            continue
        if isinstance(root, Collected):
            yield from (each.test for each in module.facts.blocks if each.kind == "if" and each.parent == root.loop)
        elif isinstance(root, Result) and (site := module.sites[root.call]).name == "filter":
            functions = (module.scopes[arg.scope] for arg in site.arguments if isinstance(arg, Defined))
            yield from (each.facts.exits[0].value for each in functions if len(each.facts.exits) == 1)


def is_scratch(run: Run, flow: Flow, write: Touch, read: Touch) -> bool:
    """Each pass fills a file with its input before it reads it, so nothing in it is from an earlier pass."""
    site, reader = write.site, read.site_in(run.scope)
    if run.kind != "loop" or not write.access.replaces or site not in run.sites or not reader:
        return False
    return (
        reader in run.steps
        and all(site.index < step.index for step in run.steps)
        and all(block.kind in ("with", "try") for block in run.blocks_around(site.scope, site.call.block))
        and not flow.reads(*site.arguments) & (flow.results | set(flow.carried))
    )


def is_common_to_items(run: Run, flow: Flow, write: Touch) -> bool:
    """A step that is asked the same on every pass keeps nothing of the items that the others work on."""
    site = write.site_in(run.scope)
    if not site or site not in run.steps or site.receiver or not flow.step_inputs & flow.loop_variables:
        return False
    is_fixed = bool(site.arguments) and all(isinstance(arg, Const) for arg in site.arguments)
    # A function written beside the loop sees its variables without being given them.
    return is_fixed and not any(
        frame.site is site and run.scope in frame.scope.enclosing() for frame in write.frame.chain()
    )


def is_errand(program: Program, run: Run, flow: Flow, write: Touch) -> bool:
    """An object that is made for one call, from nothing that a step made, has no progress to write: a downloader."""
    for frame in write.frame.chain():
        site, above = frame.site, frame.above
        if site and above and site.receiver and program.steps.any.distance(site.scope) is not None:
            if program.steps.at(site) or not _is_throwaway(program, site, site.receiver):
                return False
            if site.scope is run.scope and flow.reads(site.receiver, *site.arguments) & flow.items:
                return False
            given = [(expr, above) for expr in (site.receiver, *site.arguments)]
            given += [(arg, write.frame) for arg in write.site.arguments]
            return not program.slicer.back_from(given, False, SHORT_WALK, data_only=True).steps
    return False


def _is_throwaway(program: Program, site: Site, receiver: Expr) -> bool:
    scope = site.scope
    if isinstance(receiver, Name):
        uses = scope.parts(*(expr for each in scope.sites for expr in (each.receiver, *each.arguments)))
        if any(isinstance(use, Name) and use.id == receiver.id and use is not receiver for use in uses):
            return False
    made = [bind.value for bind in scope.names.get(receiver.id, ())] if isinstance(receiver, Name) else [receiver]
    return bool(made) and all(
        isinstance(each, Result) and program.calls.callees(scope.module.sites[each.call]).classes for each in made
    )
