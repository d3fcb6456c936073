"""Modules, scopes and call sites: a file's facts, with the indexes that later stages ask for."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain

from ax_audit.database import lazy
from ax_audit.flow.expressions import ALTERING, is_this, last_name, place_of, walk
from ax_audit.flow.graph import LOOPS, Graph
from ax_audit.flow.paths import Paths
from ax_audit.flow.variables import Variables, binds_at
from ax_audit.syntax import facts
from ax_audit.syntax.facts import Attr, Bind, Block, Call, Expr, Index, Name, Result


class Site:
    """A call, in its scope."""

    __slots__ = ("arguments", "call", "index", "name", "receiver", "scope")

    def __init__(self, scope: Scope, call: Call, index: int) -> None:
        self.scope = scope
        self.call = call
        self.index = index
        callee = call.callee
        self.receiver = callee.of if type(callee) is Attr else None
        self.name = last_name(callee.of if type(callee) is Index else callee)
        self.arguments = (*call.args, *call.keywords.values()) if call.keywords else call.args

    def __repr__(self) -> str:
        return f"<{self.name} at {self.scope.module.path}:{self.call.line}>"

    @property
    def operands(self) -> tuple[Expr, ...]:
        return (*self.arguments, self.receiver) if self.receiver else self.arguments

    @property
    def node(self) -> int:
        return self.scope.graph.node_of[self.call]

    @property
    def order(self) -> tuple[str, int]:
        return self.scope.module.path, self.index

    @property
    def in_loop(self) -> bool:
        blocks = self.scope.module.facts.blocks
        block = blocks[self.call.block]
        while block.parent >= 0 and block.kind not in LOOPS:
            block = blocks[block.parent]
        return block.parent >= 0

    @property
    def targets(self) -> list[Expr]:
        """What the call's result is assigned to, as it is."""
        binds = self.scope.facts.binds
        return [each.target for each in binds if type(each.value) is Result and each.value.call == self.index]

    def links(self) -> list[Site]:
        """The calls of the chain that this one is part of: `select(...).where(...).all()`."""
        return [each for each in self.scope.sites if each.call.start == self.call.start]


@dataclass(eq=False, slots=True)
class Change:
    """An assignment to a variable or field (`whole`), or to a part of it, or a call that alters it.

    `place` is the variable (`name`) or the field of `this` (`.name`). `members` lead from there down to `target`, which
    is what changes; an element has the empty name. The last of `values` is what is put in.
    """

    scope: Scope
    event: Bind | Call
    place: str
    members: tuple[str, ...]
    target: Expr
    values: tuple[Expr, ...]
    how: str

    @property
    def at(self) -> int:
        return self.event.at if isinstance(self.event, Bind) else self.event.end

    @property
    def node(self) -> int:
        return self.scope.graph.node_of[self.event]

    @property
    def member(self) -> str:
        return self.members[-1] if self.members else ""


