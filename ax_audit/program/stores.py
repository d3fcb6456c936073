"""Which calls read or write outside the process, and which store they touch."""

import re
from dataclasses import dataclass, replace

from ax_audit.catalog import schema
from ax_audit.catalog.lookup import distinctive_access, named, snake
from ax_audit.catalog.patterns import matches
from ax_audit.program import sql
from ax_audit.program.calls import Callees, Calls, hints_at_store
from ax_audit.program.code import LOOPS, Scope, Site
from ax_audit.program.declared import is_declared
from ax_audit.program.expressions import is_this, last_name, spell, words_of
from ax_audit.program.keys import Keys, Template, same_key, text_of
from ax_audit.program.kinds import Data, Foreign, Instance, foreign_in
from ax_audit.program.origins import Frame, Origins
from ax_audit.syntax.facts import Attr, Const, Expr, Items, Name, Record, Result


@dataclass(frozen=True, slots=True)
class Access:
    """A read or write. Its kind is one of the catalogue's, `named` where only its name or the config says so, or
    `service` for an unknown client's `createComment` and `listComments`.
    """

    site: Site
    kind: str
    writes: bool
    reads: bool
    key: tuple[Expr, ...] = ()
    tables: frozenset[str] = frozenset()
    statement: sql.Statement | None = None
    callee: Foreign | None = None
    replaces: bool = False
    moves: bool = False
    by_name: bool = False


@dataclass(frozen=True, slots=True)
class Touch:
    """An access along one chain of calls, which settles its key."""

    access: Access
    frame: Frame
    keys: tuple[Template, ...]
    tables: frozenset[str]

    @property
    def site(self) -> Site:
        return self.access.site

    def site_in(self, scope: Scope) -> Site | None:
        """The call in `scope` through which this is reached."""
        sites = [self.site, *(frame.site for frame in self.frame.chain() if frame.site)]
        return next((site for site in reversed(sites) if site.scope is scope), None)

    def is_same_store(self, read: "Touch") -> bool:
        if self.access.kind != read.access.kind:
            return False
        if self.access.kind == "service":
            return bool(self.tables & read.tables)
        # A backend's own client has no address, and is not what a plain request goes to.
        if self.access.kind == "backend" and bool(self.keys) != bool(read.keys):
            return False
        if self.access.kind == "table":
            return not self.tables or not read.tables or bool(self.tables & read.tables)
        if not self.keys or not read.keys or any(same_key(mine, other) for mine in self.keys for other in read.keys):
            return True
        # `--resume FILE`: the loader that goes with this saver is given a path that only its user knows.
        saver, loader = self.site.scope, read.site.scope
        is_pair = saver.parent is loader.parent and _is_named("saves", saver) and _is_named("loads", loader)
        is_for_resuming = any(named("resume-files", word) for word in words_of(loader.module.facts, read.access.key))
        return (is_pair or is_for_resuming) and any(text_of(key) == "*" for key in read.keys)


def _is_named(topic: str, function: Scope) -> bool:
    owner = snake(function.owner.name) if function.owner else ""
    return named(topic, function.name) or named(topic, f"{snake(function.name)}_{owner}")


def _table_name(name: str) -> str:
    return re.sub(r"(_?(table|model|collection|repo|repository|schema))?s?$", "", snake(name)).replace("_", "")


