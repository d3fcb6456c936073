"""`unstable-run-id`: the checkpoint's key is made fresh at each start and never handed out."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from ax_audit.catalog.lookup import expression, named
from ax_audit.database import closure
from ax_audit.effects.keys import Hole, Template, role_in
from ax_audit.effects.program import Program, remembered
from ax_audit.effects.touches import Touch
from ax_audit.flow.code import Scope, Site
from ax_audit.flow.expressions import children, labels_of, last_name, places_in, spell
from ax_audit.rule.outcome import Outcome
from ax_audit.rule.warnings.ingredients import given_to, pieces
from ax_audit.rule.warnings.passing import Passing
from ax_audit.rule.warnings.temp_dir import is_temporary
from ax_audit.runs.reasons import Reason
from ax_audit.syntax.facts import Attr, Const, Expr, Name, Result

_DATE_LENGTH = len("2000-01-01")


def unstable_run_id(passing: Passing) -> Outcome | None:
    for keys in _identities(passing):
        sources = [source for key in keys if (source := _fresh_call(key))]
        if sources and len(sources) == len(keys) and all(_Fresh(passing).is_lost(each) for each in sources):
            made = sources[0]
            subject = f"{spell(made.scope.module.facts, made.call.callee)}()"
            return passing.warn(Reason.UNSTABLE_RUN_ID, subject, made) if passing.is_only_state else None
    return None


def _identities(passing: Passing) -> Iterator[list[Template]]:
    """For each thing that tells this run's checkpoint from another's, the templates that it may spell."""
    setup, write, read = passing.run.setup, passing.outcome.write, passing.outcome.read
    yield from passing.locations
    if setup and passing.outcome.reason is Reason.FRAMEWORK_STORE:
        yield [key for origin in setup.given(*setup.runner.store.id) for key in passing.program.keys.of(*origin)]
    elif write and read and not read.keys and not _selects_range(passing, read):
        written = {_fresh_call(key) for keys in _parameters(passing, write) for key in keys}
        yield from (keys for keys in _parameters(passing, read) if _fresh_call(keys[0]) in written)


def _parameters(passing: Passing, touch: Touch) -> list[list[Template]]:
    parts = touch.site.scope.parts(*given_to(passing.program, touch))
    return [passing.program.keys.of(part, touch.frame) for part in parts if isinstance(part, Name | Attr)]


def _selects_range(passing: Passing, read: Touch) -> bool:
    """In `WHERE due < now` the clock is a bound, not a key."""
    labels = [*labels_of(read.site.scope.module.facts, given_to(passing.program, read)), *read.site.call.keywords]
    labels += [read.access.statement.condition] if read.access.statement else []
    return any(map(expression("ranges").search, labels))


def _fresh_call(key: Template) -> Site | None:
    holes = [piece for piece in pieces(key) if isinstance(piece, Hole)]
    # A new folder in the temporary one has a warning of its own.
    folders = [hole.source for hole in holes if hole.role == "temporary" and is_temporary(key)]
    sources = (hole.source for hole in holes if hole.role == "fresh" and hole.source not in folders)
    return next((source for source in sources if isinstance(source, Site)), None)


class _Place(NamedTuple):
    """A variable of a function or a module, or a field of a class."""

    home: Scope
    name: str


# What may hold the value: a call's result, or a place. `None` is someone who could give it back after a restart.
_Holder = Site | _Place | None


class _Fresh:
    """Follows a new value forwards."""

    def __init__(self, passing: Passing) -> None:
        self._passing = passing
        self._program = passing.program

    def is_lost(self, made: Site) -> bool:
        holders: list[_Holder] = [made]
        return not _keeps_only_date(made) and None not in closure(holders, self._onward)

    def _onward(self, holder: _Holder) -> Iterator[_Holder]:
        for scope in self._seeing(holder) if holder else ():
            if (holder.name if isinstance(holder, _Place) else holder) not in _parts_of(self._program, scope):
                continue
            for site in scope.sites:
                if given := [each for each in site.operands if _mentions([each], holder, scope)]:
                    yield from self._through(site, given)
            for change in scope.own_changes:
                if _mentions(change.values, holder, scope):
                    home = scope.owner if change.place[0] == "." or scope.is_class else scope.declaring(change.place)
                    # `if run_id is None: run_id = new_id()`, and `response.headers["run"] = run_id`
                    is_fallback = change.place in places_in(scope.module.facts, scope.tests_around(change.event.block))
                    is_outside = change.members and (change.place in scope.params or scope.defines(change.place))
                    yield None if is_fallback or is_outside or not home else _Place(home, change.place.lstrip("."))
            if _mentions((each.value for each in scope.facts.exits), holder, scope):
                # field(default_factory=lambda: new_id())
                makers = scope.module.sites_given.get(scope.index) if scope.parent and scope.parent.is_class else None
                callers = makers or self._program.calls.callers(scope)
                yield from callers if callers else (None,)
        if isinstance(holder, _Place) and holder.home.is_class:
            yield from self._program.project.index(holder.home.module).sites_named(holder.home.name)

    def _seeing(self, holder: Site | _Place) -> list[Scope]:
        if isinstance(holder, Site):
            return [holder.scope]
        if holder.home.parent and not holder.home.is_class:
            return holder.home.family()
        file = self._program.project.files[holder.home.module.path]
        return [scope for each in (file, *file.importers) if not each.source.is_test for scope in each.module.scopes]

    def _through(self, site: Site, given: list[Expr]) -> Iterator[_Holder]:
        program, callees = self._program, self._program.calls.callees(site)
        if access := program.stores.access(site):
            if access.writes and any(each not in access.key and each is not site.receiver for each in given):
                yield from [] if self._is_lost_with(program.touches.settled(program.touches.at(access))) else [None]
        elif callees.functions and not callees.classes:
            for function in callees.functions:
                for name in function.params:
                    if not set(given).isdisjoint(program.values.local.arguments(site, function, name, False)):
                        yield _Place(function, name)
        elif not program.steps.direct(site):
            is_default = named("defaulting", site.name) and not set(given).isdisjoint(site.arguments[1:])
            is_shown = (named("hands-out", site.name) or callees.is_outside) and given != [site.receiver]
            yield None if is_default or is_shown or _keeps_only_date(site) else site

    def _is_lost_with(self, write: Touch) -> bool:
        """A copy inside the checkpoint, or beside it under the same key, is lost with it."""
        read = self._passing.outcome.read
        return bool(read and self._passing.is_same(write, read)) or any(role_in(key) == "fresh" for key in write.keys)


@remembered
def _parts_of(program: Program, scope: Scope) -> set[str | Site]:
    """The calls of a function, and the names that it uses."""
    exprs = [*(each for site in scope.sites for each in site.operands), *(each.value for each in scope.facts.exits)]
    exprs += (value for change in scope.own_changes for value in change.values)
    return {*scope.sites, *map(last_name, closure(filter(None, exprs), children))}


def _mentions(exprs: Iterable[Expr | None], holder: _Holder, scope: Scope) -> bool:
    """Whether a holder is a part of the expressions, and not only of a call in them."""
    parts = closure((each for each in exprs if each), children)
    if not isinstance(holder, _Place):
        return any(isinstance(part, Result) and scope.module.sites[part.call] is holder for part in parts)
    home, name = holder
    return any(
        last_name(part) == name
        and (home.is_class or not home.parent if isinstance(part, Attr) else _names(scope, name, home))
        for part in parts
    )


def _names(scope: Scope, name: str, home: Scope) -> bool:
    return scope.declaring(name) is home or (not home.parent and scope.defines(name))


def _keeps_only_date(site: Site) -> bool:
    """A key that names only the day is the same after a restart."""
    literals = [arg.value for arg in site.arguments if isinstance(arg, Const)]
    is_format = any(isinstance(each, str) and expression("date-formats").fullmatch(each) for each in literals)
    is_cut = literals == [0, _DATE_LENGTH] and any(
        named("timestamps", each.name) for each in site.scope.sites_in(site.receiver)
    )
    return is_format or is_cut or (site.receiver is not None and named("dates", site.name))
