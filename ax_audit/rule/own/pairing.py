"""Whether a write changes what a read gives: the same store, and there the same column, field or file."""

import re

from ax_audit.catalog.lookup import named, snake
from ax_audit.effects.keys import text_of
from ax_audit.effects.program import Program, remembered
from ax_audit.effects.stores import table_name
from ax_audit.effects.touches import Touch
from ax_audit.effects.view_state import is_view_store, members_given
from ax_audit.flow.code import Change, Scope, Site
from ax_audit.flow.expressions import is_this, labels_of, last_name, place_of, places_in, spell, words_of
from ax_audit.resolve.origins import Frame
from ax_audit.rule.own.contents import end_of, sources_of
from ax_audit.rule.own.deciders import Decider, Role
from ax_audit.rule.own.key_matching import same_folder, same_place
from ax_audit.syntax.facts import Attr, Const, Expr, Name, Record, Result, Spread


def may_share_store(program: Program, write: Touch, read: Touch) -> bool:
    """`is_same_store`, as far as it does not depend on the calls that lead to the write."""
    is_open = write.access.moves or (write.access.kind != "backend" and _is_unknown(program, read))
    return is_open or bool(_path_tested(read)) or is_same_store(program, write, read)


def is_same_store(program: Program, write: Touch, read: Touch) -> bool:
    kind = write.access.kind
    if kind != read.access.kind:
        return False
    if kind == "service":
        return bool(write.tables & read.tables)
    if kind == "table":
        tables = tables_of(program, write)
        related = read.tables | _lacking(program, read)
        return bool(tables & related) if tables or read.tables else _has_same_client(write, read)
    # A backend's own client has no address, and is not what a plain request goes to.
    if kind == "backend" and bool(write.keys) != bool(read.keys):
        return False
    if kind == "backend" and write.keys:
        # One POST that is both is a question, such as a search.
        return (
            write != read
            and read.sites[0] not in write.sites
            and bool(_routes(program, write) & _routes(program, read))
        )
    if kind == "browser" and bool(write.keys) != bool(read.keys):
        return False
    if kind == "browser" and not write.keys:
        # Two stores of one library are told apart by where each is made.
        made = [
            {site.scope.module for site in each.access.callee.sites[:1]} for each in (write, read) if each.access.callee
        ]
        if write.access.tables != read.access.tables or (len(made) > 1 and all(made) and made[0] != made[1]):
            return False
        # storage.local.set({ tab }), and storage.local.get("config")
        written, asked = (set(labels_of(each.site.scope.module.facts, each.site.arguments)) for each in (write, read))
        return bool(write.access.tables) or not written or not asked or bool(written & asked)
    if not write.keys or not read.keys or same_place(program, write, read) or _is_given_path(program, write, read):
        return True
    # A class that keeps a folder of records finds them by listing it.
    if (owner := write.site.scope.owner) and owner is read.site.scope.owner and same_folder(program, write, read):
        return named("content-reads", read.site.name)
    # `--resume FILE`: the loader that goes with this saver is given a path that only its user knows.
    if not _is_unknown(program, read):
        return False
    saver, loader = write.site.scope, read.site.scope
    is_pair = saver.parent is loader.parent and _is_named("saves", saver) and _is_named("loads", loader)
    return is_pair or _is_for_resuming(program, write, read)


@remembered
def _lacking(_: Program, read: Touch) -> frozenset[str]:
    """What a query asks its rows to lack: `digest__isnull=True`, `digests: { none: {} }`, `~Page.digests.any()`."""
    scope, links = read.site.scope, read.site.links()
    given = [arg for link in links for arg in link.arguments]
    fields = [each for link in links for each in link.call.keywords.items()]
    fields += (each for part in scope.parts(*given) if type(part) is Record for each in part.fields.items())
    pairs = (link.call.args for link in links if len(link.call.args) == 2)
    fields += ((str(key.value), value) for key, value in pairs if type(key) is Const)
    names = [key.partition("__")[0] for key, value in fields if key.endswith("__isnull") or _is_none(value)]
    names += (last_name(site.receiver) for site in scope.sites_in(*given) if site.name == "any")
    return frozenset(map(table_name, names))


def _is_none(value: Expr) -> bool:
    return "none" in value.fields if type(value) is Record else type(value) is Const and value.value is None