class Stores:
    def __init__(self, calls: Calls, origins: Origins, keys: Keys) -> None:
        self._calls = calls
        self._origins = origins
        self._keys = keys
        self._runs: dict[Site, list[Scope]] = {}
        self._accesses: dict[Site, Access | None] = {}

    def access(self, site: Site) -> Access | None:
        if site not in self._accesses:
            self._accesses[site] = self._classify(site) if self._may_access(site) else None
        return self._accesses[site]

    def access_from(self, site: Site, frame: Frame) -> Access | None:
        """`access`, for a request whose method is up to the call that led in."""
        if (access := self.access(site)) and access.kind == "backend" and access.reads and frame.site:
            if self._writes_by_method(site, frame):
                return replace(access, writes=True, reads=False)
        return access

    def _writes_by_method(self, site: Site, frame: Frame) -> bool:
        given = [site.call.keywords.get("method"), *(Attr(arg, "method") for arg in site.call.args[1:2])]
        verbs = [verb for each in given if each for verb in self._origins.constants(each, frame) or ()]
        return any(named("writing-requests", str(verb)) for verb in verbs or [site.name if site.receiver else ""])

    def _may_access(self, site: Site) -> bool:
        """Working out a receiver is costly, and its method's name alone rules most calls out."""
        project, module, name = self._calls.project, site.scope.module, site.name
        file = project.files[module.path]
        return (
            site.receiver is None
            or file.group.may("access", name)
            or bool(
                distinctive_access(module.language, name) or project.settings.checkpoints or project.settings.resumes
            )
            or (file.has_sql and named("sql-methods", name))
            or _is_service_call(name)
            or named("file-writes", name)
            or named("file-reads", name)
            or any(named(topic, each) for topic in ("saves", "loads") for each in (name, _qualified(site)))
        )

    def runs(self, site: Site) -> list[Scope]:
        """The project functions that a call may reach a store through."""
        if (found := self._runs.get(site)) is None:
            found = self._runs[site] = self._find_runs(site)
        return found

    def _find_runs(self, site: Site) -> list[Scope]:
        if listeners := self._calls.listeners(site):
            return listeners
        project = self._calls.project
        is_defined = site.receiver is None or is_this(site.receiver) or project.defines(site.name, site.scope.module)
        if not is_defined:
            return self._calls.invoked(site)
        if named("collection-methods", site.name) and not hints_at_store(site):
            return self._calls.first.callees(site).functions + self._calls.invoked(site)
        wrappers = [each.scope for each in self._calls.wrapping(site)]
        return list(dict.fromkeys(self._calls.runs(site) + wrappers))

    def property_read(self, expr: Attr, scope: Scope) -> Access | None:
        """A read that is no call, such as a job's saved data. It is placed at the scope's first call."""
        may_be = scope.sites and self._calls.project.files[scope.module.path].group.may("access", expr.name)
        for value in foreign_in(self._calls.values.of(expr, scope)) if may_be else ():
            if (entry := value.known.access) and entry.does == "read" and not entry.key and not value.is_object:
                return Access(scope.sites[0], entry.kind, False, True)
        return None

    def mapping_read(self, expr: Expr, scope: Scope) -> Access | None:
        """Any use of a store that works like a dictionary. It is placed where the store is opened."""
        if scope.module.has_mappings:
            for value in foreign_in(self._calls.values.of(expr, scope)):
                if value.is_object and value.sites and (entry := value.member("__getitem__").known.access):
                    return Access(value.sites[0], entry.kind, False, True)
        return None

    def sets_view_state(self, site: Site) -> bool:
        """`const [saved, setSaved] = useState()`"""
        return any(named("view-state", name) for callee in self._calls.callees(site).foreign for name in callee.path)

    def touch(self, access: Access, frame: Frame) -> Touch:
        if access.kind == "service":
            return Touch(access, frame, (), access.tables)
        if access.kind == "table":
            names = [name for expr in access.key for name in self._table_names(expr, frame)]
            related = (self.argument(access.site, option) for option in ("include", "with"))
            names += [name for each in related if isinstance(each, Record) for name in each.fields]
            tables = frozenset(_table_name(name) for name in [*access.tables, *names] if not named("handles", name))
            return Touch(access, frame, (), tables - {"", "*"})
        keys = self._keys.joined(access.key, frame) if access.key else []
        return Touch(access, frame, tuple(keys), frozenset())

    def location(self, access: Access) -> list[Template]:
        """What the connection or client behind an access was opened on."""
        opened = access.callee.sites[:1] if access.callee else ()
        return [key for site in opened for arg in site.arguments[:1] for key in self._keys.of(arg, Frame(site.scope))]

    def _classify(self, site: Site) -> Access | None:
        # A plain `get` is a store's only where the code at hand shows that, or its receiver is named like one.
        is_common = named("collection-methods", site.name) and not hints_at_store(site)
        callees = (self._calls.first if is_common else self._calls).callees(site)
        settings = self._calls.project.settings
        for declared, writes in ((settings.checkpoints, True), (settings.resumes, False)):
            if is_declared(declared, site, callees):
                return Access(site, "named", writes, not writes)
        known = max(
            (each for each in callees.foreign if each.known.access), key=lambda each: len(each.sites), default=None
        )
        entry = known.known.access if known else None
        has_sql = self._calls.project.files[site.scope.module.path].has_sql
        if not callees.functions and ((has_sql and named("sql-methods", site.name)) or (entry and entry.does == "sql")):
            if statement := self._statement(site):
                connection = known or next(iter(callees.foreign), None)
                tables = frozenset(statement.tables)
                return Access(site, "table", statement.writes, statement.reads, (), tables, statement, connection)
        if callees.is_open and not entry and site.receiver:
            entry = distinctive_access(site.scope.module.language, site.name)
            written = tuple(spell(site.scope.module.facts, site.call.callee).replace("()", "").split("."))
            entry = entry if entry and matches(entry.call, written) else None
        if entry and not callees.classes:
            return self._catalogued(site, entry, known)
        return self._by_vocabulary(site, callees)

    def _statement(self, site: Site) -> sql.Statement | None:
        first = next(iter(site.arguments), None)
        if isinstance(first, Record):
            first = first.fields.get("sql") or first.fields.get("text")
        texts = [text_of(key) for key in self._keys.of(first, Frame(site.scope))] if first else []
        if statement := next(filter(None, map(sql.parse, texts)), None):
            return statement
        # const finish = db.prepare("UPDATE ..."), and later finish.run(id)
        roots = self._origins.roots(site.receiver, Frame(site.scope)) if isinstance(site.receiver, Name | Attr) else []
        makers = (at.scope.module.sites[root.call] for root, at in roots if isinstance(root, Result))
        return next(filter(None, (self._statement(each) for each in makers if each.name == "prepare")), None)

    def _catalogued(self, site: Site, entry: schema.Access, callee: Foreign | None) -> Access | None:
        if entry.does == "sql":
            return None
        key = tuple(expr for argument in entry.key if (expr := self.argument(site, argument)))
        owner = last_name(site.receiver) if "path" in entry.key else ""
        writes = entry.does in ("write", "move")
        access = Access(site, entry.kind, writes, not writes, key, frozenset(filter(None, [owner])), None, callee)
        if entry.does == "open":
            # The write is where the handle is written to.
            return None if _mode(site).strip("rbt") else access
        if entry.does == "request":
            first = site.call.args[0] if site.call.args else None
            is_named = isinstance(first, Const) and named("writing-requests", str(first.value))
            # A frame with no way in leaves a parameter open, so a shared helper reads until `access_from` says more.
            writes = is_named or self._writes_by_method(site, Frame(site.scope, site))
            return replace(access, writes=writes, reads=not writes)
        # yaml.dump(data) with no stream only makes a string.
        if entry.key and not key and not owner and entry.kind == "file":
            return None
        return replace(access, replaces=entry.replaces or self._truncates(key, site), moves=entry.does == "move")

    def _truncates(self, key: tuple[Expr, ...], site: Site) -> bool:
        """Whether the handle that is written to was opened, in the same function, to start the file over."""
        handles = foreign_in(tuple(value for expr in key for value in self._calls.values.of(expr, site.scope)))
        opens = [opened for handle in handles for opened in handle.sites if opened.name == "open"]
        return any("w" in _mode(opened) and _same_pass(opened, site) for opened in opens)

    def argument(self, site: Site, wanted: schema.Argument) -> Expr | None:
        if isinstance(wanted, int):
            return site.call.args[wanted] if wanted < len(site.call.args) else None
        if wanted == "receiver":
            return site.receiver
        literals = [part for part in site.scope.parts(*site.call.args) if isinstance(part, Record)]
        return site.call.keywords.get(wanted) or next((r.fields[wanted] for r in literals if wanted in r.fields), None)

    def _by_vocabulary(self, site: Site, callees: Callees) -> Access | None:
        if not callees.is_open or self.sets_view_state(site) or self._is_collection(site):
            return None
        for topic, writes in (("saves", True), ("loads", False)):
            if named(topic, site.name) or named(topic, _qualified(site)):
                return Access(site, "named", writes, not writes, by_name=True)
        is_client = site.receiver and not any(callee.path[0] in ("builtins", "logging") for callee in callees.foreign)
        for topic, writes in (("file-writes", True), ("file-reads", False)):
            if is_client and site.call.args and named(topic, site.name):
                return Access(site, "file", writes, not writes, site.call.args[:1], by_name=True)
        if is_client and _is_service_call(site.name):
            verb, *nouns = snake(site.name).split("_")
            things = frozenset(_table_name(noun) for noun in nouns if not named("filler", noun))
            writes = named("service-writes", verb)
            return Access(site, "service", writes, not writes, tables=things, by_name=True)
        return None

    def _is_collection(self, site: Site) -> bool:
        """`checkpoints = new Map()` is no store, whatever it is called."""
        return any(
            (isinstance(value, Foreign) and value.path[0] == "builtins" and value.was_called)
            or (isinstance(value, Data) and isinstance(value.expr, Record | Items))
            for value in self._calls.values.of(site.receiver, site.scope)
        )

    def _table_names(self, expr: Expr, frame: Frame) -> list[str]:
        """A table is known by its model class, by the string that selects it, or else by the name that holds it."""
        names = []
        for value in self._calls.values.of(expr, frame.scope):
            if isinstance(value, Instance | Scope):
                names.append((value.of if isinstance(value, Instance) else value).name)
            elif isinstance(value, Data) and isinstance(value.expr, Const):
                names.append(str(value.expr.value))
            elif isinstance(value, Foreign):
                given = [
                    (arg, site)
                    for site in value.sites[-3:]
                    for arg in site.call.args[:1]
                    if named("selects-table", site.name)
                ]
                names += [text_of(key) for arg, site in given for key in self._keys.of(arg, frame.at(site.scope))]
        # A local variable's name says nothing of the table that its row came from.
        declaring = frame.scope.declaring(expr.id) if isinstance(expr, Name) else None
        if names or (declaring and declaring.parent):
            return names
        chain = [site.call.callee for site in frame.scope.sites_in(expr)] if isinstance(expr, Result) else [expr]
        spelt = [
            word
            for part in chain
            if isinstance(part, Name | Attr)
            for word in words_of(frame.scope.module.facts, [part])
        ]
        literals = [
            arg.value for site in frame.scope.sites_in(expr) for arg in site.call.args[:1] if isinstance(arg, Const)
        ]
        return [*spelt, *map(str, literals)]


def _is_service_call(name: str) -> bool:
    verb, _, noun = snake(name).partition("_")
    return bool(noun) and (named("service-writes", verb) or named("service-reads", verb))


def _qualified(site: Site) -> str:
    """`save_checkpoints`, for `checkpoints.save(...)`."""
    return f"{snake(site.name)}_{snake(last_name(site.receiver))}"


def _mode(site: Site) -> str:
    given = [site.call.keywords.get("mode"), *site.call.args[:2][::-1]]
    modes = [each.value for each in given if isinstance(each, Const) and isinstance(each.value, str)]
    return next((mode for mode in modes if re.fullmatch(r"[rwaxbt+]{1,3}", mode)), "r")


def _same_pass(opened: Site, written: Site) -> bool:
    loops = [block for block in written.scope.blocks_around(written.call.block) if block.kind in LOOPS]
    return opened.scope is written.scope and all(loop.start <= opened.call.start for loop in loops)
