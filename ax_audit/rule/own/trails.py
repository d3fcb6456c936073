"""Follows what a store gives forward, to whatever it may end up in.

`Dependence` goes backward from a step and keeps members apart, so it loses a value that is replayed into an object,
marked on a list's items or passed through an unknown library. A trail is coarser: all that is made from the value, is
given it, or is set on a test of it, holds it. That says little of just any read, and is asked only about the
reads of a store that the run fills.
"""

import math
from collections.abc import Iterable, Iterator, Set
from itertools import count, pairwise, repeat
from typing import NamedTuple

from ax_audit.catalog.lookup import named
from ax_audit.database import closure, memo
from ax_audit.effects.program import Program, remembered
from ax_audit.effects.touches import Touch
from ax_audit.flow.code import Change, Module, Scope, Site
from ax_audit.flow.expressions import children, is_this, last_name, place_of
from ax_audit.resolve.calls import Chain
from ax_audit.rule.own.cells import Cell, cell_of, places_read, set_by, sets_store
from ax_audit.syntax.facts import Attr, Choice, Collected, Defined, Each, Expr, Index, Name, Record, Result

# How many functions a trail goes through, how many of a call's targets it enters, and how many helpers a key passes.
MOST_VISITS, MOST_TARGETS, DEEPEST_KEY = 200, 3, 3
DEEPEST_CALLER = 3
_EVERY_FIELD, _WHOLE, _ANY, _CALLERS = ".__dict__", "", "*", "()"
_HOLDERS = (Name, Attr, Result, Defined)

_Marks = tuple[object, ...]


@remembered
def reads_in(program: Program, module: Module) -> list[Touch]:
    """A module's reads. That of a shared helper is one for each call, which says what it reads."""

    def lifted(touch: Touch) -> Iterator[Touch]:
        callers = program.calls.callers(touch.sites[0].scope) if touch.is_open else []
        is_helper = len(callers) > 1 and not program.steps.steps_in(touch.sites[0].scope)
        if is_helper and len(touch.sites) <= DEEPEST_KEY:
            yield from (each for site in callers for each in lifted(program.touches.lifted(touch, site)))
        else:
            yield program.touches.settled(touch)

    accesses = (access for site in module.sites if (access := program.stores.access(site)) and access.reads)
    return [each for access in accesses for each in lifted(program.touches.at(access))]


@remembered
def trail_of(program: Program, sites: Chain, goal: Scope, with_tests: bool) -> "Trail":
    return Trail(program, sites, goal, with_tests)


@remembered
def way_to(program: Program, goal: Scope) -> list[Scope]:
    """A run's function, and its nearest callers."""
    found = [goal]
    for _ in range(DEEPEST_CALLER):
        found += [site.scope for each in found for site in program.calls.callers(each)]
        found = list(dict.fromkeys(found))
    return found


@remembered
def tested_on_the_way(program: Program, goal: Scope) -> set[str]:
    """All that a trail's `tested` may have, which is known without following one."""
    scopes = dict.fromkeys(each for function in way_to(program, goal) for each in function.family())
    return {at.name for scope in scopes for at in _tested_in(program, scope)}


@remembered
def _tested_in(_: Program, scope: Scope) -> list[Attr]:
    tests: list[Expr | None] = [each.test for each in scope.graph.branches if each.block]
    if any(named("selects", site.name) for site in scope.module.sites_given.get(scope.index, ())):
        tests += (each.value for each in scope.facts.exits if each.how != "raise")
    return [at for at in scope.parts(*tests) if type(at) is Attr]


def is_given_reply(program: Program, site: Site) -> bool:
    """Whether a call, or another of the same callee beside it, is given something that is made from an earlier step."""
    scope = site.scope
    return any(
        trail_of(program, (step,), scope, False).holds(scope, *call.arguments)
        for call in scope.sites
        if call.name == site.name
        for step in program.steps.taken_in(scope)
        if step.index < call.index
    )