def _path_tested(read: Touch) -> str:
    """`output`, for `output.exists()`."""
    key = read.access.key[0] if read.access.kind == "file" and len(read.access.key) == 1 else None
    return key.id if type(key) is Name and named("presence-tests", read.site.name) else ""


def _is_given_path(program: Program, write: Touch, read: Touch) -> bool:
    """The variable that is tested is what a helper is told to save to, whatever that then makes of it."""
    saver, name = write.site_in(read.site.scope), _path_tested(read)
    if not saver or not name or saver is write.site or program.steps.at(saver):
        return False
    given = (each for arg in saver.arguments for each in saver.scope.parts(arg))
    is_bare = all(type(each) in (Name, Result) for each in given)
    is_open = any(text_of(key).rpartition("/")[2] in ("*", "*.*") for key in write.keys)
    return is_bare and is_open and name in places_in(saver.scope.module.facts, saver.arguments)


@remembered
def _is_unknown(program: Program, touch: Touch) -> bool:
    return "*" in map(text_of, touch.keys)


@remembered
def _reads_behind(program: Program, write: Touch, _: tuple[Site, ...]) -> set[Site]:
    return {each.what.site for each in sources_of(program, write) if isinstance(each.what, Touch) and not each.selects}


@remembered
def _routes(program: Program, touch: Touch) -> set[str]:
    """The paths of a request's addresses, without the host and the id at the end."""
    paths = (re.sub(r"^\w+:/[^/]*|[?#].*", "", text_of(key)).strip("*/") for key in touch.keys)
    return {path for path in paths if any(map(str.isalpha, path))}


def _is_for_resuming(program: Program, write: Touch, read: Touch) -> bool:
    """The option is named so, or what is loaded only on request is the very thing that is saved."""
    if _is_named_for_resuming(program, read):
        return True
    site, saving = read.site_in(write.sites[0].scope), write.sites[0]
    if site is None or site.in_loop or program.steps.at(saving) or not named("content-reads", read.site.name):
        return False
    is_optional = not site.scope.paths.dominates(site.node, saving.node)
    is_tried = any(not each.scope.paths.dominates(each.node, each.scope.graph.end) for each in read.sites[1:])
    return (is_optional or (is_tried and _is_unknown(program, write))) and read.site in _reads_behind(
        program, write, write.sites
    )


@remembered
def _is_named_for_resuming(program: Program, read: Touch) -> bool:
    roots = (root for expr in read.access.key for root in program.origins.roots(expr, read.frame))
    return any(named("resume-files", word) for root, at in roots for word in labels_of(at.scope.module.facts, [root]))


def _is_named(topic: str, function: Scope) -> bool:
    owner = snake(function.owner.name) if function.owner else ""
    return named(topic, function.name) or named(topic, f"{snake(function.name)}_{owner}")


def _has_same_client(write: Touch, read: Touch) -> bool:
    """Two unknown tables are the same if they come from one object."""
    members = {_table_member(each.site) for each in (write, read)}
    if len(members) > 1 and "" not in members:
        return False
    if write.access.callee and read.access.callee and write.access.callee.sites:
        return write.access.callee.sites[0] in read.access.callee.sites
    spelt = [
        (each.scope.owner or each.scope.module, spell(each.scope.module.facts, each.receiver))
        for each in (write.site, read.site)
    ]
    return spelt[0] == spelt[1]


def _table_member(site: Site) -> str:
    """`events`, for `db.events.where(...).update(...)`."""
    holder = site.links()[0].receiver
    return holder.name if type(holder) is Attr and not is_this(holder.of) else ""


def _row_changes(write: Touch) -> list[Change]:
    """`row.status = "done"`, before the `commit()` or `save()` that writes it."""
    if write.access.statement or not named("writes-rows", write.site.name):
        return []
    found = [change for site in write.sites[-2:] for change in site.scope.own_changes if change.at <= end_of(site)]
    return [
        change
        for change in found
        if isinstance(change.target, Attr) and (change.members or not named("commits", write.site.name))
    ]


def _rows_filled(write: Touch) -> list[Expr]:
    """`setattr(row, column, value)`, before the `commit()` or `save()` that writes it."""
    earlier = write.site.scope.sites if not write.access.statement and named("writes-rows", write.site.name) else ()
    filling = (each for each in earlier if named("fills-object", each.name) and each.index < write.site.index)
    return [row for each in filling for row in each.call.args[:1]]


