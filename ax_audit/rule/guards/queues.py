"""Tells a function that serves the jobs which other code leaves for it in a list."""

from collections.abc import Iterator

from ax_audit.database import closure
from ax_audit.effects.program import Program
from ax_audit.flow.code import Change, Scope, Site
from ax_audit.flow.expressions import ITERATING, places_in
from ax_audit.rule.guards.shapes import is_tool_loop
from ax_audit.runs.passes import Pass
from ax_audit.runs.run import Run
from ax_audit.syntax.facts import Spread


def serves_list(program: Program, run: Run, each: Pass) -> bool:
    """`add(job) { waiting.push(job); drain() }`, where `drain` takes its items out of `waiting`."""
    scope = run.scope
    if not scope.parent or not (lists := _emptied(program, run, each)):
        return False
    if each.feeds_back or is_tool_loop(program, run):
        return False
    callers = [site for site in program.calls.callers(scope) if site.scope.module is scope.module]
    # A whole list may be one task's, unless each job that ends starts the next.
    is_pump = any(scope in site.scope.enclosing[1:] and run.holds(site.call.start) for site in callers)
    # Where the job's own function starts the next, a request is put aside by whoever calls that function.
    jobs = {job for site in run.steps for job in program.calls.runs(site)} & {site.scope for site in callers}
    callers += (site for job in jobs for site in program.calls.callers(job))
    fillers = (site.scope for site in callers if scope not in site.scope.enclosing)
    added = (change for filler in fillers for change in _additions(filler) if _home(change) in lists)
    return any(is_pump or _adds_one_request(program, change) for change in added)


def takes_turns(program: Program, run: Run) -> bool:
    """Whether a function puts a request aside while it is busy, and is called again with the one that waits longest."""
    scope = run.scope
    helpers = closure([scope], lambda each: _helpers(program, each.family()))
    back = [site for site in program.calls.callers(scope) if any(each in site.scope.enclosing for each in helpers)]
    if not back or any(site.scope is scope for site in back):
        return False
    filled = {
        _home(change) for helper in helpers for change in _additions(helper) if _adds_one_request(program, change)
    }
    return all(not filled.isdisjoint(_taken_for(site)) for site in back)


def _helpers(program: Program, scopes: list[Scope]) -> Iterator[Scope]:
    called = (each for scope in scopes for site in scope.sites for each in program.calls.runs(site))
    return (each for each in called if each.module is scopes[0].module)


def _taken_for(site: Site) -> Iterator[tuple[Scope | None, str]]:
    """The lists out of which a call's arguments were taken."""
    scope = site.scope
    names = places_in(scope.module.facts, site.arguments)
    calls = scope.sites_in(*site.arguments, *(bind.value for name in names for bind in scope.names.get(name, ())))
    removals = (change for change in scope.own_changes if change.how == "remove")
    return (_home(change) for change in removals if any(each.call is change.event for each in calls))


def _emptied(program: Program, run: Run, each: Pass) -> set[tuple[Scope | None, str]]:
    """The lists that outlast the function, and that a pass, or the call that makes the run's items, shortens."""
    scope = run.scope
    values = (bind.value for name in each.reads(run.source) for bind in scope.names.get(name, ()))
    makers = [] if run.form == "while" else scope.sites_in(run.source, *values)
    if run.form == "recursion":
        makers = [site for site in run.sites if site not in each.steps and site.index < run.steps[0].index]
    own = [*each.changes, *(it for it in scope.own_changes if any(site.call is it.event for site in makers))]
    helpers = (helper for site in makers for helper in program.calls.callees(site).functions)
    changes = [change for change in own if change.how == "remove"]
    changes += (change for helper in helpers for change in helper.own_changes if change.how in ("remove", "whole"))
    refilled = {_home(change) for change in _additions(scope) if change.scope.paths.leads_to(0, change.node)}
    return {home for home in map(_home, changes) if home[0] and scope not in home[0].enclosing} - refilled


def _home(change: Change) -> tuple[Scope | None, str]:
    return change.scope.owner if change.place[0] == "." else change.scope.declaring(change.place), change.place


def _additions(function: Scope) -> Iterator[Change]:
    changes = (change for scope in function.family() for change in scope.own_changes)
    return (change for change in changes if change.how in ("add", "merge"))


def _adds_one_request(program: Program, change: Change) -> bool:
    """`waiting.push({ text, reply })`, once and before any step, where the list outlasts the function."""
    scope = change.scope
    given = scope.module.sites_given.get(scope.index, ())
    is_repeated = bool(scope.paths.loops_around(change.node)) or any(site.name in ITERATING for site in given)
    is_whole = change.how == "merge" or any(type(value) is Spread for value in change.values)
    is_result = any(scope.paths.leads_to(step.node, change.node) for step in program.steps.taken_in(scope))
    return not (is_repeated or is_whole or is_result) and _home(change)[0] is not scope
