"""Which calls read or write outside the process, and which store they touch."""

import re
import sys
from collections.abc import Callable
from dataclasses import dataclass, replace

from msgspec import structs

from ax_audit.catalog import schema
from ax_audit.catalog.lookup import distinctive_access, named, snake
from ax_audit.catalog.patterns import matches
from ax_audit.database import memo
from ax_audit.effects import sql
from ax_audit.effects.declared import is_declared
from ax_audit.effects.keys import Keys, text_of
from ax_audit.effects.view_state import is_left_out, is_view_store
from ax_audit.flow.code import Scope, Site
from ax_audit.flow.expressions import is_this, last_name, spell
from ax_audit.resolve.calls import Calls
from ax_audit.resolve.kinds import Data, Foreign, foreign_in
from ax_audit.resolve.origins import Frame, Origins
from ax_audit.resolve.project import Group
from ax_audit.resolve.targets import Callees
from ax_audit.syntax.facts import Attr, Const, Expr, Items, Name, Record, Result


@dataclass(frozen=True, slots=True, eq=False)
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
    selects: bool = False


def table_name(name: str) -> str:
    """`summary`, for `Summary`, `summariesTable` and `shop.summaries`."""
    plain = re.sub(r"ies?(?=_|$)", "y", snake(name.rpartition(".")[2]))
    return re.sub(r"(_?(table|model|collection|repo|repository|schema))?s?$", "", plain).replace("_", "")


