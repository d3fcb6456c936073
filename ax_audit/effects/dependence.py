"""What a value depends on: the reads and the steps that it comes from.

Within a function the answer is in terms of *slots*: its parameters, and the fields and module variables that it reads.
What a function's result depends on is its summary, which each call fills in. `Suppliers` follows the other slots.
"""

from collections.abc import Iterable, Iterator, Sequence

from ax_audit.catalog.lookup import named
from ax_audit.database import Database, memo
from ax_audit.effects.alterations import Alterations, may_precede
from ax_audit.effects.bundles import bundling, spelt_out
from ax_audit.effects.outputs import Outputs
from ax_audit.effects.sources import (
    CALLED,
    MOST_PATHS,
    Field,
    Path,
    Source,
    Sources,
    below,
    choosing,
    root_of,
    selecting,
)
from ax_audit.effects.steps import Steps
from ax_audit.effects.stores import Stores
from ax_audit.effects.touches import Touch, Touches
from ax_audit.effects.vastness import Vastness
from ax_audit.flow.code import Change, Scope, Site
from ax_audit.flow.expressions import ITERATING, children, is_this, last_name
from ax_audit.resolve.calls import Calls
from ax_audit.resolve.exports import exporters
from ax_audit.resolve.kinds import Namespace, Parameter
from ax_audit.resolve.links import Links
from ax_audit.resolve.origins import Origins
from ax_audit.syntax import facts
from ax_audit.syntax.facts import Attr, Bind, Choice, Const, Expr, Index, Items, Name, Op, Record, Result

# The parameter that a method's object is.
THIS = "this"
MOST_CHANGES = 40
_CONDITIONS = ("~", "&", "|", "==", "!=", "<", "<=", ">", ">=")


def _tells_choice(value: Expr | None) -> bool:
    """Whether a value says which way a test went: a flag, a position or a list, and not a text or a setting."""
    return type(value) is Items or (type(value) is Const and type(value.value) is not str)


