"""The write that is most like a record of a run, for a run that nothing continues."""

from collections.abc import Iterable

from ax_audit.effects.dependence import THIS
from ax_audit.effects.keys import text_of
from ax_audit.effects.program import Program
from ax_audit.effects.sources import Field, Source
from ax_audit.effects.touches import Touch
from ax_audit.flow.code import Site
from ax_audit.flow.expressions import children
from ax_audit.resolve.kinds import Parameter
from ax_audit.rule.guards.shapes import on_every_pass
from ax_audit.rule.own.between import collecting
from ax_audit.rule.own.contents import (
    follows_step,
    holds_result,
    is_deep,
    is_log,
    is_request,
    is_result,
    is_scratch,
    is_seed,
    is_settings,
    sources_of,
    stepping,
    units,
)
from ax_audit.runs.passes import pass_of
from ax_audit.runs.run import Run
from ax_audit.syntax.facts import Expr, Items, Record


def best_record(program: Program, run: Run, writes: list[Touch]) -> Touch | None:
    """The nearest write of a step's result; or else one of an object that the run fills, or of its position."""
    each = pass_of(program, run)
    fallback = None
    # What is written before all the steps of its function is more often their input.
    for write in sorted(writes, key=lambda each: not follows_step(program, each.sites)) if run.setup else writes:
        if (
            is_log(write)
            or is_settings(write)
            or is_scratch(write)
            or (not each.has_items and marks_event(program, run, write))
            or is_seed(program, write)
            or _is_wrappers_own(program, run, write)
            or (
                write.access.by_name
                and write.access.kind == "file"
                and not any("." in text_of(key) for key in write.keys)
            )
        ):
            continue
        is_own = write.site.scope in run.scopes()
        if is_request(write) and not (is_own and write.access.kind == "backend" and run.form != "while"):
            continue
        sources = sources_of(program, write)
        site = _call_in(run, write)
        is_given = _is_given_result(program, run, site)
        is_near = is_given or is_own or not site or site in each.steps or site in collecting(run)
        if (is_given and _shows_no_step(sources)) or (is_near and any(map(is_result, sources))):
            if (
                each.has_items
                or not site
                or run.kind != "loop"
                or write.access.kind != "file"
                or not is_model_chosen(program, write)
            ):
                return write
        elif (
            not fallback
            and not is_request(write)
            and (_holds_state(program, sources) or (site and _holds_position(program, run, write, site)))
        ):
            fallback = write
    return fallback


def has_result(program: Program, run: Run, write: Touch) -> bool:
    return holds_result(program, write) or (
        _is_given_result(program, run, _call_in(run, write)) and _shows_no_step(sources_of(program, write))
    )


def marks_event(program: Program, run: Run, write: Touch) -> bool:
    """`trimmed = trim(history)` and `if trimmed.changed: save(trimmed)`, before a turn's step, record no turn."""
    site, scope = write.site_in(run.scope), run.scope
    if not site or not run.loop or site in run.steps or not run.holds(site.call.start):
        return False
    each, paths = pass_of(program, run), scope.paths
    asking = (step for step in run.steps if step.scope is scope and program.steps.on_model(step))
    turn = [step for step in asking if on_every_pass(run, step)]
    if not turn or any(paths.may_lead_to(step.node, site.node) for step in turn):
        return False
    tests = (branch.test for branch, _ in paths.deciding(site.node, run.first_node) if branch.block)
    subjects = each.reads(*tests) & each.reads(*site.arguments) - each.carried.keys()
    values = (value for change in each.changes if change.place in subjects for value in change.values)
    return any(program.calls.callees(call).functions for call in scope.sites_in(*values))


def _call_in(run: Run, write: Touch) -> Site | None:
    """The run's own last call on the way to a write."""
    return next((site for site in reversed(write.sites) if site.scope in run.scopes()), None)


def _is_given_result(program: Program, run: Run, site: Site | None) -> bool:
    each = pass_of(program, run)
    return site is not None and site not in each.steps and each.has_result(*site.operands)


def _shows_no_step(sources: list[Source]) -> bool:
    """What becomes of a result that a write is handed cannot be seen then, so it is taken to be stored."""
    return not any(isinstance(source.what, Site) for source in sources)


def _is_wrappers_own(program: Program, run: Run, write: Touch) -> bool:
    """What a model's shared wrapper writes at every call, whoever makes it, is a log of calls and no run's record."""
    # A pool that calls the run's own callback back is not on the way.
    own = _call_in(run, write)
    below = write.sites[write.sites.index(own) if own else 0 :]
    homes = units(way := [site for site in stepping(program, write) if site in below])
    entered = (site.scope for site in way if units([site]) != homes[:1])
    is_aside = any(_is_one_of_many(program, site) for site in below[:-1])
    is_shared = any(len(program.calls.callers(each)) > 2 for each in entered)
    return is_deep(way) or is_aside or (is_shared and not _is_for_item(program, run, write))


def _is_one_of_many(program: Program, site: Site) -> bool:
    """Whether a call takes its step through any of several implementations."""
    return program.steps.at(site) and len(program.steps.below(site)) > 2


def _is_for_item(program: Program, run: Run, write: Touch) -> bool:
    """Whether the run's item says where a write goes: `translate(page)`, which writes beside that page."""
    each, site = pass_of(program, run), _call_in(run, write)
    if not each.has_items or not site or site is write.site:
        return False
    below = write.sites[write.sites.index(site) + 1 :]
    sources = program.suppliers.along(program.dependence.all(write.access.key, write.site.scope), below)
    given = (
        arg
        for source in sources
        if type(source.what) is Parameter and source.what.function is below[0].scope and not source.selects
        if source.what.name != THIS
        for arg in program.values.local.arguments(site, below[0].scope, source.what.name, False)
    )
    return not each.reads(*given).isdisjoint(each.items)


def _holds_state(program: Program, sources: list[Source]) -> bool:
    """Whether a write is given a field that a step's result is put into."""

    def supplied(slots: Iterable[Source]) -> list[Source]:
        found = (each for slot in slots for each in program.suppliers.supplied(slot.what, slot.path))
        return program.dependence.spelt_out((each for each in found if not each.selects), only_ends=True)

    fields = (
        each for each in program.dependence.spelt_out(sources) if isinstance(each.what, Field) and not each.selects
    )
    near = supplied(fields)
    return any(map(is_result, near)) or any(
        map(is_result, supplied(each for each in near if isinstance(each.what, Parameter)))
    )


def _holds_position(program: Program, run: Run, write: Touch, site: Site) -> bool:
    each = pass_of(program, run)
    if site in each.steps:
        return follows_step(program, write.sites) and _is_for_item(program, run, write)
    if not run.holds(site.call.start):
        return False
    if write.access.kind == "named":
        return True
    follows = any(step.scope is site.scope and step.node < site.node for step in each.steps)
    # ask(item, into=results), with a list that starts empty
    empty = (name for name in each.step_inputs for bind in site.scope.names.get(name, ()) if _is_empty(bind.value))
    return follows and not each.reads(*site.arguments).isdisjoint((*each.items, *each.carried, *empty))


def _is_empty(value: Expr | None) -> bool:
    return isinstance(value, Items | Record) and not any(children(value))


def is_model_chosen(program: Program, touch: Touch) -> bool:
    """What the model names in the course of a conversation is a tool's work, and no part of the run's past."""
    sources = program.suppliers.along(program.dependence.all(touch.access.key, touch.site.scope), touch.sites)
    return any(map(is_result, program.dependence.spelt_out(sources, only_ends=True)))