class Scope:
    """A module's top level, a function or a class."""

    def __init__(self, module: Module, index: int, parent: Scope | None) -> None:
        self.module = module
        self.index = index
        self.parent = parent
        self.facts = module.facts.scopes[index]
        self.name = self.facts.name
        self.is_class = self.facts.kind == "class"
        self.body = module.facts.blocks[self.facts.body]
        self.sites: list[Site] = []
        self.children: list[Scope] = []
        self._declaring: dict[str, Scope | None] = {}

    def __repr__(self) -> str:
        return f"<{self.symbol} in {self.module.path}>"

    @property
    def order(self) -> tuple[str, int]:
        return self.module.path, self.index

    @lazy
    def graph(self) -> Graph:
        return Graph(self.module.facts, self.facts)

    @lazy
    def paths(self) -> Paths:
        return Paths(self.graph, {site.call: site.index for site in self.sites}.__getitem__)

    @lazy
    def variables(self) -> Variables:
        return Variables(self.graph, self.names)

    @lazy
    def _reaching(self) -> dict[tuple[Name, Scope], tuple[list[Bind], bool]]:
        return {}

    @lazy
    def names(self) -> dict[str, list[Bind]]:
        found: dict[str, list[Bind]] = {}
        for bind in self.facts.binds:
            if type(bind.target) is Name:
                found.setdefault(bind.target.id, []).append(bind)
        return found

    @lazy
    def alterations(self) -> tuple[Change, ...]:
        """All of `own_changes` but the plain assignments to this scope's own variables, which are the most by far."""
        found = []
        for bind in self.facts.binds:
            if bind.how != "define" and (type(bind.target) is not Name or self._is_outer(bind.target.id)):
                found += self._changes_by(bind)
        for site in self.sites:
            if site.name in ALTERING and site.receiver:
                # Object.assign(target, source)
                target, *given = (site.arguments if site.name == "assign" else ()) or (site.receiver, *site.arguments)
                if placed := place_of(target):
                    members, how = (*placed[1], ""), ALTERING[site.name]
                    found.append(Change(self, site.call, placed[0], members, target, tuple(given), how))
        return tuple(found)

    def _is_outer(self, name: str) -> bool:
        is_python = self.module.language == "python"
        return name in self.facts.outer if is_python else self._search(name) is not self

    def _changes_by(self, bind: Bind) -> list[Change]:
        target = bind.target
        if bind.value is None or bind.how == "define" or not (placed := place_of(target)):
            return []
        values = (target.key, bind.value) if type(target) is Index else (bind.value,)
        how = "update" if bind.how == "update" else "set" if placed[1] else "whole"
        return [Change(self, bind, *placed, target, values, how)]

    @lazy
    def own_changes(self) -> list[Change]:
        made = {change.event: [change] for change in self.alterations}
        found = [change for bind in self.facts.binds for change in made.pop(bind, None) or self._changes_by(bind)]
        return found + [change for changes in made.values() for change in changes]

    @lazy
    def changes(self) -> dict[str, list[Change]]:
        """What this scope and those inside it alter, by place."""
        return _by_place(change for scope in self.family() for change in scope.own_changes)

    @lazy
    def altered(self) -> dict[str, list[Change]]:
        """The `alterations` of this scope's variables, and of a class's fields, in it and in the scopes inside it."""
        return _by_place(
            change
            for scope in self.family()
            for change in scope.alterations
            if (scope.owner if change.place[0] == "." else scope.declaring(change.place)) is self
            or (scope is self and change.place[0] != ".")
        )

    def changes_to(self, name: str) -> list[Change]:
        """Everything that alters this scope's variable."""
        return [each for each in self.changes.get(name, ()) if each.scope is self or each.scope.declaring(name) is self]

    @lazy
    def field_types(self) -> dict[str, tuple[Expr, Scope]]:
        """The annotations of `self.name: T = ...` in a class's constructor."""
        return {
            bind.target.name: (bind.type, method)
            for method in self.children
            if method.name == "__init__"
            for bind in method.facts.binds
            if bind.type and isinstance(bind.target, Attr)
        }

    @lazy
    def params(self) -> dict[str, int]:
        return {param.name: position for position, param in enumerate(self.facts.params)}

    @lazy
    def owner(self) -> Scope | None:
        """The class that `this` means here."""
        return self if self.is_class else self.parent.owner if self.parent else None

    @lazy
    def symbol(self) -> str:
        outer = self.parent.symbol if self.parent else ""
        return ".".join(filter(None, [outer, self.name if self.parent else ""]))

    @property
    def surface(self) -> str:
        """The name that a report gives it."""
        return self.symbol or "<module>"

    @property
    def is_inline(self) -> bool:
        """Whether a function may stand where it is used, as an argument."""
        return self.parent is not None and not self.parent.is_class and self.name not in self.parent.names

    @lazy
    def is_generator(self) -> bool:
        return any(each.how == "yield" for each in self.facts.exits)

    def defines(self, name: str) -> bool:
        """Whether a name is given a function or an import where it is declared."""
        declaring = self.declaring(name)
        binds = declaring.names.get(name, ()) if declaring else ()
        return any(isinstance(bind.value, (facts.Defined, facts.Imported)) for bind in binds)

    @lazy
    def enclosing(self) -> tuple[Scope, ...]:
        """This scope, then those around it."""
        return (self, *self.parent.enclosing) if self.parent else (self,)

    def family(self) -> list[Scope]:
        """This scope and those inside it."""
        found = [self]
        for scope in found:
            found += scope.children
        return found

    def declaring(self, name: str) -> Scope | None:
        """The scope whose variable `name` is, seen from here."""
        if name not in self._declaring:
            self._declaring[name] = self._search(name)
        return self._declaring[name]

    def _search(self, name: str) -> Scope | None:
        is_python = self.module.language == "python"
        assigned = None
        for scope in self.enclosing:
            if not scope.is_class or (scope is self and is_python):
                if name in scope.params:
                    return scope
                if name in scope.names and name not in scope.facts.outer:
                    for bind in scope.names[name]:
                        if is_python or bind.how not in ("assign", "update"):
                            return scope
                    assigned = scope
        return assigned

    def blocks_around(self, index: int) -> Iterator[Block]:
        """A block, then those around it, without the scope's body."""
        blocks = self.module.facts.blocks
        while blocks[index].parent >= 0:
            yield blocks[index]
            index = blocks[index].parent

    def reaching(self, name: Name, user: Scope) -> tuple[list[Bind], bool]:
        """The assignments that may give this scope's variable its value at a use, and whether an argument may.

        A function that is written inside this one may run after any of them.
        """
        binds, is_param = self.names.get(name.id), name.id in self.params
        if not binds or (len(binds) == 1 and not is_param):
            return binds or [], is_param
        if (found := self._reaching.get((name, user))) is None:
            found = self._reaching[name, user] = self._search_reaching(name, user, binds, is_param)
        return found

    def _search_reaching(self, name: Name, user: Scope, binds: list[Bind], is_param: bool) -> tuple[list[Bind], bool]:
        binds, is_own = binds_at(self.module.facts, binds, name.at)
        is_param &= is_own
        if user is self and len(binds) + is_param > 1 and (found := self.variables.reaching(name, binds)):
            return found[0], is_param and found[1]
        return binds, is_param

    def forget_flow(self) -> None:
        """Frees a graph that served only `reaching`, whose answers stay."""
        if "variables" in (own := vars(self)) and "paths" not in own:
            del own["variables"], own["graph"]

    def sites_in(self, *exprs: Expr | None) -> list[Site]:
        """The calls in expressions, and in their receivers and arguments."""
        return [self.module.sites[part.call] for part in self.parts(*exprs) if type(part) is Result]

    def parts(self, *exprs: Expr | None) -> Iterator[Expr]:
        return walk(self.module.facts, exprs)

    def tests_around(self, block: int) -> list[Expr]:
        """The tests of the `if`s that a block lies in, and of their earlier arms."""
        arms = [each for each in self.blocks_around(block) if each.kind == "if"]
        return [
            branch.test
            for arm in arms
            for branch in self.graph.branches
            if branch.block and branch.block.group == arm.group and (branch.block.start <= arm.start or not arm.test)
        ]


