"""What a write holds, and whether it outlives the process."""

from collections.abc import Iterable

from ax_audit.catalog.lookup import expression, named
from ax_audit.database import closure
from ax_audit.effects.keys import role_in, text_of
from ax_audit.effects.program import Program, remembered
from ax_audit.effects.sources import Field, Source
from ax_audit.effects.touches import Touch
from ax_audit.flow.code import Module, Scope, Site
from ax_audit.flow.expressions import last_name, place_of, places_in
from ax_audit.resolve.calls import Chain
from ax_audit.resolve.kinds import Instance, Parameter
from ax_audit.syntax.facts import Attr, Const, Expr, Op


@remembered
def is_volatile(program: Program, touch: Touch) -> bool:
    places = [text_of(key) for key in program.touches.location(touch.access)]
    return bool(places) and all(":memory:" in place for place in places)


def stepping(program: Program, write: Touch) -> list[Site]:
    """The calls on the way to a write that stand in a function with steps. In the last, that way leaves the steps'."""
    return [site for site in write.sites if program.steps.taken_in(site.scope)]


def follows_step(program: Program, way: Chain) -> bool:
    """Whether a call on the way to a write comes after a step of its own function."""
    pairs = ((step, site) for site in way for step in program.steps.taken_in(site.scope) if step is not site)
    return any(site.scope.paths.may_lead_to(step.node, site.node) or is_around(site, step) for step, site in pairs)


def is_around(site: Site, step: Site) -> bool:
    return site.call.end < step.call.start < end_of(site)


def end_of(site: Site) -> int:
    """Where a call has had its effect. For `with transaction():` that is the end of the block."""
    scope = site.scope
    blocks = (scope.module.facts.blocks[at] for at in scope.facts.blocks)
    return next(
        (each.end for each in blocks if each.kind == "with" and site in scope.sites_in(each.test)), site.call.end
    )


def units(sites: Iterable[Site]) -> list[Scope | Module]:
    """The classes, or else the modules, that these calls stand in."""
    return list(dict.fromkeys(site.scope.owner or site.scope.module for site in sites))


def is_deep(way: Iterable[Site]) -> bool:
    """Whether the `stepping` calls of a write lead so far inside a step that it is some other feature's."""
    return len(units(way)) > 2


def is_fresh(write: Touch) -> bool:
    """Whether each start writes under a new name, so that no restart finds it."""
    return bool(write.keys) and all(role_in(key) in ("fresh", "temporary") for key in write.keys)


def is_log(touch: Touch) -> bool:
    """A log, a picture or a sound: something for a person, from which no run continues."""
    places = [*map(text_of, touch.keys), *touch.tables]
    # The name of a field says little where its path is known.
    if not any(char.isalpha() for place in places for char in place):
        places += (last_name(each) for each in touch.access.key if isinstance(each, Attr))
    is_logger = any(named("logs", site.name) for site in touch.sites[:-1])
    return is_logger or any(expression("log-places").search(part) for place in places for part in _telling(place))


def _telling(place: str) -> list[str]:
    """The parts of a path that say what it holds. `review_logs/scores.json` has scores, and `logs/scores.json` not."""
    *folders, leaf = place.lower().split("/")
    is_named = any(map(str.isalpha, leaf.rpartition(".")[0]))
    return [leaf, *(each for each in folders if not is_named or each.strip("._*").isalpha())]


def is_scratch(write: Touch) -> bool:
    """Whether a file is made in the temporary folder under a new name, for some other program to take at once."""
    return bool(write.keys) and all(role_in(key) == "temporary" for key in write.keys)


def is_seed(program: Program, write: Touch) -> bool:
    """Whether a write only sets something up on its first use."""
    is_file = write.access.kind == "file"
    return any(_makes_once(program, site) or (is_file and _seeds(program, site)) for site in write.sites)


@remembered
def _makes_once(program: Program, site: Site) -> bool:
    """`if (!context) context = start()`, and `this.db ??= open()`, for a variable that outlives the call."""
    scope = site.scope
    for change in () if program.steps.taken_in(scope) else scope.own_changes:
        if not change.members and site in scope.sites_in(*change.values) and scope.declaring(change.place) is not scope:
            tests = [branch.test for branch, _ in scope.paths.deciding(site.node)]
            return any(_is_absence(test, change.place) for test in tests)
    return False


def _is_absence(test: Expr, place: str) -> bool:
    match test:
        case Op(op="not", operands=(value,)) | Op(operands=(value, Const(value=None))) | value:
            return place_of(value) == (place, ())


