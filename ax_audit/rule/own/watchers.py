"""The functions that save for a run though it never calls them: timers, background tasks and a view's effects."""

from collections.abc import Iterable, Iterator
from itertools import pairwise

from ax_audit.catalog.lookup import named
from ax_audit.effects.program import Program, remembered
from ax_audit.effects.writes import Write
from ax_audit.flow.code import Change, Module, Scope, Site
from ax_audit.flow.expressions import places_in
from ax_audit.resolve.calls import Chain
from ax_audit.rule.own.between import between
from ax_audit.rule.own.cells import Cell, actions_of, cell_of, places_read, set_by
from ax_audit.runs.passes import pass_of
from ax_audit.runs.run import Run
from ax_audit.syntax.facts import Index

# How many calls deep a run's changes are searched for.
DEEPEST_CHANGE = 3


def unprompted(program: Program, run: Run) -> Iterator[Write]:
    """The writes between a run's steps that no edge of the call graph leads to."""
    for chain in reached(program, run):
        if actions := actions_of(program, chain[-1]):
            yield from (Write(write.under(chain), in_tool) for write, in_tool in program.writes.inside(actions))
    for each in program.writes.inside(watchers(program, run)):
        if not any(map(_awaits_all, each.touch.sites)) and _may_see(program, run, each.touch.sites):
            yield each


def _may_see(program: Program, run: Run, chain: Chain) -> bool:
    """A function of another module that a watcher hands nothing saves only what it can read for itself."""
    site = next((each for each, inner in pairwise(chain) if inner.scope.module is not each.scope.module), None)
    if site is None or site.operands:
        return True
    callee = chain[chain.index(site) + 1].scope
    return bool(_watched(program, callee) & _changed(program, run)) or any(
        named("view-stores", at.path[0]) for each in callee.sites for at in program.calls.callees(each).foreign
    )


def _awaits_all(site: Site) -> bool:
    """`if (pages.every(isWritten)) save()` is a save at the end."""
    scope = site.scope
    tests = [branch.test for branch, _ in scope.paths.deciding(site.node)]
    held = (bind.value for name in places_in(scope.module.facts, tests) for bind in scope.names.get(name, ()))
    return any(named("all-of", each.name) for each in scope.sites_in(*tests, *held))


@remembered
def watchers(program: Program, run: Run) -> list[Scope]:
    """A pass changes a variable or a field, and one of these looks at it again and again, or whenever it changes."""
    if run.setup:
        return []
    functions = _functions(program, run)
    changes = _changes(program, run) if program.calls.link(run.scope.module).defines("__setitem__") else ()
    found = [each for change in changes for each in _setters(program, change)]
    around = [run.scope, *(site.scope for site in program.calls.callers(run.scope)), *functions]
    states = states_set(program, run)
    modules = dict.fromkeys(scope.module for scope in (*around, *(cell.home for cell in states)))
    if waiting := [each for module in modules for each in _waiting_in(program, module)]:
        changed = _changed(program, run).union(states)
        found += (each for each, watched in waiting if each not in functions and watched & changed)
    return list(dict.fromkeys(found))


@remembered
def states_set(program: Program, run: Run) -> list[Cell]:
    """The states of views that a pass sets."""
    return [cell for chain in reached(program, run) for cell in set_by(program, chain[-1])]


@remembered
def _functions(program: Program, run: Run) -> dict[Scope, None]:
    return dict.fromkeys(each for chain in reached(program, run) for each in _run_by(program, chain[-1]))


def _changes(program: Program, run: Run) -> list[Change]:
    return [*pass_of(program, run).changes, *(at for each in _functions(program, run) for at in each.own_changes)]


@remembered
def _changed(program: Program, run: Run) -> set[Cell]:
    own = _cells(program, pass_of(program, run).changes)
    return own.union(*(_changed_by(program, each) for each in _functions(program, run)))


@remembered
def _changed_by(program: Program, function: Scope) -> set[Cell]:
    return _cells(program, function.own_changes)


def _cells(program: Program, changes: Iterable[Change]) -> set[Cell]:
    changed: set[Cell] = set()
    for change in changes:
        is_queue = change.how == "add" and change.members == ("",)
        scope, place = change.scope, change.place
        changed.update(_shared(program, scope, place) if is_queue else [cell_of(program, scope, place)])
    return changed


def _run_by(program: Program, site: Site) -> list[Scope]:
    return program.calls.runs(site) or actions_of(program, site)


@remembered
def reached(program: Program, run: Run) -> list[Chain]:
    """The calls between a run's steps and those of the functions that they run, each with a way to it."""
    found: list[Chain] = [(site,) for site in between(program, run)]
    seen, own = {run.scope}, {run.scope.owner} - {None}
    for chain in found:
        # What the run's object does by itself, such as telling its subscribers, is still the run's own doing.
        for function in _run_by(program, chain[-1]):
            if function not in seen and sum(at.scope.owner not in own for at in chain[1:]) < DEEPEST_CHANGE:
                seen.add(function)
                found += ((*chain, site) for site in function.sites)
    return found


def _setters(program: Program, change: Change) -> Iterator[Scope]:
    """`cache[key] = value`, where the cache's class has a `__setitem__`."""
    if change.how == "set" and type(change.target) is Index:
        for cls in program.origins.classes_of(change.target.of, change.scope):
            yield from (each for each in cls.children if each.name == "__setitem__")


def _shared(program: Program, scope: Scope, place: str) -> list[Cell]:
    """A cell, and for a parameter the cells that its callers give: one queue for a worker and for a writer."""
    home = (cell := cell_of(program, scope, place)).home
    if place not in home.params:
        return [cell]
    given = (
        (site, program.values.local.arguments(site, home, place, is_handed))
        for site, is_handed in program.values.givers.get(home, {}).items()
    )
    cells = (
        cell_of(program, site.scope, at) for site, args in given for at in places_in(site.scope.module.facts, args)
    )
    return [cell, *cells]


@remembered
def _waiting_in(program: Program, module: Module) -> list[tuple[Scope, set[Cell]]]:
    """The functions that a module leaves running, each with the cells that it looks at."""
    found = []
    for site in module.sites:
        if named("effects", site.name):
            places = places_in(module.facts, site.call.args[1:2])
            found += [(each, {cell_of(program, site.scope, at) for at in places}) for each in program.calls.given(site)]
        elif named("intervals", site.name):
            found += [(each, _watched(program, each)) for each in program.calls.given(site)]
        elif named("background", site.name):
            started = (
                each for inner in (site, *site.scope.sites_in(*site.call.args)) for each in _run_by(program, inner)
            )
            found += [(each, _watched(program, each)) for each in started if _repeats(each)]
    return [each for each in found if not program.steps.steps_in(each[0])]


def _repeats(function: Scope) -> bool:
    return any(block.kind == "while" for block in function.graph.loops)


def _fed(function: Scope) -> set[str]:
    """A poller that adds to a list is one of its sources, and keeps no watch on it."""
    return {change.place for change in function.own_changes if change.how == "add"}


def _watched(program: Program, function: Scope) -> set[Cell]:
    """What a function reads or resets, and the fields that its helpers read."""
    own = places_read(program, function) | {change.place for change in function.own_changes}
    cells = {cell for place in own for cell in _shared(program, function, place) if cell.home is not function}
    helpers = [each for site in function.sites for each in _run_by(program, site)]
    # setInterval(() => this.flush())
    read = (cell_of(program, each, place) for each in helpers for place in places_read(program, each) - _fed(each))
    return cells.union(cell for cell in read if cell.home not in helpers)
