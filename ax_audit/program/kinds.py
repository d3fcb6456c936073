"""What an expression may hold. A function or class is its `Scope`; no value at all means that nothing is known."""

from msgspec import Struct

from ax_audit.catalog.lookup import Known, is_mentioned, look_up
from ax_audit.program.code import Scope, Site
from ax_audit.syntax.facts import Expr

OTHER = "_"
_PATH_HEAD, _PATH_TAIL = 6, 5


class Instance(Struct, frozen=True, gc=False):
    """An object of a project class, or of a subclass unless `exact`. `made` is kept for a library's subclass."""

    of: Scope
    exact: bool = False
    made: Site | None = None


class Namespace(Struct, frozen=True, gc=False):
    """A module of the project, or a folder that is a Python package."""

    path: str


class Foreign(Struct, frozen=True, gc=False):
    """Something from a library: the names that led to it, and the calls on the way.

    Past the first call, a run of names that no pattern mentions is one `_`. That keeps the values few.
    """

    language: str
    path: tuple[str, ...]
    sites: tuple[Site, ...] = ()
    is_object: bool = False
    was_called: bool = False

    @property
    def known(self) -> Known:
        return look_up(self.language, self.path)

    def member(self, name: str) -> "Foreign":
        path = self.path
        if self.was_called and not is_mentioned(self.language, path[:4], name) and "proxies" not in self.known.roles:
            name = OTHER
        if not self.was_called or path[-1] != name:
            path = (*path, name)
        # A builder's chain can be long, and patterns look only at its two ends.
        if len(path) > _PATH_HEAD + _PATH_TAIL:
            path = path[:_PATH_HEAD] + path[-_PATH_TAIL:]
        return Foreign(self.language, path, self.sites, False, self.was_called)

    def as_callee(self, site: Site) -> "Foreign":
        if self.is_object:
            return self.member("__call__")
        return self.member("default") if len(self.path) == 1 and site.call.form != "new" else self

    def result(self, *sites: Site) -> "Foreign":
        return Foreign(self.language, self.path, self.sites + (sites if self.path[-1] != OTHER else ()), True, True)


class Data(Struct, frozen=True, gc=False):
    """A literal: a constant, text, list or record."""

    expr: Expr
    scope: Scope


class Part(Struct, frozen=True, gc=False):
    """A value that is put into an object after it is made: as `member`, or as an element where that is empty."""

    member: str
    expr: Expr
    scope: Scope


class Outside(Struct, frozen=True, gc=False):
    """A parameter that no scanned code gives, or a part of one."""

    scope: Scope
    name: str


Value = Scope | Instance | Namespace | Foreign | Data | Part | Outside
Values = tuple[Value, ...]


def functions_in(values: Values) -> list[Scope]:
    return [value for value in values if isinstance(value, Scope) and not value.is_class]


def foreign_in(values: Values) -> list[Foreign]:
    return [value for value in values if isinstance(value, Foreign)]
