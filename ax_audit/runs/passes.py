"""What a run does with its steps' results: the variables that they reach, and those that it carries."""

from collections.abc import Iterable

from ax_audit.catalog.lookup import named
from ax_audit.database import closure, lazy
from ax_audit.effects.program import Program, remembered
from ax_audit.flow.code import Change, Scope, Site
from ax_audit.flow.expressions import ITERATING, last_name, place_of, places_in
from ax_audit.runs.run import Run
from ax_audit.syntax.facts import Attr, Choice, Const, Expr, Index, Name, Op, Result


class Pass:
    """One pass of a run. A place is a variable (`name`) or a field of `this` (`.name`)."""

    def __init__(self, program: Program, run: Run) -> None:
        self._run = run
        self._program = program
        self._module = run.scope.module
        self._scopes = set(scopes := run.scopes())
        self.steps = {site for site in run.all_sites() if program.steps.at(site)}.union(run.steps)
        self.changes = [change for scope in scopes for change in scope.own_changes if run.holds(change.at)]

    def reads(self, *exprs: Expr | None) -> set[str]:
        return places_in(self._module.facts, exprs)

    @lazy
    def _inputs(self) -> dict[str, set[str]]:
        """What each place is made from. In `reply.parts.forEach((part) => ...)`, `part` comes from `reply`."""
        found: dict[str, set[str]] = {}
        for change in self.changes:
            found.setdefault(change.place, set()).update(self.reads(*change.values))
        # What is put into an item is put into its list.
        for place in self.loop_variables & {change.place for change in self.changes if change.members}:
            for listed in self.reads(self._run.source):
                found.setdefault(listed, set()).add(place)
        for scope in self._scopes - {self._run.scope}:
            for site in self._module.sites_given.get(scope.index, ()):
                for name in scope.params if site.name in ITERATING or site.name == "then" else ():
                    found.setdefault(name, set()).update(self.reads(site.receiver))
        return found

    def made_from(self, places: Iterable[str]) -> set[str]:
        """These places, and all that the pass makes them from."""
        return set(closure(places, lambda place: self._inputs.get(place, ())))

    def _spread(self, places: Iterable[str]) -> set[str]:
        users: dict[str, list[str]] = {}
        for place, inputs in self._inputs.items():
            for each in inputs:
                users.setdefault(each, []).append(place)
        return set(closure(places, lambda place: users.get(place, ())))

    def calls_step(self, *exprs: Expr | None) -> bool:
        return not self.steps.isdisjoint(self._run.scope.sites_in(*exprs))

    @lazy
    def results(self) -> set[str]:
        """The places that hold something of a step's result."""
        return self._spread(change.place for change in self.changes if self.calls_step(*change.values))

    def has_result(self, *exprs: Expr | None) -> bool:
        return bool(self.reads(*exprs) & self.results) or self.calls_step(*exprs)

    @lazy
    def loop_variables(self) -> set[str]:
        run = self._run
        if run.form == "fan-out":
            return {name for scope in self._scopes if scope.parent is run.scope for name in scope.params}
        blocks = self._module.facts.blocks
        binds = (bind for bind in run.scope.facts.binds if bind.how == "loop" and run.loop)
        return {
            bind.target.id
            for bind in binds
            if isinstance(bind.target, Name) and run.loop and blocks[bind.block] is run.loop.block
        }

    @lazy
    def counters(self) -> set[str]:
        """The variables of a `while` test that each pass moves on."""
        tested = self.reads(self._run.source) if self._run.form == "while" else set()
        return {change.place for change in self.changes if change.how == "update" and change.place in tested}

    @lazy
    def items(self) -> set[str]:
        """The places that hold something of the current item or position."""
        return self._spread(self.loop_variables | self.counters)

    @lazy
    def has_items(self) -> bool:
        """Whether each pass works on an item of its own, where a conversation only counts its turns."""
        run = self._run
        calls = run.scope.sites_in(run.source)
        if run.form == "fan-out" or (run.form == "for" and not any(named("counts-up", site.name) for site in calls)):
            return run.form == "fan-out" or bool(self.step_inputs & self.loop_variables)
        inputs = self.made_from(self.step_inputs) if self.positions else self.step_inputs
        given = [*(value for change in self.changes if change.place in inputs for value in change.values)]
        given += (operand for site in self.steps if site.scope.module is run.scope.module for operand in site.operands)
        moving = self.loop_variables | self.counters | self.positions
        return any(self.reads(*_keys_of(run.scope, part)) & moving for part in run.scope.parts(*given))

    @lazy
    def positions(self) -> set[str]:
        """The position in `while (at < stages.length)`."""
        run = self._run
        tests = (each for each in run.scope.parts(run.source) if type(each) is Op and each.op == "<")
        sized = (each.operands[0] for each in tests if run.form == "while" and self._is_size(each.operands[-1]))
        return {
            each.id
            for each in sized
            if type(each) is Name and each.id not in run.scope.params and each.id in run.scope.names
        }

    def _is_size(self, expr: Expr) -> bool:
        name = self._run.scope.module.sites[expr.call].name if type(expr) is Result else last_name(expr)
        return name in ("len", "length")

    def outlives_pass(self, place: str, scope: Scope) -> bool:
        run = self._run
        if place.startswith(".") or not (declaring := scope.declaring(place)):
            return place.startswith(".")
        if declaring is not run.scope:
            return declaring not in self._scopes
        if run.loop and place in self._live:
            return True
        # A function that is written beside the loop may use it, or the caller whose object it is.
        return place in declaring.params or declaring.names[place][0].at <= run.start

    @lazy
    def _live(self) -> set[str]:
        """The variables that are live on the way round."""
        return self._run.scope.variables.live(self._run.first_node)

    @lazy
    def carried(self) -> dict[str, list[Change]]:
        """What the run changes and keeps from pass to pass."""
        found: dict[str, list[Change]] = {}
        for change in sorted(self.changes, key=lambda each: each.at):
            if change.place not in self.loop_variables and self.outlives_pass(change.place, change.scope):
                found.setdefault(change.place, []).append(change)
        return found

    @lazy
    def accumulated(self) -> dict[str, list[Change]]:
        """The carried places that grow by the steps' results."""
        found = {place: list(filter(self._adds_result, changes)) for place, changes in self.carried.items()}
        return {place: changes for place, changes in found.items() if changes}

    def _adds_result(self, change: Change) -> bool:
        return (
            self.has_result(*change.values)
            and (change.how not in ("whole", "remove") or self._builds_on_itself(change))
            and not self.is_tally(change)
            and change.scope.paths.leads_to(self._run.first_node if change.scope is self._run.scope else 0, change.node)
        )

    def _builds_on_itself(self, change: Change) -> bool:
        """`text = text + reply`, where `text` is still that of an earlier pass."""
        run = self._run
        is_local = run.loop and change.scope is run.scope and run.scope.declaring(change.place) is run.scope
        return change.place in self.reads(*change.values) and (not is_local or change.place in self._live)

    def is_tally(self, change: Change) -> bool:
        """`spent += reply.usage.total_tokens` counts the work, and holds none of it."""
        if named("bookkeeping", change.member or change.place.partition(".")[2]):
            return True
        taken = [
            each
            for value in change.values[-1:]
            for each in _terms(value)
            if place_of(each) != (change.place, change.members)
        ]
        return bool(taken) and all(self._is_figure(each, change.scope) for each in taken)

    def _is_figure(self, expr: Expr, scope: Scope) -> bool:
        if isinstance(expr, Name):
            binds = [bind.value for bind in scope.names.get(expr.id, ()) if bind.how != "update"]
            return bool(binds) and all(
                each
                and type(each) is not Name
                and all(self._is_figure(term, scope) for term in _terms(each) if type(term) is not Name)
                and type(each) is not Const
                for each in binds
            )
        if isinstance(expr, Result):
            site = scope.module.sites[expr.call]
            literal = site.call.args[0].value if site.call.args and isinstance(site.call.args[0], Const) else ""
            return named("bookkeeping", site.name) or named("sizes", site.name) or named("bookkeeping", str(literal))
        is_number = isinstance(expr, Const) and isinstance(expr.value, int | float)
        return is_number or (isinstance(expr, Attr) and (named("bookkeeping", expr.name) or named("sizes", expr.name)))

    @lazy
    def handed_over(self) -> list[Site]:
        """The calls that give a result to a lasting object to keep: `conversation.add_reply(reply)`."""
        return [
            site
            for site in self._run.all_sites()
            if site not in self.steps
            and (placed := place_of(site.call.callee))
            and site.receiver
            and self.has_result(*site.arguments)
            and self._keeps(site, placed[0])
            and self.outlives_pass(placed[0], site.scope)
        ]

    def _keeps(self, site: Site, place: str) -> bool:
        if any(change.event is site.call for change in site.scope.own_changes):
            return False
        if functions := self._program.calls.callees(site).functions:
            return any(kept_by(function) for function in functions) or (place in self.step_inputs and place[0] != ".")
        return named("keeps", site.name)

    @lazy
    def step_inputs(self) -> set[str]:
        """The places that the steps' arguments and receivers depend on."""
        steps = (site for site in self.steps if site.scope.module is self._module)
        return self.made_from(place for site in steps for place in self.reads(*site.arguments, site.call.callee))

    @lazy
    def feeds_back(self) -> bool:
        """Whether a later step is given what an earlier pass produced."""
        return bool(self.step_inputs & self.results & set(self.carried))

    @property
    def builds(self) -> bool:
        """Whether a pass leaves finished work behind for later ones."""
        return bool(self.accumulated or self.feeds_back or self.handed_over)

    def state(self) -> tuple[str, ...]:
        """What a checkpoint must hold, in the source's own names."""
        run = self._run
        if run.form == "sequence":
            places = [change.place for change in self.changes if self.calls_step(*change.values)]
        else:
            places = [
                place
                for place, changes in self.carried.items()
                if (place in self.results and not all(map(self.is_tally, changes)))
                or (place in self.step_inputs and changes[0].how != "whole")
            ]
        for site in (*self.handed_over, *sorted(self.steps, key=lambda each: each.index)):
            places += self._kept_through(site)
        places += sorted(self.counters)
        this = "self" if self._module.language == "python" else "this"
        kept = (place for place in dict.fromkeys(places) if place not in ("self", "_") and place[:1] != "$")
        return tuple(this + place if place.startswith(".") else place for place in kept)

    def _kept_through(self, site: Site) -> list[str]:
        """The transcript that a method adds to: its own field, or the object that it is called on."""
        if site.receiver is None or site.scope.module is not self._module:
            return []
        methods = self._program.calls.callees(site).functions
        if placed := place_of(site.receiver):
            is_kept = site in self.handed_over or any(map(kept_by, methods))
            return [placed[0]] if is_kept and self.outlives_pass(placed[0], site.scope) else []
        own = closure(methods, lambda each: _own_methods(self._program, each))
        return [change.place for method in own for change in kept_by(method)]


@remembered
def pass_of(program: Program, run: Run) -> Pass:
    return Pass(program, run)


def kept_by(method: Scope) -> list[Change]:
    """What a method adds to its object's lists, but for its figures."""
    changes = (each for each in method.own_changes if each.place.startswith(".") and each.how in ("add", "merge"))
    return [
        each for each in changes if len(each.values) == 1 and not named("bookkeeping", each.member or each.place[1:])
    ]


def _own_methods(program: Program, method: Scope) -> list[Scope]:
    sites = (
        site
        for site in method.sites
        if site.receiver and not place_of(site.receiver) and type(site.receiver) is not Result
    )
    return [each for site in sites for each in program.calls.callees(site).functions]


def _terms(expr: Expr) -> list[Expr]:
    if isinstance(expr, Op | Choice):
        return [term for each in (expr.operands if isinstance(expr, Op) else expr.options) for term in _terms(each)]
    return [expr]


def _keys_of(scope: Scope, part: Expr) -> tuple[Expr, ...]:
    """`items[at]` and `items.slice(at, at + 10)`"""
    if isinstance(part, Result) and (site := scope.module.sites[part.call]).name in ("slice", "at"):
        return site.call.args
    return (part.key,) if isinstance(part, Index) else ()