class Trail:
    """`sites` lead to the read. Only `with_tests` does it go on to what is chosen by the value, and not made from it.

    It ends at a step or another read, whose answer is something new; but it enters the calls that lead to `goal`.
    `exits` are the routes that return it. `tested` has the members of it that a filter on the way to `goal` looks at.
    `stop` is a function on that way which it gave up before, if there is one.
    """

    def __init__(self, program: Program, sites: Chain, goal: Scope, with_tests: bool) -> None:
        self._program = program
        self._goal = goal
        self._way = set(way_to(program, goal))
        self._with_tests = with_tests
        # The members of each cell that hold it. A local variable does only where one of its assignments reaches.
        self._cells: dict[Cell, dict[object, set[str]]] = {}
        self._fields: set[str] = set()
        # The members of a view's store, which are known only by name.
        self._state: set[str] = set()
        # What a function makes of an argument goes back to the calls that gave it, and not to its other callers.
        self._entered = {inner.scope: [outer] for outer, inner in pairwise(sites)}
        self._waiting = dict.fromkeys(site.scope for site in reversed(sites))
        # The calls and functions that give it, with the cells and members above. One set rules statements out fast.
        self._marks: set[object] = {*sites, _ANY}
        # When each of those last grew, and when each statement was last looked at.
        self._clock = count(1)
        self._grown: dict[object, float] = {_ANY: math.inf}
        self._seen: dict[Change | Site, int] = {}
        self.exits: list[Scope] = []
        self.tested: set[str] = set()
        near = self._way.union(*(each.children for each in self._way))
        for _ in range(MOST_VISITS):
            if not self._waiting:
                break
            scope = next(filter(near.__contains__, self._waiting), None) or next(iter(self._waiting))
            del self._waiting[scope]
            self._visit(scope)
        self.stop = next(filter(near.__contains__, self._waiting), None)

    def holds(self, scope: Scope, *exprs: Expr | None) -> bool:
        waiting = [expr for expr in exprs if expr]
        for expr in waiting:
            if type(expr) in _HOLDERS and self._held_in(expr, scope):
                return True
            if type(expr) is Attr:
                members = self._held_in(expr.of, scope)
                if _WHOLE in members or expr.name in members:
                    return True
                if not members and type(expr.of) is not Name:
                    waiting.append(expr.of)
            elif type(expr) is Choice and not self._with_tests:
                waiting += expr.options
            elif type(expr) is Collected:
                waiting += (expr.item, *self._filters(scope, expr))
            elif type(expr) is not Name:
                waiting += children(expr)
        return False

    def is_state_of(self, method: Scope) -> bool:
        """Whether a field holds it whose object a method, or another that it calls on `this`, takes a step with."""
        program = self._program

        def own(function: Scope) -> list[Scope]:
            sites = (site for site in function.sites if is_this(site.receiver))
            return [each for site in sites for each in program.calls.callees(site).functions]

        places = {place for each in closure([method], own) for place in places_read(program, each)}
        return any(cell_of(program, method, place) in self._cells for place in places if place.startswith("."))

    def _filters(self, scope: Scope, made: Collected) -> list[Expr]:
        loop = scope.graph.loops[scope.module.facts.blocks[made.loop]]
        return [each.test for each in scope.graph.branches if self._with_tests and loop.holds(each.node)]

    def _held_in(self, part: Expr | None, scope: Scope) -> set[str]:
        if type(part) is Name or (type(part) is Attr and is_this(part.of)):
            cell = cell_of(self._program, scope, part.id if type(part) is Name else f".{last_name(part)}")
            if found := self._cells.get(cell):
                members = set(found.get(None, ()))
                for bind in cell.home.reaching(part, scope)[0] if type(part) is Name else ():
                    members.update(found.get(bind, ()))
                return members
            is_held = type(part) is Attr and Cell(cell.home, _EVERY_FIELD) in self._cells
        elif type(part) is Result:
            is_held = scope.module.sites[part.call] in self._marks
        elif type(part) is Defined:
            is_held = scope.module.scopes[part.scope] in self._marks
        elif type(part) is Attr and (place := f".{part.name}") in self._fields:
            classes = self._program.origins.classes_of(part.of, scope)[:1]
            is_held = any(cell_of(self._program, cls, place) in self._cells for cls in classes)
        else:
            is_held = type(part) is Attr and part.name in self._state and self._goal in scope.enclosing
        return {_WHOLE} if is_held else set()

    def _members(self, scope: Scope, expr: Expr | None) -> set[str]:
        """The members of a value that hold it: `history`, for `{ history, signal }`."""
        if type(expr) is Record and not self.holds(scope, *expr.rest):
            return {name for name, value in expr.fields.items() if self.holds(scope, value)}
        return self._held_in(expr, scope) or ({_WHOLE} if self.holds(scope, expr) else set())

    def _visit(self, scope: Scope) -> None:
        changes, sites, exits = _marks_in(self._program, scope, self._with_tests)
        for marks, given, change in changes:
            if not self._marks.isdisjoint(marks) and self._is_due(change, marks) and self.holds(scope, *given):
                self._change(change)
        for marks, site in sites:
            is_due = not self._marks.isdisjoint(marks) and self._is_due(site, marks)
            if is_due and self.holds(scope, site.call.callee, *site.operands):
                self._call(site)
        if scope not in self._marks and not self._marks.isdisjoint(exits[0]) and self.holds(scope, *exits[1]):
            self._return(scope)
        for at in _tested_in(self._program, scope) if self._way.intersection(scope.enclosing) else ():
            if at.name not in self.tested and self.holds(scope, at):
                self.tested.add(at.name)

    def _is_due(self, statement: Change | Site, marks: _Marks) -> bool:
        """Whether anything that it is made of has grown since it was last looked at."""
        if (seen := self._seen.get(statement)) and max(map(self._grown.get, marks, repeat(0))) < seen:
            return False
        self._seen[statement] = next(self._clock)
        return True

    def _grow(self, marks: Iterable[object]) -> None:
        self._grown.update(zip(marks, self._clock, strict=False))

    def _put(self, cell: Cell, members: Set[str] = frozenset([_WHOLE]), bind: object = None) -> None:
        if members and (cell in self._cells or not cell.home.defines(cell.place)):
            if not members <= (held := self._cells.setdefault(cell, {}).setdefault(bind, set())):
                held |= members
                self._marks.add(cell)
                self._grow([cell, cell.place[1:]] if cell.place[0] == "." else [cell])
                self._fields.add(cell.place)
                self._waiting.update(dict.fromkeys(_users(self._program, cell)))

    def _change(self, change: Change) -> None:
        program, scope = self._program, change.scope
        cell = cell_of(program, scope, change.place)
        if change.members:
            # What is put into an item or a parameter is put into the list or the argument that it is.
            self._put(cell, {change.members[0]})
            for whole in closure([cell], self._wholes)[1:]:
                self._put(whole)
        else:
            members = self._members(scope, change.values[-1]) or {_WHOLE}
            self._put(cell, members, change.event if cell.home is scope else None)
        if type(change.target) is Attr and not is_this(change.target.of):
            for cls in program.origins.classes_of(change.target.of, scope)[:1]:
                self._put(cell_of(program, cls, f".{change.target.name}"))

    def _wholes(self, cell: Cell) -> list[Cell]:
        home, place = cell.home, cell.place
        values = [(home, bind.value) for bind in home.names.get(place, ())]
        for site in self._callers(home) if place in home.params else ():
            values += ((site.scope, arg) for to, arg in _paired(self._program, site, home) if to == cell)
        return [cell_of(self._program, at, each) for at, value in values for each in _taken_from(value, at)]

    def _callers(self, function: Scope) -> list[Site]:
        return self._entered.get(function) or self._program.calls.callers(function)

    def _call(self, site: Site) -> None:
        program, scope = self._program, site.scope
        callees = program.calls.callees(site)
        if program.stores.access(site):
            return
        functions = [*program.calls.runs(site), *callees.passed]
        entered = [each for each in functions if each in self._way or not program.steps.steps_in(each)]
        for function in entered if len(functions) <= MOST_TARGETS else ():
            for parameter, arg in _paired(program, site, function):
                self._enter(site, parameter, self._members(scope, arg))
        if program.steps.at(site):
            return
        # What is loaded whole into an object is behind each of its methods.
        if callees.classes or not callees.functions or _WHOLE in self._members(scope, site.receiver):
            self._give([site])
        if callees.functions:
            return
        # lines.on("line", (line) => ...)
        for function in (scope.module.scopes[arg.scope] for arg in site.arguments if type(arg) is Defined):
            for name in function.params if self.holds(scope, site.receiver) else ():
                self._enter(site, Cell(function, name), {_WHOLE})
        if not self.holds(scope, *site.call.args):
            return
        for cell in set_by(program, site):
            self._put(cell)
        if named("fills-object", site.name) and is_this(site.call.args[0]):
            self._put(cell_of(program, scope, _EVERY_FIELD))
        elif sets_store(program, site) and (names := self._members(scope, site.call.args[0]) - {_WHOLE}):
            # `set({ pages })` in a view's store, and `store.getState().pages` in the run.
            self._waiting = dict.fromkeys(self._goal.family() if names - self._state else ()) | self._waiting
            self._state |= names
            self._marks |= names
            self._grow(names)

    def _enter(self, site: Site, parameter: Cell, members: set[str]) -> None:
        if members and site not in (entering := self._entered.setdefault(parameter.home, [])):
            entering.append(site)
            self._grow([_CALLERS])
            self._give([site] if parameter.home in self._marks else [])
        self._put(parameter, members)

    def _give(self, calls: list[Site]) -> None:
        fresh = [site for site in calls if site not in self._marks and not self._program.steps.at(site)]
        self._marks.update(fresh)
        self._grow(fresh)
        self._waiting.update(dict.fromkeys(site.scope for site in fresh))

    def _return(self, function: Scope) -> None:
        self._marks.add(function)
        self._grow([function])
        if function.is_inline and function.parent:
            self._waiting[function.parent] = None
        if function.facts.is_getter:
            self._put(cell_of(self._program, function, f".{function.name}"))
        # The object that a loop goes through, or that is asked `in`, is as good as its methods.
        is_implicit = function.name in ("__iter__", "__contains__", "__getitem__")
        callers = self._callers(function.owner if is_implicit and function.owner else function)
        callers = [site for site in callers if not self._program.stores.access(site)]
        self._give(callers)
        if not callers and (function.facts.decorators or named("entry-points", function.name)):
            self.exits.append(function)