class Stores:
    def __init__(self, calls: Calls, origins: Origins, keys: Keys) -> None:
        self._calls = calls
        self._origins = origins
        self._keys = keys
        self.access = memo(lambda site: self._classify(site) if self._may_access(site) else None)
        self._as_write: Callable[[Access], Access] = memo(lambda access: replace(access, writes=True, reads=False))
        self._is_store_method = memo(_is_store_method)
        self._placed = memo(lambda site, kind: Access(site, kind, False, True))

    def access_from(self, site: Site, frame: Frame) -> Access | None:
        """`access`, for a request whose method is up to the call that led in."""
        if (access := self.access(site)) and access.kind == "backend" and access.reads and frame.site:
            if self._writes_by_method(site, frame):
                return self._as_write(access)
        return access

    def _writes_by_method(self, site: Site, frame: Frame) -> bool:
        given = [site.call.keywords.get("method"), *(Attr(arg, "method") for arg in site.call.args[1:2])]
        verbs = [verb for each in given if each for verb in self._origins.constants(each, frame) or ()]
        return any(named("writing-requests", str(verb)) for verb in verbs or [site.name if site.receiver else ""])

    def _may_access(self, site: Site) -> bool:
        project, module, name = self._calls.project, site.scope.module, site.name
        if project.settings.checkpoints or project.settings.resumes:
            return True
        if named("sql-methods", name) and project.files[module.path].mentions.statement:
            return True
        if _command(site):
            return True
        if site.receiver is None:
            return self._calls.callees(site).is_listed or named("in-thread", name) or _saves_or_loads(name)
        return self._is_store_method(project.group(module), module.language, name) or _saves_or_loads(_qualified(site))

    def property_read(self, expr: Attr, scope: Scope) -> Access | None:
        """A read that is no call, such as a job's saved data. It is placed at the scope's first call."""
        may_be = scope.sites and self._calls.project.group(scope.module).may("access", expr.name)
        for value in foreign_in(self._calls.values.local.of(expr, scope)) if may_be else ():
            if (entry := value.known.access) and entry.does == "read" and not entry.key and not value.is_object:
                return self._placed(scope.sites[0], entry.kind)
        return None

    def mapping_read(self, expr: Expr, scope: Scope) -> Access | None:
        """Any use of a store that works like a dictionary. It is placed where the store is opened."""
        if scope.module.has_mappings:
            for value in foreign_in(self._calls.values.of(expr, scope)):
                if value.is_object and value.sites and (entry := value.member("__getitem__").known.access):
                    return self._placed(value.sites[0], entry.kind)
        return None

    def sets_view_state(self, site: Site) -> bool:
        """`const [saved, setSaved] = useState()`"""
        return any(named("view-state", name) for callee in self._calls.callees(site).foreign for name in callee.path)

    def _classify(self, site: Site) -> Access | None:
        access = self._find(site)
        return None if access and access.kind == "file" and self._is_buffer(access) else access

    def _is_buffer(self, access: Access) -> bool:
        """`document.save(BytesIO())` never leaves the process."""
        values = [value for expr in access.key[:1] for value in self._calls.values.local.of(expr, access.site.scope)]
        return bool(values) and all(type(each) is Foreign and named("buffers", each.path[-1]) for each in values)

    def _find(self, site: Site) -> Access | None:
        callees = self._calls.callees(site)
        settings = self._calls.project.settings
        for declared, writes in ((settings.checkpoints, True), (settings.resumes, False)):
            if is_declared(declared, site, callees):
                return Access(site, "named", writes, not writes)
        foreign = callees.foreign or (self._inherited(site) if callees.is_open else [])
        known = max((each for each in foreign if each.known.access), key=lambda each: len(each.sites), default=None)
        entry = known.known.access if known else None
        file = self._calls.project.files[site.scope.module.path]
        if (named("sql-methods", site.name) and file.mentions.statement) or (entry and entry.does == "sql"):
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
        if (inner := _in_thread(site)) and (access := self._handed_over(inner)):
            return replace(access, site=site)
        return self._by_vocabulary(site, callees)

    def _inherited(self, site: Site) -> list[Foreign]:
        """`db.pages.put(page)`, where the class of `db` only declares the tables that its library's base fills in."""
        if type(table := site.receiver) is not Attr or is_this(table.of):
            return []
        classes = self._origins.classes_of(table.of, site.scope)[:1]
        bases = (base for cls in classes if table.name in cls.names for base in self._calls.classes.library_bases(cls))
        found = (base.result().member(table.name).member(site.name) for base in bases)
        return [each for each in found if each.known.access and "path" in each.known.access.key]

    def _handed_over(self, site: Site) -> Access | None:
        known = (each for each in foreign_in(self._calls.values.of(site.call.callee, site.scope)) if each.known.access)
        callee = next(known, None)
        entry = callee.known.access if callee else distinctive_access(site.scope.module.language, site.name)
        return self._catalogued(site, entry, callee) if entry else None

    def _statement(self, site: Site) -> sql.Statement | None:
        first = next(iter(site.arguments), None)
        if isinstance(first, Record):
            first = first.fields.get("sql") or first.fields.get("text") or first.fields.get("query")
        # A helper that is given the statement is no access itself: each of its callers is.
        frame = Frame(site.scope, is_sealed=True)
        texts = [text_of(key) for key in self._keys.of(first, frame)] if first else []
        if statement := next(filter(None, map(sql.parse, texts)), None):
            return statement
        # const finish = db.prepare("UPDATE ..."), and later finish.run(id)
        is_prepared = isinstance(site.receiver, (Name, Attr)) and site.name != "prepare"
        roots = self._origins.roots(site.receiver, frame) if site.receiver and is_prepared else ()
        makers = (at.scope.module.sites[root.call] for root, at in roots if isinstance(root, Result))
        return next(filter(None, (self._statement(each) for each in makers if each.name == "prepare")), None)

    def _catalogued(self, site: Site, entry: schema.Access, callee: Foreign | None) -> Access | None:
        if entry.does == "sql":
            return None
        key = tuple(expr for argument in entry.key if (expr := self.argument(site, argument)))
        owner = last_name(site.receiver) if "path" in entry.key else ""
        writes = entry.does in ("write", "move")
        access = Access(site, entry.kind, writes, not writes, key, frozenset(filter(None, [owner])), None, callee)
        if writes and callee and is_view_store(callee) and is_left_out(site, callee):
            return None
        if entry.does == "open":
            # The write is where the handle is written to.
            return None if _mode(site).strip("rbt") else access
        if entry.does == "request":
            first = site.call.args[0] if site.call.args else None
            is_named = isinstance(first, Const) and named("writing-requests", str(first.value))
            # A sealed frame leaves a parameter open, so a shared helper reads until `access_from` says more.
            writes = is_named or self._writes_by_method(site, Frame(site.scope, is_sealed=True))
            return replace(access, writes=writes, reads=not writes)
        # yaml.dump(data) with no stream only makes a string.
        if entry.key and not key and not owner and entry.kind == "file":
            return None
        return replace(
            access,
            replaces=entry.replaces or self._truncates(key, site),
            moves=entry.does == "move",
            selects=entry.selects,
        )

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
        if not callees.functions and (row := _row_saved(site)):
            return Access(site, "table", True, False, (row,), by_name=True)
        found = self._by_name(site, callees) if callees.is_open else None
        return None if not found or self.sets_view_state(site) or self._is_collection(site) else found

    def _by_name(self, site: Site, callees: Callees) -> Access | None:
        command = _command(site)
        name = command or site.name
        for topic, writes in (("saves", True), ("loads", False)):
            if named(topic, name) or named(topic, _qualified(site)):
                return Access(site, "named", writes, not writes, by_name=True)
        is_client = command or (site.receiver and not _is_standard(callees.foreign))
        path = self.argument(site, "path" if command else 0)
        for topic, writes in (("file-writes", True), ("file-reads", False)):
            if is_client and path and named(topic, name):
                return Access(site, "file", writes, not writes, (path,), by_name=True)
        if is_client and _is_service_call(site.name):
            verb, *nouns = snake(site.name).split("_")
            things = frozenset(table_name(noun) for noun in nouns if not named("filler", noun))
            writes = named("service-writes", verb)
            return Access(site, "service", writes, not writes, tables=things, by_name=True)
        return None

    def _is_collection(self, site: Site) -> bool:
        """`checkpoints = new Map()` is no store, whatever it is called."""
        values = self._calls.values.of(site.receiver, site.scope)
        made = [each for each in foreign_in(values) if each.was_called]
        return (
            any(each.path[0] == "builtins" for each in made)
            or (named("plain-methods", site.name) and any(each.known.is_library for each in made))
            or any(type(each) is Data and isinstance(each.expr, (Record, Items)) for each in values)
        )


