"""Modules, scopes and call sites: a file's facts, with the indexes that later stages ask for."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import chain

from ax_audit.program import indexes
from ax_audit.program.expressions import is_this, last_name, walk
from ax_audit.program.indexes import Change
from ax_audit.program.memo import lazy
from ax_audit.syntax import facts
from ax_audit.syntax.facts import Attr, Bind, Block, Expr, Index, Name, Result

LOOPS = ("for", "while")


class Site:
    """A call, in its scope."""

    __slots__ = ("call", "index", "name", "receiver", "scope")

    def __init__(self, scope: Scope, call: facts.Call, index: int) -> None:
        self.scope = scope
        self.call = call
        self.index = index
        self.receiver = call.callee.of if isinstance(call.callee, Attr) else None
        self.name = last_name(call.callee.of if isinstance(call.callee, Index) else call.callee)

    @property
    def arguments(self) -> tuple[Expr, ...]:
        return (*self.call.args, *self.call.keywords.values())

    @property
    def is_indirect(self) -> bool:
        """Whether the callee is a value that was put somewhere, rather than a function called by its own name."""
        callee = self.call.callee
        if isinstance(callee, Name):
            declaring = self.scope.declaring(callee.id)
            return declaring is not None and not self.scope.defines(callee.id)
        if isinstance(callee, Attr):
            return is_this(callee.of) and callee.name not in self.scope.module.methods
        return True

    @property
    def order(self) -> tuple[str, int]:
        return self.scope.module.path, self.index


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

    @lazy
    def names(self) -> dict[str, list[Bind]]:
        found: dict[str, list[Bind]] = {}
        for bind in self.facts.binds:
            if isinstance(bind.target, Name):
                found.setdefault(bind.target.id, []).append(bind)
        return found

    @lazy
    def _own_changes(self) -> list[tuple[str, Change]]:
        return indexes.changes(self)

    @lazy
    def changes(self) -> dict[str, list[Change]]:
        """What this scope and those inside it alter, by place."""
        found: dict[str, list[Change]] = {}
        for scope in self.family():
            for place, change in scope._own_changes:
                found.setdefault(place, []).append(change)
        return found

    def is_altered(self, name: str) -> bool:
        """Whether anything but plain assignment in this scope changes its variable."""
        return any(change.depth or change.scope is not self for change in self.changes.get(name, ()))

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
    def has_handlers(self) -> bool:
        return any(self.module.facts.blocks[index].kind == "catch" for index in self.facts.blocks)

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
    def is_inline(self) -> bool:
        """Whether a function may stand where it is used, as an argument."""
        return self.parent is not None and not self.parent.is_class and self.name not in self.parent.names

    def defines(self, name: str) -> bool:
        """Whether a name is given a function or an import where it is declared."""
        declaring = self.declaring(name)
        binds = declaring.names.get(name, ()) if declaring else ()
        return any(isinstance(bind.value, facts.Defined | facts.Imported) for bind in binds)

    def enclosing(self) -> Iterator[Scope]:
        """This scope, then those around it."""
        scope: Scope | None = self
        while scope:
            yield scope
            scope = scope.parent

    def family(self) -> Iterator[Scope]:
        """This scope and those inside it."""
        yield self
        for child in self.children:
            yield from child.family()

    def declaring(self, name: str) -> Scope | None:
        """The scope whose variable `name` is, seen from here."""
        if name not in self._declaring:
            self._declaring[name] = self._search(name)
        return self._declaring[name]

    def _search(self, name: str) -> Scope | None:
        is_python = self.module.language == "python"
        assigned = None
        scope: Scope | None = self
        while scope:
            if not scope.is_class or (scope is self and is_python):
                if name in scope.params:
                    return scope
                if (binds := scope.names.get(name)) and name not in scope.facts.outer:
                    if is_python or any(bind.how not in ("assign", "update") for bind in binds):
                        return scope
                    assigned = scope
            scope = scope.parent
        return assigned

    def blocks_around(self, index: int) -> Iterator[Block]:
        """A block, then those around it, without the scope's body."""
        blocks = self.module.facts.blocks
        while blocks[index].parent >= 0:
            yield blocks[index]
            index = blocks[index].parent

    def reaching(self, name: str, at: int) -> tuple[list[Bind], bool]:
        """The assignments before `at` that may give `name` its value, and whether one of them surely does."""
        blocks = self.module.facts.blocks
        found = []
        for bind in reversed(self.names.get(name, ())):
            block = blocks[bind.block]
            encloses = block.parent < 0 or block.start <= at <= block.end
            is_early = bind.at <= at or bind.how == "define" or (bind.how == "loop" and encloses)
            if is_early and (encloses or bind.how not in ("declare", "loop")):
                found.append(bind)
                if encloses and bind.value is not None and bind.how != "define":
                    return found[::-1], True
        return found[::-1], False

    def visible(self, name: Name, user: Scope) -> tuple[list[Bind], bool]:
        """`reaching`, for a use of this scope's variable in `user`. A nested function may run after any assignment."""
        if user is self:
            return self.reaching(name.id, name.at)
        blocks = self.module.facts.blocks
        binds = [
            bind
            for bind in self.names.get(name.id, ())
            if bind.how not in ("declare", "loop")
            or blocks[bind.block].parent < 0
            or blocks[bind.block].start <= name.at <= blocks[bind.block].end
        ]
        return binds, False

    @lazy
    def returned_params(self) -> list[int]:
        """The parameters that are returned untouched."""
        returned = {each.value.id for each in self.facts.exits if each.how == "return" and isinstance(each.value, Name)}
        return [position for name, position in self.params.items() if name in returned and name not in self.names]

    def sites_in(self, expr: Expr | None) -> list[Site]:
        """The calls in an expression, and in their receivers and arguments."""
        return [self.module.sites[part.call] for part in self.parts(expr) if isinstance(part, Result)]

    def parts(self, *exprs: Expr | None) -> Iterator[Expr]:
        return walk(self.module.facts, exprs)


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
            file_facts.calls += indexes.subscript_calls(file_facts)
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
    def subclasses(self) -> list[Scope]:
        return [scope for scope in self.scopes if scope.facts.bases]

    @lazy
    def methods(self) -> dict[str, list[Scope]]:
        """The functions of classes and of object literals, by name."""
        found: dict[str, list[Scope]] = {}
        for scope in self.scopes:
            if scope.parent and not scope.is_class and (scope.parent.is_class or scope.index in self._records):
                found.setdefault(scope.name, []).append(scope)
        return found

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
        return next((self._records[each.index] for each in scope.enclosing() if each.index in self._records), None)

    def originals(self, alias: str) -> list[str]:
        """The names that `alias` may stand for: `import {a as b}`, `b = lib.a`, `b = partial(a, ...)`."""
        return self._originals.get(alias, [])

    @lazy
    def _originals(self) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {}
        for original, aliases in self.aliases.items():
            for alias in aliases:
                found.setdefault(alias, []).append(original)
        return found

    @lazy
    def holders(self) -> dict[str | int, list[tuple[str, str]]]:
        return indexes.holders(self)

    @lazy
    def aliases(self) -> dict[str, list[str]]:
        return indexes.aliases(self)

    @lazy
    def sites_given(self) -> dict[str | int, list[Site]]:
        return indexes.sites_given(self)

    @lazy
    def changes(self) -> dict[str, list[Change]]:
        return self.top.changes

    def changes_to(self, name: str, declaring: Scope) -> list[Change]:
        return [change for change in declaring.changes.get(name, ()) if change.scope.declaring(name) is declaring]

    @lazy
    def results_bound(self) -> set[str]:
        """The variables and fields that hold the result of a call."""
        binds = (bind for scope in self.scopes for bind in scope.facts.binds)
        return {last_name(bind.target) for bind in binds if isinstance(bind.value, facts.Result)}

    @lazy
    def computed_calls(self) -> list[str]:
        """The names of the calls whose method is chosen by a value: `client[method](...)`."""
        return (
            list(dict.fromkeys(site.name for site in self.sites if type(site.call.callee) is Index))
            if self.language != "python"
            else []
        )

    @lazy
    def fields_set(self) -> dict[str, list[tuple[Bind, Scope]]]:
        """Each `holder.name = value`, by `name`."""
        found: dict[str, list[tuple[Bind, Scope]]] = {}
        for scope in self.scopes:
            for bind in scope.facts.binds:
                if type(bind.target) is Attr:
                    found.setdefault(bind.target.name, []).append((bind, scope))
        return found

    @lazy
    def sites_on(self) -> dict[str, list[Site]]:
        """Method calls, by the name of their receiver."""
        found: dict[str, list[Site]] = {}
        for site in self.sites:
            if site.receiver:
                found.setdefault(last_name(site.receiver), []).append(site)
        return found

    @lazy
    def sites_named(self) -> dict[str, list[Site]]:
        found: dict[str, list[Site]] = {}
        for site in self.sites:
            found.setdefault(site.name, []).append(site)
        return found
