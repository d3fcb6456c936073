"""`unstable-run-id`: the checkpoint's key is made fresh at each start and never handed out."""

from collections.abc import Iterable, Iterator

from ax_audit.catalog.lookup import expression, named
from ax_audit.effects.keys import Hole, Template, role_in
from ax_audit.effects.stores import Touch
from ax_audit.flow.code import Scope, Site
from ax_audit.flow.expressions import last_name, place_of, spell, words_of
from ax_audit.program.slices import tests_around
from ax_audit.resolve.origins import Frame
from ax_audit.rule.outcome import Outcome
from ax_audit.rule.warnings.ingredients import (
    calls_among,
    chain_arguments,
    ingredients,
    labels_among,
    operands,
    pieces,
)
from ax_audit.rule.warnings.passing import Passing
from ax_audit.rule.warnings.temp_dir import is_temporary
from ax_audit.syntax.facts import Attr, Const, Expr, Name

_MOST_SCOPES = 60
_DATE_LENGTH = len("2000-01-01")


def unstable_run_id(passing: Passing) -> Outcome | None:
    for keys in _identities(passing):
        sources = [source for key in keys if (source := _fresh_call(key))]
        if sources and len(sources) == len(keys) and all(_Fresh(passing, each).is_lost() for each in set(sources)):
            made = sources[0]
            return passing.warn("unstable-run-id", f"{spell(made.scope.module.facts, made.call.callee)}()", made)
    return None


def _identities(passing: Passing) -> Iterator[list[Template]]:
    """For each thing that tells this run's checkpoint from another's, the templates that it may spell."""
    setup, write, read = passing.run.setup, passing.outcome.write, passing.outcome.read
    yield from passing.locations
    if setup and passing.outcome.reason == "framework-store":
        yield [key for origin in setup.given(*setup.runner.store.id) for key in passing.program.keys.of(*origin)]
    elif write and read and not read.keys and not _selects_range(passing, read):
        written = {_fresh_call(key) for keys in _parameters(passing, write) for key in keys}
        yield from (keys for keys in _parameters(passing, read) if _fresh_call(keys[0]) in written)


def _parameters(passing: Passing, touch: Touch) -> list[list[Template]]:
    parts = touch.site.scope.parts(*chain_arguments(touch.site))
    return [passing.program.keys.of(part, touch.frame) for part in parts if isinstance(part, Name | Attr)]


def _selects_range(passing: Passing, read: Touch) -> bool:
    """In `WHERE due < now` the clock is a bound, not a key."""
    labels = labels_among(ingredients(passing.program, chain_arguments(read.site), read.frame))
    return any(expression("ranges").search(label) for label in labels)


def _fresh_call(key: Template) -> Site | None:
    holes = [piece for piece in pieces(key) if isinstance(piece, Hole)]
    # A new folder in the temporary one has a warning of its own.
    folders = [hole.source for hole in holes if hole.role == "temporary" and is_temporary(key)]
    sources = (hole.source for hole in holes if hole.role == "fresh" and hole.source not in folders)
    return next((source for source in sources if isinstance(source, Site)), None)


class _Fresh:
    """The value of a call that gives something new each time."""

    def __init__(self, passing: Passing, made: Site) -> None:
        self._passing = passing
        self._program = passing.program
        self._made = made

    def is_lost(self) -> bool:
        return not (self._is_fallback() or self._is_date() or self._is_handed_out())

    def _is_in(self, exprs: Iterable[Expr | None], scope: Scope) -> bool:
        return self._made in calls_among(ingredients(self._program, exprs, Frame(scope)))

    def _is_fallback(self) -> bool:
        """`getenv("RUN", new_id())`, or `if run_id is None: run_id = new_id()`."""
        scope = self._made.scope
        if any(named("defaulting", site.name) and self._is_in(site.arguments[1:], scope) for site in scope.sites):
            return True
        holders = {last_name(bind.target) for bind in scope.facts.binds if self._is_in([bind.value], scope)}
        return not holders.isdisjoint(words_of(scope.module.facts, tests_around(scope, self._made.call.block)))

    def _is_date(self) -> bool:
        """A key that names only the day is the same after a restart."""
        scope = self._made.scope
        return any(
            _keeps_only_date(site) and (site is self._made or self._is_in([site.receiver], scope))
            for site in scope.sites
        )

    def _is_handed_out(self) -> bool:
        """Whether the value is shown, stored or returned to the outside, so that someone can give it back."""
        home = self._made.scope
        scopes = list(dict.fromkeys([*home.family(), self._passing.run.scope, *(home.owner or home).family()]))
        for scope in scopes:
            if self._is_kept_outside(scope) or any(map(self._gives_out, scope.sites)):
                return True
            onward = [function for site in scope.sites for function in self._given_to(site)]
            if self._is_in((each.value for each in scope.facts.exits), scope):
                if not (callers := self._program.calls.direct_callers(scope)) and not _is_default(scope):
                    return True
                onward += [each for site in callers for each in self._sharing(site.scope)]
            scopes += [each for each in dict.fromkeys(onward) if each not in scopes]
            if len(scopes) > _MOST_SCOPES:
                return True
        return False

    @staticmethod
    def _sharing(scope: Scope) -> Iterator[Scope]:
        """The functions that can see a function's variables and fields."""
        return (scope.owner or scope).family()

    def _given_to(self, site: Site) -> list[Scope]:
        functions = self._program.calls.callees(site).functions
        is_given = functions and self._is_in(site.arguments, site.scope)
        return [each for function in functions for each in function.family()] if is_given else []

    def _gives_out(self, site: Site) -> bool:
        program = self._program
        if not (access := program.stores.access(site)):
            is_outlet = named("hands-out", site.name) or program.calls.callees(site).is_outside
            return is_outlet and not program.steps.direct(site) and self._is_in(site.arguments, site.scope)
        if not access.writes or not self._is_in(
            (each for each in operands(site) if each not in access.key), site.scope
        ):
            return False
        # A copy inside the checkpoint, or beside it under the same key, is lost with it.
        write, read = program.stores.touch(access, Frame(site.scope)), self._passing.outcome.read
        return not (read and write.is_same_store(read)) and not any(role_in(key) == "fresh" for key in write.keys)

    def _is_kept_outside(self, scope: Scope) -> bool:
        """`response.headers["run"] = run_id`, on an object that is not this function's own."""
        return any(
            (placed := place_of(bind.target))
            and placed[1]
            and (placed[0] in scope.params or scope.defines(placed[0]))
            and self._is_in([bind.value], scope)
            for bind in scope.facts.binds
        )


def _is_default(scope: Scope) -> bool:
    """`field(default_factory=lambda: ...)` in a class's body returns to that class alone."""
    return bool(scope.parent and scope.parent.is_class and scope.module.sites_given.get(scope.index))


def _keeps_only_date(site: Site) -> bool:
    literals = [arg.value for arg in site.arguments if isinstance(arg, Const)]
    is_format = any(isinstance(each, str) and expression("date-formats").fullmatch(each) for each in literals)
    is_cut = literals == [0, _DATE_LENGTH] and any(
        named("timestamps", each.name) for each in site.scope.sites_in(site.receiver)
    )
    return is_format or is_cut or (site.receiver is not None and named("dates", site.name))