@remembered
def _seeds(program: Program, site: Site) -> bool:
    """`if not path.exists(): save([], path)` before `load(path)` only gives the load something to find."""
    scope, file = site.scope, site.scope.module.facts
    around = scope.sites_in(*scope.tests_around(site.call.block))
    tests = [each for each in around if named("presence-tests", each.name)]
    if not tests or program.steps.taken_in(scope):
        return False

    def inputs(*exprs: Expr | None) -> set[str]:
        """The parameters, fields and changing variables that expressions are made from."""
        made = closure(
            places_in(file, exprs),
            lambda place: places_in(file, (at for each in scope.changes.get(place, ()) for at in each.values)),
        )
        return {each for each in made if each[0] == "." or each in scope.params or _varies(scope, each)}

    path = [each for test in tests for each in test.operands]
    tested = {each for each in places_in(file, path) if each[0] == "." or each in scope.names or each in scope.params}
    later = (each for each in scope.sites if each.index > site.index and scope.paths.leads_to(site.node, each.node))
    is_used = any(tested & places_in(file, each.operands) for each in later if site.call.block != each.call.block)
    return is_used and inputs(*site.operands) <= inputs(*path)


def _varies(scope: Scope, name: str) -> bool:
    """Whether a variable from outside a function may hold more than a constant."""
    home = scope.declaring(name)
    return bool(home and home is not scope and (home.parent or any(at.members for at in home.changes_to(name))))


def is_settings(touch: Touch) -> bool:
    """Configuration, credentials or a lock, which decide much and record no work."""
    names = [name for key in touch.keys if (name := text_of(key).rpartition("/")[2]) != "*"]
    if touch.access.kind == "file" and not names:
        return any(named("settings-savers", site.scope.name) for site in touch.sites)
    names += (name for name in touch.tables if not named("settings-tables", name))
    return bool(names or touch.tables) and all(expression("settings-places").search(name.lower()) for name in names)


def is_request(touch: Touch) -> bool:
    """A call to a service is more often a search or a notice than a save, unless its function is named as one."""
    is_save = any(named("saves", site.scope.name) for site in touch.sites)
    return touch.access.kind in ("backend", "service") and not is_save


def _data(program: Program, write: Touch) -> list[Expr]:
    """What a write is given to store. A rename stores what was written before it, and a commit what was changed."""
    site, access = write.site, write.access
    calls = [link for link in site.links() if not named("row-filters", link.name)]
    if access.moves or not site.arguments:
        calls += [each for each in site.scope.sites if each.index < site.index and program.stores.access(each)]
    found = [arg for call in calls for arg in call.arguments if arg not in access.key or access.kind == "table"]
    if access.kind == "table" and not site.arguments:
        found += [value for change in site.scope.own_changes if change.members for value in change.values]
    return [*found, site.receiver] if site.receiver and (site.receiver not in access.key or not found) else found


def sources_of(program: Program, write: Touch) -> list[Source]:
    """What the stored data depends on, in terms of the function that holds the first of the write's calls."""
    return _sources_along(program, write, write.sites)


@remembered
def _sources_along(program: Program, write: Touch, sites: Chain) -> list[Source]:
    """Touches are equal whatever their calls, so those are a part of the question."""
    found: list[Source] = []
    data = _data(program, write)
    stored = program.dependence.all(data, write.site.scope)
    for depth, site in reversed(list(enumerate(sites))):
        given = data if site is write.site else list(site.arguments)
        # An object that is stored whole holds all of its fields.
        objects = (
            each for arg in given for each in program.values.local.of(arg, site.scope) if isinstance(each, Instance)
        )
        found += (Source(Field(each.of, "")) for each in objects if not program.steps.at(site))
        stored = program.suppliers.along(stored, sites[depth : depth + 2])
        # What is made of reads and constants alone holds nothing of the callers'.
        if stored and all(type(each.what) is Touch for each in stored):
            break
    found += program.suppliers.along(stored, sites[: depth + 1])
    # A callback on the way is given its arguments by a helper that the chain leaves out.
    inner = {site.scope for site in sites if site.scope.is_inline}

    def supplied(source: Source) -> list[Source]:
        is_inner = isinstance(source.what, Parameter) and source.what.function in inner and not source.selects
        return program.suppliers.supplied(source.what, source.path) if is_inner else []

    return program.dependence.spelt_out(closure(found, supplied), only_ends=True)


def is_upkeep(program: Program, write: Touch, call: Site) -> bool:
    """Whether a helper that `call` runs stores only what it has read itself, as when it drains an inbox."""
    if not (below := write.sites[write.sites.index(call) + 1 :]):
        return False
    stored = program.suppliers.along(program.dependence.all(_data(program, write), write.site.scope), below)
    return {type(each.what) for each in program.dependence.spelt_out(stored)} == {Touch}


def is_result(source: Source) -> bool:
    """A step's reply, and not its count of tokens or a test of it."""
    return (
        isinstance(source.what, Site)
        and not source.selects
        and not any(named("bookkeeping", each) for each in source.path)
    )


def holds_result(program: Program, write: Touch) -> bool:
    return _holds_result(program, write, write.sites)


@remembered
def _holds_result(program: Program, write: Touch, _: Chain) -> bool:
    sources = sources_of(program, write)
    homes = program.suppliers.homes([site.scope for site in write.sites])
    objects = {each.what.home for each in sources if isinstance(each.what, Field) and not each.what.name}
    return any(map(is_result, sources)) or any(
        map(is_result, program.suppliers.settled(sources, homes | objects, Site))
    )