def tables_of(program: Program, write: Touch) -> frozenset[str]:
    return write.tables or _tables_of_rows(program, write, write.sites[-3:])


@remembered
def _tables_of_rows(program: Program, write: Touch, sites: tuple[Site, ...]) -> frozenset[str]:
    """A row that was read and then changed goes back to the table that it came from."""
    rows: list[tuple[Expr, Scope]] = [
        (each, write.site.scope) for each in write.access.key if not named("commits", write.site.name)
    ]
    rows += [(change.target.of, change.scope) for change in _row_changes(write) if isinstance(change.target, Attr)]
    rows += [(row, write.site.scope) for row in _rows_filled(write)]
    names = {name for expr, scope in rows for name in program.touches.tables_holding(expr, Frame(scope))}
    sources = (
        [each for expr, scope in rows for each in program.dependence.of(expr, scope, ("id",))] if not names else []
    )
    reads = [
        each.what
        for each in program.dependence.spelt_out(program.suppliers.along(sources, sites), only_ends=True)
        if isinstance(each.what, Touch) and not each.selects
    ]
    return frozenset(names).union(*(read.tables for read in reads))


def changes(program: Program, write: Touch, decider: Decider) -> bool:
    """Whether the write can make a difference to what a step is decided by."""
    read = decider.read
    if write.access.kind != read.access.kind or not is_same_store(program, write, read):
        return False
    if read.access.kind == "table":
        return _changes_rows(program, write, decider)
    if is_view_store(read.access.callee) and not _sets_member(write, decider):
        return False
    if decider.role is Role.WORK:
        # The list that is worked through is only an input, unless it is a part of the state.
        return read.access.kind == "named" or (
            bool(decider.path) and read.access.kind != "service" and not decider.path[0].isdigit()
        )
    if named("folder-tests", read.site.name):
        return False
    return decider.role is Role.TEST or named("content-reads", read.site.name)


def _sets_member(write: Touch, decider: Decider) -> bool:
    """A view keeps its settings and its inputs in the same store as its results."""
    asked, given = members_given(decider.read.site) or set(decider.path[:1]), members_given(write.site)
    return decider.role is not Role.WORK and not (asked and given and asked.isdisjoint(given))


def _changes_rows(program: Program, write: Touch, decider: Decider) -> bool:
    read, statement = decider.read, decider.read.access.statement
    if decider.path and _is_carried(program, write, read, decider.path[0]):
        return False
    written = columns_set(program, write)
    if written is None:
        # A new row changes every test of the table, but takes no row off a work list that comes from it alone.
        is_joined = len(read.tables | tables_of(program, write)) > 1
        if decider.role is not Role.WORK or is_joined or _removes(write):
            return True
        written = _columns_replaced(program, write)
    if decider.role is Role.HISTORY and not decider.path:
        return True
    asked = set(re.findall(r"\w+", statement.condition) if statement else _columns_asked(program, read, False))
    if set(map(snake, decider.path)) & set(map(snake, written)) - {"id"} and decider.role is not Role.WORK:
        return True
    if decider.role is not Role.WORK:
        selected = set(statement.columns if statement else _columns_asked(program, read, True))
        asked |= selected if all(each.isdigit() or named("row-plumbing", each) for each in decider.path) else set()
    return (
        any(not named("row-plumbing", each) for each in set(map(snake, asked)) & set(map(snake, written)))
        or "*" in written
    )


def _is_carried(program: Program, write: Touch, read: Touch, column: str) -> bool:
    """`{ topic: job.topic }`, where the job is the row that was read and nothing assigns its `topic`, is an input."""
    scope = write.site.scope
    links = write.site.links()
    given = [link.call.keywords.get(column) for link in links]
    given += (at.fields.get(column) for link in links for at in scope.parts(*link.arguments) if type(at) is Record)
    values = [each for each in given if each]
    if not values or not all(type(each) is Attr and each.name == column for each in values):
        return False
    if any(program.project.index(scope.module).changes_through(column)):
        return False
    sources = program.suppliers.along(program.dependence.all(values, scope), write.sites)
    found = program.suppliers.settled(sources, program.suppliers.homes([site.scope for site in write.sites]))
    return any(type(each.what) is Touch and each.what.site is read.site and not each.selects for each in found)


