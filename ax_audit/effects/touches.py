"""A read or write along one chain of calls, which settles the store that it touches."""

from collections.abc import Iterator

from msgspec import Struct

from ax_audit.catalog.lookup import named
from ax_audit.database import memo
from ax_audit.effects.keys import Keys, Template, is_given, text_of
from ax_audit.effects.stores import Access, Stores, table_name
from ax_audit.flow.code import Scope, Site
from ax_audit.flow.expressions import is_this, last_name, words_of
from ax_audit.resolve.calls import Calls, Chain
from ax_audit.resolve.kinds import Data, Foreign, Instance, Parameter
from ax_audit.resolve.origins import Frame, Origins, frame_along
from ax_audit.syntax.facts import Attr, Const, Expr, Name, Record, Result


class _Witness:
    """One of the chains of calls that lead to a touch. Any is as good as another."""

    __slots__ = ("sites",)

    def __init__(self, sites: Chain) -> None:
        self.sites = sites

    def __eq__(self, other: object) -> bool:
        return True

    def __hash__(self) -> int:
        return 0


class Touch(Struct, frozen=True, cache_hash=True):
    """An access with its store worked out. One that `is_open` has its key from parameters."""

    access: Access
    keys: tuple[Template, ...]
    tables: frozenset[str]
    is_open: bool
    witness: _Witness

    @property
    def sites(self) -> Chain:
        return self.witness.sites

    @property
    def site(self) -> Site:
        return self.access.site

    @property
    def frame(self) -> Frame:
        return frame_along(self.sites)

    def site_in(self, scope: Scope) -> Site | None:
        """The call in `scope` through which this is reached."""
        return next((site for site in self.sites if site.scope is scope), None)

    def also_of(self, tables: set[str]) -> "Touch":
        return Touch(self.access, self.keys, self.tables | tables, self.is_open, self.witness)

    def under(self, calls: Chain) -> "Touch":
        return Touch(self.access, self.keys, self.tables, self.is_open, _Witness(calls + self.sites))


class Touches:
    def __init__(self, calls: Calls, origins: Origins, keys: Keys, stores: Stores) -> None:
        self._calls = calls
        self._origins = origins
        self._keys = keys
        self._stores = stores
        self._along = memo(self._find)

    def at(self, access: Access) -> Touch:
        """The access in terms of its own function's parameters."""
        return self._along(access, (access.site,), True)

    def lifted(self, touch: Touch, site: Site) -> Touch:
        """An open touch of a callee, in terms of the parameters of the function that holds the call."""
        return self._along(touch.access, (site, *touch.sites), True)

    def settled(self, touch: Touch) -> Touch:
        """The touch with what every caller gives for the parameters that are left."""
        return self._along(touch.access, touch.sites, False) if touch.is_open else touch

    def _find(self, access: Access, sites: Chain, is_sealed: bool) -> Touch:
        frame = frame_along(sites, is_sealed)
        if access.kind == "service":
            return Touch(access, (), access.tables, False, _Witness(sites))
        if access.kind == "table":
            names = [name for expr in access.key for name in self._table_names(expr, frame)]
            related = (self._stores.argument(access.site, option) for option in ("include", "with"))
            names += [name for each in related if isinstance(each, Record) for name in each.fields]
            joined = (arg for link in access.site.links() if named("joins", link.name) for arg in link.call.args[:1])
            names += [name for expr in joined for name in self._table_names(expr, frame)]
            tables = frozenset(table_name(name) for name in [*access.tables, *names] if not named("handles", name))
            is_open = is_sealed and any(self._is_given(expr, frame) for expr in access.key)
            return Touch(access, (), tables - {"", "*"}, is_open, _Witness(sites))
        if access.kind == "backend":
            access = self._stores.access_from(access.site, frame) or access
        keys = tuple(self._keys.joined(access.key, frame) if access.key else ())
        return Touch(access, keys, frozenset(), any(map(is_given, keys)), _Witness(sites))

    def tables_holding(self, row: Expr, frame: Frame) -> set[str]:
        """The tables of a row's model classes."""
        models = (each.of for each in self._origins.values(row, frame) if isinstance(each, Instance))
        return {table_name(cls.name) for cls in models if self._calls.classes.library_bases(cls)}

    def _is_given(self, expr: Expr, frame: Frame) -> bool:
        """`session.add(row)`, where only the caller knows what `row` is."""
        values = self._calls.values.local.of(expr, frame.scope)
        if not values or not all(type(each) is Parameter and not each.path for each in values):
            return False
        return any(map(is_given, self._keys.of(expr, frame)))

    def location(self, access: Access) -> list[Template]:
        """What the connection or client behind an access was opened on. A file has only its key."""
        opened = access.callee.sites[:1] if access.callee and access.kind != "file" else ()
        return [key for site in opened for arg in site.arguments[:1] for key in self._keys.of(arg, Frame(site.scope))]

    def _table_names(self, expr: Expr, frame: Frame) -> list[str]:
        """A table is known by its model class, by the string that selects it, or else by the name that holds it."""
        names = [name for value in self._origins.values(expr, frame) for name in self._names_of(value, frame)]
        # A local variable's name says nothing of the table that its row came from.
        declaring = frame.scope.declaring(expr.id) if isinstance(expr, Name) else None
        if declaring and declaring.parent:
            return names
        if names:
            # const chatMessages = pgTable("messages"), which a query may name either way
            return (
                [*names, last_name(expr)]
                if isinstance(expr, (Name, Attr)) and not is_this(getattr(expr, "of", None))
                else names
            )
        sites = frame.scope.sites_in(expr)
        chain = [site.call.callee for site in sites] if isinstance(expr, Result) else [expr]
        spelt = words_of(frame.scope.module.facts, (part for part in chain if isinstance(part, (Name, Attr))))
        return spelt + [str(arg.value) for site in sites for arg in site.call.args[:1] if isinstance(arg, Const)]

    def _names_of(self, value: object, frame: Frame) -> Iterator[str]:
        if isinstance(value, (Instance, Scope)):
            yield (value.of if isinstance(value, Instance) else value).name
        elif isinstance(value, Data) and isinstance(value.expr, Const) and value.expr.value is not None:
            yield str(value.expr.value)
        elif isinstance(value, Foreign):
            for site in (each for each in value.sites if named("selects-table", each.name) and each.call.args):
                first, home = site.call.args[0], frame.at(site.scope)
                models = [each.name for each in self._origins.values(first, home) if isinstance(each, Scope)]
                yield from models or map(text_of, self._keys.of(first, home))
            # db.doc(`chats/${id}`), where collections and their documents take turns
            for site in (each for each in value.sites if named("selects-document", each.name) and each.call.args):
                paths = map(text_of, self._keys.of(site.call.args[0], frame.at(site.scope)))
                yield from (name for path in paths if "/" in path for name in path.strip("/").split("/")[::2])
