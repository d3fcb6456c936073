"""Tells the calls that start work and leave it running. That work is no step of whoever started it."""

from ax_audit.catalog.lookup import named
from ax_audit.effects.program import Program
from ax_audit.flow.code import Scope, Site
from ax_audit.flow.expressions import ITERATING, place_of, places_in
from ax_audit.resolve.kinds import functions_in
from ax_audit.syntax.facts import Expr, Name, Record, Result


def is_left_running(program: Program, site: Site) -> bool:
    """`void sync(project)` or `create_task(sync(project))`, in a function that does not come back for the result."""
    if site.call.use == "awaited" or not (start := _start_of(program, site)):
        return False
    return _is_let_go(program, start) and not comes_back(program, site) and not _fills_channel(program, site)


def comes_back(program: Program, site: Site) -> bool:
    """Whether a caller may still get the result of what a call starts: it waits, or it gives a callback."""
    given = [each for arg in site.arguments for each in (arg.fields.values() if type(arg) is Record else [arg])]
    callbacks = (
        functions_in(program.values.local.all(given, site.scope)) if program.calls.callees(site).functions else ()
    )
    return _gathers(site) or not all(map(program.steps.steps_in, callbacks))


def _gathers(site: Site) -> bool:
    """Whether a function waits for something that is under way by the end of this call."""
    scope = site.scope
    if scope.is_generator or scope.facts.last_wait > site.call.end:
        return True
    joins = (each for each in scope.sites if named("waits-for-work", each.name) and each.call.end >= site.call.end)
    promises = (each for outer in scope.enclosing for each in scope.module.sites_given.get(outer.index, ()))
    return any(each.name != "join" or not each.call.args for each in joins) or any(
        named("futures", each.name) for each in (*scope.sites, *promises)
    )


def _start_of(program: Program, site: Site) -> Site | None:
    """The call whose result stands for work that goes on after it has returned."""
    callees, handed = program.calls.callees(site), program.calls.handed(site)
    if handed and not callees.functions and named("starts-later", site.name):
        return site
    taker = _taker(site)
    if site.scope.module.language == "python":
        return taker if taker and _spawns(program, taker) else None
    functions = callees.functions or (handed if site.name not in ("then", *ITERATING) else ())
    is_async = bool(functions) and all(each.body.is_async and not each.is_generator for each in functions)
    return site if is_async or (taker and taker.name == "catch") else None


def _spawns(program: Program, site: Site) -> bool:
    """`create_task(work())`, or the project's own wrapper of it."""
    if not (wrappers := program.calls.callees(site).functions):
        return named("starts-later", site.name)
    starts = [each for each in wrappers[0].sites if named("starts-later", each.name)]
    return bool(starts) and not wrappers[0].body.is_async and not _gathers(starts[0])


def _taker(site: Site) -> Site | None:
    """The call that a result is given to, or that is made on it."""
    around = (each for each in site.scope.sites if each.index > site.index and each.call.start <= site.call.start)
    return next((each for each in around if any(_is_result(expr, site) for expr in each.operands)), None)


def _is_result(expr: Expr | None, site: Site) -> bool:
    return type(expr) is Result and expr.call == site.index


def _is_let_go(program: Program, site: Site) -> bool:
    """Whether a task or a promise is dropped, or only kept where it can be found and cancelled later."""
    if site.call.use:
        return site.call.use == "dropped"
    if taker := _taker(site):
        return _only_keeps(program, taker) and (not _is_result(taker.receiver, site) or _is_let_go(program, taker))
    scope, end = site.scope, site.call.end
    file = scope.module.facts
    later = [each.value for each in scope.facts.exits if each.at > end]
    later += (each.value for each in scope.facts.binds if each.at > end and type(each.target) is Name)
    later += (
        it for each in scope.sites if each.call.start > end and not _only_keeps(program, each) for it in each.operands
    )
    places = {placed[0] for placed in map(place_of, site.targets) if placed}
    return bool(places) and places.isdisjoint(places_in(file, later))


def _only_keeps(program: Program, site: Site) -> bool:
    """`task.add_done_callback(...)` or `self.running.add(task)`, but not a `finally` that starts the next item."""
    homes = (_home(each.place, site.scope) for each in site.scope.alterations if each.event is site.call)
    is_tended = named("tends-task", site.name) and not program.steps.at(site)
    return is_tended or any(home is not site.scope for home in homes)


def _home(place: str, scope: Scope) -> Scope | None:
    return scope.owner if place[0] == "." else scope.declaring(place)


def _fills_channel(program: Program, site: Site) -> bool:
    """`const events = new Stream(); void fill(events)`, out of which the starter or its caller takes the result."""
    scope = site.scope
    inner = (each for function in program.calls.runs(site) if function.parent is scope for each in function.family())
    used = [*site.arguments, *(it for each in inner for call in each.sites for it in call.operands)]
    values = (bind.value for name in places_in(scope.module.facts, used) for bind in scope.names.get(name, ()))
    return any(named("conduits", each.name) for value in values for each in scope.sites_in(value)[:1])
