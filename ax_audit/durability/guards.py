"""Picks the guard that skips a loop, recursion or sequence, if any does."""

from ax_audit.catalog.lookup import named
from ax_audit.durability import bounds
from ax_audit.durability.flow import Flow
from ax_audit.durability.passes import every_pass, in_inner_loop, is_plain
from ax_audit.durability.retries import recursion_guard, retry_guard
from ax_audit.durability.run import Run
from ax_audit.durability.sequences import longest_path
from ax_audit.durability.waiting import is_interactive, is_poll, is_worker
from ax_audit.durability.writes import writes_from
from ax_audit.program.expressions import last_name, places_in
from ax_audit.program.origins import Frame
from ax_audit.program.program import Program
from ax_audit.syntax.facts import Const


def guard_of(program: Program, run: Run) -> str:
    # A loop over an iterator that takes the steps shows nothing of them.
    if run.steps[0].scope is not run.scope:
        return ""
    return _by_shape(program, run, Flow(program, run)) or ("short" if bounds.has_short_deadline(program, run) else "")


def _by_shape(program: Program, run: Run, flow: Flow) -> str:
    if run.form == "sequence":
        return "single-step" if _are_unrelated(program, run, flow) else ""
    if is_interactive(program, run, flow):
        return "interactive"
    if run.form == "recursion":
        return recursion_guard(program, run, flow)
    if is_worker(program, run, flow):
        return "worker"
    if any(site.name == "read" and named("readers", last_name(site.receiver)) for site in every_pass(run)):
        return "stream"
    if is_poll(program, run, flow):
        return "poll"
    return retry_guard(program, run, flow) or _by_bound(program, run)


def _by_bound(program: Program, run: Run) -> str:
    if run.bound is None or run.bound > 2 or any(in_inner_loop(run, site) for site in run.steps):
        return ""
    # What today's callers happen to give is no bound of the loop's own.
    is_cut = run.source and bounds.slice_length(program, run.source, Frame(run.scope))
    if not is_cut and any(
        name in scope.params
        for name in places_in(run.scope.module.facts, [run.source])
        for scope in run.scope.enclosing()
    ):
        return ""
    total = run.bound * len(longest_path(run.scope, run.steps))
    if total > 2 or not all(is_plain(program, site) for site in run.steps):
        return "single-step" if total == 1 else ""
    return "short" if total == 2 else "single-step"


def _are_unrelated(program: Program, run: Run, flow: Flow) -> bool:
    """A demonstration, which puts one fixed question after another and only shows the answers."""
    scope = run.scope
    returned = [each.value for each in scope.facts.exits]
    uses = [site for site in run.sites if flow.has_result(*site.arguments)]
    if flow.has_result(*returned) or not all(named("logs", site.name) for site in uses):
        return False
    if any(program.steps.direct(site) for site in run.steps):
        are_fixed = all(any(isinstance(arg, Const) for arg in site.arguments[:2]) for site in run.steps)
        return are_fixed and bool(uses) and len({site.name for site in run.steps}) == 1
    given = flow.reads(*(expr for site in run.steps for expr in (*site.arguments, site.receiver)))
    is_shared = any(site.receiver for site in run.steps) or any(not name.isupper() for name in given)
    return not is_shared and not any(writes_from(program, [(site, Frame(scope)) for site in run.steps]))