def _by_place(changes: Iterable[Change]) -> dict[str, list[Change]]:
    found: dict[str, list[Change]] = {}
    for change in changes:
        found.setdefault(change.place, []).append(change)
    return found


class Module:
    def __init__(
        self, path: str, language: str, is_test: bool, file_facts: facts.FileFacts, has_mappings: bool
    ) -> None:
        self.path = path
        self.language = language
        self.is_test = is_test
        self.facts = file_facts
        self.has_mappings = has_mappings
        if has_mappings:
            _add_subscript_calls(file_facts)
        self.scopes: list[Scope] = []
        for index, scope in enumerate(file_facts.scopes):
            parent = self.scopes[scope.parent] if index else None
            self.scopes.append(Scope(self, index, parent))
            if parent:
                parent.children.append(self.scopes[-1])
        self.top = self.scopes[0]
        blocks = file_facts.blocks
        self.sites = [Site(self.scopes[blocks[call.block].scope], call, at) for at, call in enumerate(file_facts.calls)]
        for site in self.sites:
            site.scope.sites.append(site)

    @lazy
    def methods(self) -> list[Scope]:
        """The functions of classes and of object literals."""
        functions = (scope for scope in self.scopes if not scope.is_class)
        return [each for each in functions if each.parent and (each.parent.is_class or each.index in self._records)]

    @lazy
    def _records(self) -> dict[int, tuple[Expr, Scope]]:
        if self.language == "python":
            return {}
        return {
            value.scope: (record, scope)
            for scope in self.scopes
            if scope.children
            for record in chain((each.value for each in scope.facts.binds), (each.value for each in scope.facts.exits))
            if isinstance(record, facts.Record)
            for value in record.fields.values()
            if isinstance(value, facts.Defined)
        }

    def record_holding(self, scope: Scope) -> tuple[Expr, Scope] | None:
        """The object literal that `this` means in `scope`, where no class does."""
        if scope.owner:
            return None
        return next((self._records[each.index] for each in scope.enclosing if each.index in self._records), None)

    @lazy
    def sites_given(self) -> dict[int, list[Site]]:
        """The calls that a function is written in, also as a field or item, by the index of its scope."""
        found: dict[int, list[Site]] = {}
        for site in self.sites if len(self.scopes) > 1 else ():
            given = [*site.arguments]
            for value in given:
                if type(value) is facts.Defined:
                    found.setdefault(value.scope, []).append(site)
                elif type(value) is facts.Record:
                    given += value.fields.values()
                elif type(value) is facts.Items:
                    given += value.items
        return found


def _add_subscript_calls(file: facts.FileFacts) -> None:
    """`store[key] = value` as the call that it is, for the stores that work like a dictionary."""
    for scope in file.scopes:
        for bind in scope.binds:
            if isinstance(target := bind.target, Index | Attr) and bind.value and not is_this(target.of):
                given = (target.key if isinstance(target, Index) else facts.Const(target.name), bind.value)
                place = (bind.block, bind.at, bind.at, bind.line, 1, bind.line, bind.line)
                scope.calls.append(len(file.calls))
                file.calls.append(Call(Attr(target.of, "__setitem__"), given, {}, *place))