class Dependence:
    def __init__(
        self,
        calls: Calls,
        links: Links,
        origins: Origins,
        steps: Steps,
        stores: Stores,
        touches: Touches,
        vastness: Vastness,
        database: Database,
    ) -> None:
        self._calls = calls
        self._links = links
        self._steps = steps
        self._stores = stores
        self._touches = touches
        self._local = calls.values.local
        self._classes_of = memo(origins.classes_of)
        self._put_by = database.query(bundling(self._find_put_by, lambda site, *_: site.scope), root_of)
        self._put_into = database.query(bundling(self._find_put_into, lambda home, *_: home), root_of)
        self._held = database.query(bundling(self._find_held, lambda home, *_: home), root_of)
        self._alterations = Alterations(calls, steps)
        self.spelt_out = spelt_out
        self._globals = memo(self._find_globals)
        self._is_data = memo(self._find_is_data)
        self.bound = database.query(bundling(self._find_bound, lambda _, scope, __: scope), root_of)
        self.changed = database.query(bundling(self._find_changed, lambda change, *_: change.scope), root_of)
        self.result = database.query(
            bundling(Outputs(calls, steps, stores, touches, vastness, self).of, lambda site, _: site.scope), root_of
        )
        self.conditions = database.query(bundling(self._find_conditions, lambda scope, _: scope), root_of)
        self.returned = database.query(bundling(self._find_returned, lambda function, _: function), root_of)
        self.summary = database.query(bundling(self.returned, lambda function, _: function, True), root_of)

    def all(self, exprs: Iterable[Expr | None], scope: Scope, path: Path = ()) -> list[Source]:
        found: list[Source] = []
        for expr in exprs:
            if expr is not None and type(expr) is not Const:
                found += self.of(expr, scope, path)
        return [*dict.fromkeys(found)] if len(found) > 1 else found

    def of(self, expr: Expr, scope: Scope, path: Path = ()) -> Sources:
        """What the part of an expression that `path` leads to depends on."""
        # Nearly all are one of these three, and `match` is slow.
        if type(expr) is Name or type(expr) is Attr:
            if scope.module.has_mappings and (access := self._stores.mapping_read(expr, scope)):
                return [Source(self._touches.at(access), path)]
            return self._variable(expr, scope, path) if isinstance(expr, Name) else self._member(expr, scope, path)
        if type(expr) is Result:
            return self.result(scope.module.sites[expr.call], path)
        match expr:
            case Const():
                return ()
            case facts.This():
                return self._this(scope, path)
            case facts.Imported():
                return self._imported(self._calls.project.resolve(scope.module.path, expr.module), expr.name, path)
            case facts.Defined():
                return self.summary(scope.module.scopes[expr.scope], path[1:]) if path[:1] == (CALLED,) else ()
            case Record() if path:
                given = self.of(expr.fields[path[0]], scope, path[1:]) if path[0] in expr.fields else ()
                return [*given, *self.all(expr.rest, scope, path)]
            case Items(items=items) if path and path[0].isdigit():
                is_known = facts.Spread not in map(type, items) and int(path[0]) < len(items)
                return self.all([items[int(path[0])]] if is_known else items, scope, path[1:])
            case Index():
                return self._element(expr, scope, path)
            case Choice():
                tests = expr.options[:-1] if expr.is_and else [expr.test] * any(map(_tells_choice, expr.options))
                options = expr.options[-1:] if expr.is_and else expr.options
                return self.all(options, scope, path) + selecting(self.all(tests, scope))
            case facts.Collected():
                loop = scope.graph.loops[scope.module.facts.blocks[expr.loop]]
                inner = [each for each in scope.graph.branches if loop.holds(each.node) and each.block]
                filters = [
                    each.test
                    for each in inner
                    if each.block and each.block.kind == "if" and each.block.end == loop.block.end
                ]
                listed = self.all([loop.block.test] if not path else [], scope)
                return [*self.of(expr.item, scope, path), *listed, *selecting(self.all(filters, scope))]
            case Op(op="-"):
                return selecting(self.all(expr.operands, scope))
        is_same = isinstance(expr, (Items, facts.Each, facts.Spread)) or (type(expr) is Op and expr.op in ("+", "|"))
        return self.all(children(expr), scope, path) if is_same and path else self.whole(list(children(expr)), scope)

    def whole(self, parts: Sequence[Expr], scope: Scope) -> list[Source]:
        """What is made of many members of an object depends on all of it."""
        return self.all([_holder(each, scope) for each in parts] if len(parts) > MOST_PATHS else parts, scope)

    def _element(self, expr: Index, scope: Scope, path: Path) -> Sources:
        if type(expr.key) is Const:
            return self.of(expr.of, scope, path or (str(expr.key.value),))
        key = self.of(expr.key, scope)
        # items[start:], and rows[~rows.id.isin(done)]
        held = [bind.value for bind in scope.names.get(expr.key.id, ())] if type(expr.key) is Name else [expr.key]
        is_filter = any(type(each) is Op and each.op in ("slice", *_CONDITIONS) for each in held)
        return [*self.of(expr.of, scope, path), *(selecting(key) if is_filter else () if path else key)]

    def _imported(self, module: str | None, name: str, path: Path) -> Sources:
        modules = exporters(self._calls.project, module, name) if module is not None and name else ()
        return [Source(field, path) for each in modules for field in self._globals(each.top, name)]

    def _find_globals(self, top: Scope, name: str) -> list[Field]:
        """A module's variable, if anything may be put into it. Constants, functions and libraries are none."""
        if any(change.members or change.scope is not top for change in top.altered.get(name, ())):
            return [Field(top, name)]
        values = [bind.value for bind in top.names.get(name, ())]
        if any(
            type(each) is facts.Imported and self._calls.project.resolve(top.module.path, each.module)
            for each in values
        ):
            return [Field(top, name)]
        return [Field(top, name)] if any(isinstance(each, (Result, Name)) for each in top.parts(*values)) else []

    def _variable(self, name: Name, scope: Scope, path: Path) -> Sources:
        if not (home := scope.declaring(name.id)):
            return self._imported(scope.module.path, name.id, path) if scope.module.facts.stars else ()
        if not home.parent and scope is not home:
            return [Source(field, path) for field in self._globals(home, name.id)]
        binds, may_be_given = home.reaching(name, scope)
        changes, lent = self._alterations.of(home, name.id, path[:1])
        if not (changes or lent or len(binds) > 1):
            return self._find_held(home, name.id, path, binds, may_be_given, ())
        earlier = None
        # The order of very many is left aside, and their members too, so that all uses share one answer.
        if len(changes) + len(lent) <= MOST_CHANGES:
            earlier = tuple(at for at in changes if scope is not home or at.scope is not home or may_precede(at, name))
        return self._held(home, name.id, path, tuple(binds), may_be_given, earlier)

    def _find_held(
        self,
        home: Scope,
        name: str,
        path: Path,
        binds: Sequence[Bind],
        may_be_given: bool,
        changes: tuple[Change, ...] | None,
    ) -> Sources:
        """What a variable depends on after these assignments and changes, which many of its uses have in common."""
        found: list[Source] = []
        for bind in binds:
            found += self.bound(bind, home, path)
        for bind in binds if len(binds) + may_be_given > 1 else ():
            found += self._decided(bind.value, home, home.graph.node_of[bind])
        if may_be_given:
            found += self._parameter(home, name, path)
        if changes is None:
            return [*found, *self._put_into(home, name)]
        for change in changes:
            found += self.changed(change, change.members, path)
        for site, change in self._alterations.of(home, name, path[:1]).lent:
            found += self._put_by(site, change, path)
        return found

    def _find_put_into(self, home: Scope, name: str) -> Iterator[Source]:
        for change in self._alterations.of(home, name, ()).own:
            yield from self.changed(change, change.members, ())
        yield from self.put_by_callees(home, name, ())

    def put_by_callees(self, home: Scope, place: str, path: Path) -> Iterator[Source]:
        """What helpers put into a variable or field that they are given: `restore(path, into=self.history)`."""
        for site, change in self._alterations.lent(home).get(place, ()):
            yield from self._put_by(site, change, path)

    def _find_put_by(self, site: Site, change: Change, path: Path) -> Sources:
        return self.filled_in(self.changed(change, change.members, path), change.scope, site)

    def _parameter(self, function: Scope, name: str, path: Path) -> Sources:
        for site in function.module.sites_given.get(function.index, ()):
            if site.receiver and (site.name in ITERATING or site.name == "then"):
                return self.all(self._local.arguments(site, function, name, True), site.scope, path)
        if path and named("scalars", last_name(function.facts.params[function.params[name]].type)):
            return ()
        own, starts = Source(Parameter(function, name), path), self._links.starting(function)
        return [own, Source(starts[0], path)] if starts else [own]

    def _find_bound(self, bind: Bind, scope: Scope, path: Path) -> Sources:
        if bind.value is None:
            return ()
        return [*self.of(bind.value, scope, path), *self._set_by_hook(bind, scope, path)]

    def _set_by_hook(self, bind: Bind, scope: Scope, path: Path) -> Iterator[Source]:
        """`const [items, setItems] = useState()`"""
        match bind.value:
            case Index(of=Result(call=call), key=Const(value=0)) if named("view-state", scope.module.sites[call].name):
                setters = {
                    last_name(each.target) for each in scope.facts.binds if each.at == bind.at and each is not bind
                }
                for site in (site for each in scope.family() for site in each.sites if site.name in setters):
                    yield from self.all(site.call.args, site.scope, path)
                    yield from self.all(site.call.args, site.scope, below(CALLED, path))

    def _find_changed(self, change: Change, members: Path, path: Path) -> Sources:
        """What a change puts where `path` leads. `members` lead from the same place to what it changes."""
        members = tuple(filter(None, members))
        if members[: len(path)] != path[: len(members)]:
            return ()
        keys = self.all(change.values[:-1] if not path else (), change.scope)
        found = keys + self.all(change.values[-1:], change.scope, path[len(members) :])
        if change.how in ("whole", "set") and change.members[-1:] != ("",):
            is_flag = type(change.values[-1]) is Const
            return found + list(self.conditions(change.scope, change.node) if is_flag else ())
        if change.how == "update" and any(type(each) is facts.Text for each in children(change.values[-1])):
            return found
        return found + selecting(self.conditions(change.scope, change.node))

    def _decided(self, value: Expr | None, scope: Scope, node: int) -> Sources:
        """A flag is as good as the test that sets it. A list is only chosen by it."""
        if type(value) is Const:
            return self.conditions(scope, node)
        return (
            selecting(self.conditions(scope, node)) if isinstance(value, (Items, facts.Collected)) or not value else ()
        )

    def _find_conditions(self, scope: Scope, node: int) -> Sources:
        """The tests on which a function does something or goes on without it. One that ends the function is none."""
        paths = scope.paths
        after = paths.normal[node] & ~(1 << scope.graph.end)
        is_exit = isinstance(scope.graph.events[node], facts.Exit)
        tests = [
            branch.test
            for branch, other in paths.deciding(node)
            if (paths.completes(other) if is_exit else paths.normal[other] & after)
            and not (branch.block and branch.block.kind != "if")
        ]
        return self.all(tests, scope)

    def _this(self, scope: Scope, path: Path) -> Sources:
        if record := scope.module.record_holding(scope):
            return self.of(*record, path) if path else ()
        if not (cls := scope.owner):
            return ()
        found = [Source(Field(cls, path[0] if path else ""), path[1:])]
        method = next((each for each in scope.enclosing if each.parent is cls), cls)
        return [*found, Source(Parameter(method, THIS), path)] if self._is_data(cls) else found

    def _find_is_data(self, cls: Scope) -> bool:
        """Whether an object of a class may be made whole from what was stored: no constructor sets its fields."""
        return not any("__init__" in each.names for each in self._calls.classes.lineage(cls))

    def _member(self, expr: Attr, scope: Scope, path: Path) -> Sources:
        if access := self._stores.property_read(expr, scope):
            return [Source(self._touches.at(access), path, True)]
        if named("sizes", expr.name):
            return self.of(expr.of, scope)
        found = list(self.of(expr.of, scope, below(expr.name, path)))
        if not is_this(expr.of):
            for cls in self._classes_of(expr.of, scope)[:1]:
                kept = (each for each in found if self._is_data(cls) or not isinstance(each.what, (Parameter, Field)))
                found = [*kept, Source(Field(cls, expr.name), path)]
            for holder in self._local.of(expr.of, scope):
                found += self._imported(holder.path, expr.name, path) if type(holder) is Namespace else ()
        return found

    def _find_returned(self, function: Scope, path: Path) -> Iterator[Source]:
        exits = [each for each in function.facts.exits if each.how in ("return", "yield")]
        steps = [site for site in self._steps.taken_in(function) if self._steps.is_own(site)]
        for each in exits:
            node = function.graph.node_of[each]
            # What a function returns after its step is that step's result, and hides whatever else went into it.
            if steps and each.value and not function.paths.passes_by(0, node, (site.node for site in steps)):
                yield Source(steps[0], path)
                continue
            found = self.all([each.value], function, path)
            if follows := [site for site in steps if each.value and function.paths.may_lead_to(site.node, node)]:
                found = [Source(follows[0], path), *(at for at in found if type(at.what) is not Parameter)]
            yield from found
            if each.how == "yield" or (len(exits) > 1 and not path and type(each.value) is Const):
                tests = self.conditions(function, node)
                yield from tests if type(each.value) is Const else selecting(tests)

    def filled_in(
        self, sources: Sources, function: Scope, site: Site, filled: set[object] | None = None
    ) -> Iterator[Source]:
        """A callee's sources, in terms of the function that holds the call. Its other callees share `filled`."""
        filled = set() if filled is None else filled
        for source in sources:
            what = source.what
            if type(what) is Parameter and what.function is function:
                if (key := (*(given := self._arguments(what, site)), source.path, source.selects)) not in filled:
                    filled.add(key)
                    found = self.all(given, site.scope, source.path)
                    yield from choosing(found) if source.selects else found
            elif type(what) is Touch and what.is_open and what.sites[0].scope is function:
                yield Source(self._touches.lifted(what, site), source.path, source.selects)
            else:
                yield source

    def given(self, parameter: Parameter, site: Site, path: Path) -> Sources:
        return self.all(self._arguments(parameter, site), site.scope, path)

    def _arguments(self, parameter: Parameter, site: Site) -> Sequence[Expr | None]:
        function = parameter.function
        if parameter.name == THIS:
            return [site.receiver] if function.name != "__init__" else ()
        return self._local.arguments(site, function, parameter.name, self._calls.values.is_handed(function, site))


def _holder(expr: Expr, scope: Scope) -> Expr:
    """`info`, for `info.name` and `info.get("name")`."""
    if type(expr) is Result and (site := scope.module.sites[expr.call]).name == "get":
        return site.receiver if type(site.receiver) is Name and Const in map(type, site.call.args[:1]) else expr
    return expr.of if type(expr) is Attr and type(expr.of) is Name and not is_this(expr.of) else expr