def _is_store_method(group: Group, language: str, name: str) -> bool:
    is_listed = group.may("access", name) or distinctive_access(language, name) is not None
    is_named = any(named(topic, name) for topic in ("in-thread", "file-writes", "file-reads"))
    return is_listed or is_named or _is_service_call(name) or _saves_or_loads(name)


def _saves_or_loads(name: str) -> bool:
    return named("saves", name) or named("loads", name)


def _command(site: Site) -> str:
    """`write_file`, for `invoke("write_file", { path })`, which the native side of a desktop app answers."""
    first = site.call.args[0] if site.name == "invoke" and site.call.args else None
    return first.value if type(first) is Const and type(first.value) is str and first.value.isidentifier() else ""


def _row_saved(site: Site) -> Expr | None:
    """`row.save()` after `row.summary = text`, and `db.add(row)` before `db.commit()`."""
    scope, holder = site.scope, last_name(site.receiver)
    if site.name == "save" and not site.call.args:
        return site.receiver if any(each.members and each.place == holder for each in scope.own_changes) else None
    commits = (each for each in scope.sites if each.name == "commit") if site.name == "add" else ()
    return next(iter(site.call.args), None) if any(last_name(each.receiver) == holder for each in commits) else None


def _in_thread(site: Site) -> Site | None:
    """The call that `to_thread(path.write_text, text)` and `run_in_executor(None, json.dump, state, file)` make."""
    args = site.call.args[site.name == "run_in_executor" :]
    if not named("in-thread", site.name) or not args or type(args[0]) is not Attr:
        return None
    return Site(site.scope, structs.replace(site.call, callee=args[0], args=args[1:]), site.index)


def _is_standard(callees: list[Foreign]) -> bool:
    """`ssl.create_default_context()` and `queue.put_nowait()` are no requests to a service."""
    is_python_own = (each.language == "python" and each.path[0] in sys.stdlib_module_names for each in callees)
    return any(each.path[0] in ("builtins", "logging") for each in callees) or (bool(callees) and all(is_python_own))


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
    if opened.scope is not written.scope:
        return False
    return all(loop.holds(opened.node) for loop in written.scope.paths.loops_around(written.node))