class _Statements(NamedTuple):
    """Those of a function, each with the cells, calls, functions and members that it is made of."""

    changes: list[tuple[_Marks, list[Expr], Change]]
    sites: list[tuple[_Marks, Site]]
    exits: tuple[_Marks, list[Expr]]


@remembered
def _marks_in(program: Program, scope: Scope, with_tests: bool) -> _Statements:
    tests = memo(lambda block: scope.tests_around(block) if with_tests else [])

    def marks(*exprs: Expr) -> Iterator[object]:
        for part in closure(exprs, children):
            if type(part) is Name or (type(part) is Attr and is_this(part.of)):
                yield (cell := cell_of(program, scope, part.id if type(part) is Name else f".{last_name(part)}"))
                yield Cell(cell.home, _EVERY_FIELD)
            elif type(part) is Result:
                yield scope.module.sites[part.call]
            elif type(part) is Defined:
                yield scope.module.scopes[part.scope]
            elif isinstance(part, Attr | Collected):
                yield last_name(part) or _ANY

    given = {each: [*each.values, *tests(each.event.block)] for each in scope.own_changes}
    exits = (each for each in scope.facts.exits if each.value and each.how != "raise")
    returned = [expr for each in exits for expr in (each.value, *tests(each.block)) if expr]
    return _Statements(
        [((*marks(*exprs), _CALLERS if change.members else None), exprs, change) for change, exprs in given.items()],
        [(tuple(marks(site.call.callee, *site.operands)), site) for site in scope.sites],
        (tuple(marks(*returned)), returned),
    )


@remembered
def _paired(program: Program, site: Site, function: Scope) -> list[tuple[Cell, Expr]]:
    """Each parameter with what a call gives it."""
    arguments, is_handed = program.values.local.arguments, program.values.is_handed(function, site)
    return [
        (Cell(function, name), arg) for name in function.params for arg in arguments(site, function, name, is_handed)
    ]


def _taken_from(expr: Expr | None, scope: Scope) -> list[str]:
    """`book`, for an element of `enumerate(book.pages)`."""
    if placed := place_of(expr):
        return [placed[0]]
    if isinstance(expr, Each | Index | Attr):
        return _taken_from(expr.of, scope)
    site = scope.module.sites[expr.call] if type(expr) is Result else None
    return (
        [at for each in site.operands for at in _taken_from(each, scope)]
        if site and named("same-items", site.name)
        else []
    )


@remembered
def _users(program: Program, cell: Cell) -> list[Scope]:
    homes = program.calls.classes.family(cell.home) if cell.home.is_class else [cell.home]
    scopes = (scope for home in homes for scope in home.family())
    return [each for each in scopes if cell.place == _EVERY_FIELD or cell.place in places_read(program, each)]
