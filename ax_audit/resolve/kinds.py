"""What an expression may hold. A function or class is its `Scope`; no value at all means that nothing is known."""

from collections.abc import Hashable, Iterable, Sequence
from typing import Protocol

from msgspec import Struct

from ax_audit.catalog.lookup import OTHER as OTHER
from ax_audit.catalog.lookup import Known, look_up, member_path
from ax_audit.flow.code import Scope, Site
from ax_audit.syntax.facts import Collected, Const, Expr, Items, Record

# In a path: an item of a list, or any value of a list or a dictionary.
ITEM, ELEMENT = "*", ""
_PATH_HEAD, _PATH_TAIL = 6, 5
# Beyond so many values, those that differ only in the calls that led to them are taken together.
WIDEST = 12


class Instance(Struct, frozen=True, gc=False):
    """An object of a project class, or of a subclass unless `exact`. `made` is kept for a library's subclass."""

    of: Scope
    exact: bool = False
    made: Site | None = None


class Namespace(Struct, frozen=True, gc=False):
    """A module of the project, or a folder that is a Python package."""

    path: str


class Foreign(Struct, frozen=True, gc=False, cache_hash=True):
    """Something from a library: the names that led to it, and the calls on the way.

    Past the first call, a run of names that no pattern mentions is one `_`. That keeps the values few.
    `via` has the calls of the project's factories that handed a framework's object out.
    """

    language: str
    path: tuple[str, ...]
    sites: tuple[Site, ...] = ()
    is_object: bool = False
    was_called: bool = False
    via: tuple[Site, ...] = ()

    @property
    def known(self) -> Known:
        return look_up(self.language, self.path)

    def member(self, name: str) -> "Foreign":
        path = member_path(self.language, self.path, name, self.was_called)
        # A builder's chain can be long, and patterns look only at its two ends.
        if len(path) > _PATH_HEAD + _PATH_TAIL:
            path = path[:_PATH_HEAD] + path[-_PATH_TAIL:]
        return Foreign(self.language, path, self.sites, False, self.was_called, self.via)

    def as_callee(self, form: str) -> "Foreign":
        if self.is_object:
            return self.member("__call__")
        return self.member("default") if len(self.path) == 1 and form != "new" else self

    def result(self, *sites: Site) -> "Foreign":
        made = self.sites + (sites if self.path[-1] != OTHER else ())
        return Foreign(self.language, self.path, made, True, True, self.via)

    def handed_out(self, site: Site) -> "Foreign":
        """The object as one call of a factory gives it, which tells it from what the factory's other callers get."""
        return Foreign(self.language, self.path, self.sites, self.is_object, self.was_called, (*self.via, site))


class Data(Struct, frozen=True, gc=False):
    """A literal: a constant, text, list or record."""

    expr: Expr
    scope: Scope


class Part(Struct, frozen=True, gc=False):
    """A value that is put into an object after it is made: as `member`, or as an element where that is empty."""

    member: str
    expr: Expr
    scope: Scope


class Parameter(Struct, frozen=True, gc=False, cache_hash=True):
    """Whatever a function is given as `name`, or what `path` leads to from that: members, elements and calls.

    The parameters of a class with no constructor of its own are its fields.
    """

    function: Scope
    name: str
    path: tuple[str | Site, ...] = ()

    def is_own(self, scope: Scope) -> bool:
        """Whether it is given anew at each call of a function around `scope`. What a constructor was given stays."""
        return self.function in scope.enclosing and not self.function.is_class

    def then(self, step: str | Site) -> tuple["Parameter", ...]:
        """A path that meets the same member or call again goes round a cycle, and leads to nothing new."""
        if step in (ITEM, ELEMENT) and self.path[-1:] in ((ITEM,), (ELEMENT,)):
            return (Parameter(self.function, self.name, (*self.path[:-1], min(step, self.path[-1], key=bool))),)
        if step in self.path or len(self.path) >= _PATH_HEAD:
            return ()
        return (Parameter(self.function, self.name, (*self.path, step)),)


Value = Scope | Instance | Namespace | Foreign | Data | Part | Parameter
Values = tuple[Value, ...]


class Evaluating(Protocol):
    """What the parts of the evaluator ask of the whole."""

    def of(self, expr: Expr | None, scope: Scope) -> Values: ...
    def all(self, exprs: Sequence[Expr], scope: Scope) -> Values: ...
    def members(self, values: Values, name: str) -> Values: ...
    def elements(self, values: Values) -> Values: ...
    def items(self, values: Values) -> Values: ...
    def returned(self, function: Scope) -> Values: ...
    def filled_in(self, parameter: Parameter, site: Site) -> Values: ...
    def typed(self, annotation: Expr | None, scope: Scope) -> tuple[Values, bool]: ...


def root_of(value: Value) -> Hashable:
    """What stays the same when a value goes round a cycle: `query = query.filter(...)`, `node = node.next`."""
    if type(value) is Parameter:
        return value.function, value.name
    return (value.path[:2], value.sites[:1]) if type(value) is Foreign else value


def widened(values: Iterable[Value]) -> Values:
    """Bounds a set with no loss of what it may be: objects of one kind become one, made by all of their calls."""
    if len(found := tuple(values)) < 2 or len(found := tuple(dict.fromkeys(found))) <= WIDEST:
        return found
    kinds: dict[Hashable, Value] = {}
    for value in found:
        if type(value) is Scope or type(value) is Instance:
            kinds[value] = value
        elif type(value) is Foreign:
            first = kinds.setdefault(key := (value.path, value.is_object, value.sites[:1], value.via), value)
            if type(first) is Foreign and first is not value:
                sites = tuple(dict.fromkeys(first.sites + value.sites))
                kinds[key] = Foreign(first.language, first.path, sites, first.is_object, first.was_called, first.via)
        elif type(value) is Parameter:
            kinds.setdefault((value.function, value.name, _members(value.path)), value)
        elif type(value) is Data and type(value.expr) not in (Record, Items, Collected):
            kinds.setdefault((type(value.expr), repr(value.expr) if type(value.expr) is Const else ""), value)
        else:
            kinds[value] = value
    return tuple(kinds.values())


def _members(path: tuple[str | Site, ...]) -> tuple[str | Site, ...]:
    return tuple([each for each in path if type(each) is str]) if Site in map(type, path) else path


def functions_in(values: Values) -> list[Scope]:
    return [value for value in values if type(value) is Scope and not value.is_class]


def foreign_in(values: Values) -> list[Foreign]:
    return [value for value in values if type(value) is Foreign]