def _removes(write: Touch) -> bool:
    return write.access.statement is not None and write.access.statement.removes


def columns_set(program: Program, write: Touch) -> set[str] | None:
    return _columns_set(program, write, write.sites[-3:])


@remembered
def _columns_set(program: Program, write: Touch, _: tuple[Site, ...]) -> set[str] | None:
    """The columns that a write sets, with `*` for those that cannot be seen; or None if it adds or removes rows."""
    if statement := write.access.statement:
        return (
            set(statement.sets) - {"*"} | _columns_given(program, write)
            if "*" in statement.sets
            else set(statement.sets) or None
        )
    if _rows_filled(write):
        return _columns_given(program, write)
    found = {change.member or change.place[1:] for change in _row_changes(write)}
    is_changed_row = found and not any(
        isinstance(root, Result) and program.calls.callees(at.scope.module.sites[root.call]).classes
        for arg in write.site.arguments[:1]
        for root, at in program.origins.roots(arg, write.frame)
    )
    if not is_changed_row and not any(named("updates-rows", link.name) for link in write.site.links()):
        return None
    return found if named("commits", write.site.name) else found | _columns_named(program, write) or None


def _columns_named(program: Program, write: Touch) -> set[str]:
    links = [link for link in write.site.links() if not named("row-filters", link.name)]
    given = (arg for link in links if link.name != "update" or link.receiver for arg in link.arguments)
    labels = list(labels_of(write.site.scope.module.facts, write.site.arguments))
    # UpdateExpression: "SET summary = :text"
    spelt = re.findall(r"\w+", " ".join(labels)) if any(each.startswith("SET ") for each in labels) else []
    return {*spelt, *(key for link in links for key in link.call.keywords)}.union(
        *(_fields_of(program, arg, write.frame) for arg in given)
    )


def _columns_given(program: Program, write: Touch) -> set[str]:
    """`update(id, status="done")`, for a helper that sets whichever columns it is given."""
    frame = write.frame
    if not (site := frame.site) or not frame.above:
        return {"*"}
    return set(site.call.keywords).union(*(_fields_of(program, arg, frame.above) for arg in site.call.args)) or {"*"}


def _columns_replaced(program: Program, write: Touch) -> set[str]:
    """Those of an upsert, which sets them where the row is there already."""
    if statement := write.access.statement:
        return set(statement.columns)
    return _columns_named(program, write) if any(named("upserts", each.name) for each in write.site.links()) else set()


def _fields_of(program: Program, expr: Expr, frame: Frame) -> set[str]:
    found: set[str] = set()
    expr = expr.of if isinstance(expr, Spread) else expr
    for root, at in program.origins.roots(expr, frame):
        if isinstance(root, Record):
            found.update(key for key in root.fields if key != "where")
            found.update(
                each
                for key in ("data", "update", "$set", "$push", "$addToSet", "$inc")
                if key in root.fields
                for each in _fields_of(program, root.fields[key], at)
            )
            found.update("*" for _ in root.rest)
    return found | {change.member for change in program.origins.changes_to(expr, frame.scope) if change.member}


@remembered
def _columns_asked(program: Program, read: Touch, returned: bool) -> set[str]:
    """The names that a query filters on, or those that it returns. `status__in` is `status`."""
    site, scope = read.site, read.site.scope
    holders = {change.place for change in scope.own_changes if site in scope.sites_in(*change.values)}
    later = [each for each in scope.sites if (placed := place_of(each.receiver)) and placed[0] in holders]
    links = [each for link in (site, *later) for each in link.links()]
    links = [link for link in links if named("row-pickers", link.name) is returned]
    given: list[Expr] = []
    for arg in (arg for link in links for arg in link.arguments):
        fields = arg.fields if isinstance(arg, Record) and {"where", "select"} & arg.fields.keys() else None
        given += [arg] if fields is None else [each for key, each in fields.items() if key == "where"]
    # const conditions = [eq(rows.status, "new")]; conditions.push(...)
    given += [
        value
        for part in scope.parts(*given)
        if (placed := place_of(part)) and not placed[1]
        for change in scope.own_changes
        if change.place == placed[0] and change.place not in holders
        for value in change.values
    ]
    words = [*words_of(scope.module.facts, given), *(key for link in links for key in link.call.keywords)]
    return {word.partition("__")[0] for word in words}
