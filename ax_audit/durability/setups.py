"""Gathers how a framework's run is set up: its options, and the calls on its object, wherever they are made."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cached_property

from ax_audit.catalog.schema import Argument, Conditions, Library, Patterns, Runner
from ax_audit.durability import conditions
from ax_audit.durability.matching import calls_matching, fits, makers_of
from ax_audit.durability.options import Options, values_at
from ax_audit.program.code import Scope, Site
from ax_audit.program.kinds import Data, Values, foreign_in
from ax_audit.program.origins import Frame, Origin
from ax_audit.program.program import Program
from ax_audit.syntax.facts import Attr, Expr, Record, Spread

__all__ = ["Options", "Setup", "calls_matching", "is_one_step", "setups_at", "setups_started_by"]


class Setup:
    def __init__(self, program: Program, site: Site, library: Library, runner: Runner) -> None:
        self.program = program
        self.site = site
        self.library = library
        self.runner = runner
        self.made_by = [site, *makers_of(program, site)]

    @cached_property
    def starts(self) -> list[Site]:
        return self._direct_starts + self._starts_by_lookup

    @cached_property
    def _direct_starts(self) -> list[Site]:
        return self.calls_on(self.runner.start, [self.site]) if self.runner.start else [self.site]

    @cached_property
    def _starts_by_lookup(self) -> list[Site]:
        """`host.get("writer").start(...)`, where the host was given this object as `writer`."""
        program, patterns = self.program, self.runner.host.lookups
        keys = [key for key, given in self.host_options.items() if self._is_in(given)] if patterns else []
        if not keys:
            return []
        lookups = [
            site
            for site in calls_matching(program, self.site, patterns)
            if site.call.args
            and any(key in keys for key in program.origins.constants(site.call.args[0], Frame(site.scope)) or ())
        ]
        return [site for site in self.calls_on(self.runner.start, lookups) if site not in self._direct_starts]

    def _is_in(self, given: list[Origin]) -> bool:
        return any(self.site in value.sites for value in foreign_in(values_at(self.program, given)))

    @cached_property
    def hosts(self) -> list[Site]:
        """The calls that are given the run's object, are made on it, or run the function that holds it."""
        given_to = self.site.scope.module.sites_given
        around = [each for scope in self.site.scope.enclosing() for each in given_to.get(scope.index, ())]
        return [
            site
            for site in calls_matching(self.program, self.site, self.runner.host.calls)
            if site in around or self.is_on(site, [self.site]) or self.site in _sources(self.program, site)
        ]

    @cached_property
    def options(self) -> Options:
        setters = self.calls_on(self.runner.store.options, self.made_by)
        options = Options(self.program, [self.site, *self._direct_starts, *setters])
        for site in self._starts_by_lookup:
            options.add_arguments(site)
        for name, position in self.runner.positions.items():
            for arg in self.site.call.args[position : position + 1]:
                # `**options` is not itself a store, and any that it holds is already found by name.
                if not (isinstance(arg, Spread) and name in self.runner.store.options):
                    options.given.setdefault(name, []).append((arg, Frame(self.site.scope)))
        for name in self.runner.store.options:
            if name not in options.given and (assigned := list(self._assigned(name))):
                options.given[name] = assigned
        return options

    def _assigned(self, field: str) -> Iterator[Origin]:
        """What start-up code anywhere sets on the run's object: `find_agent(name).checkpointer = saver`."""
        for module in self.program.project.mentioning(field, self.site.scope.module):
            for bind, scope in module.fields_set.get(field, ()):
                if bind.value and isinstance(bind.target, Attr) and self._is_in([(bind.target.of, Frame(scope))]):
                    yield bind.value, Frame(scope)

    @cached_property
    def host_options(self) -> dict[str, list[Origin]]:
        """The fields of the literals that the hosts are given."""
        found: dict[str, list[Origin]] = {}
        for record, scope in (each for site in self.hosts for each in _records_given(self.program, site)):
            for name, value in record.fields.items():
                found.setdefault(name, []).append((value, Frame(scope)))
        return found

    def given(self, *names: str) -> list[Origin]:
        """The run's own values for these options, or else its hosts'."""
        return self.options.origins(*names) or self.given_to_hosts(*names)

    def given_to_hosts(self, *names: str) -> list[Origin]:
        return [origin for name in names for origin in self.host_options.get(name, ())]

    def values(self, *names: str) -> Values:
        return values_at(self.program, self.given(*names))

    def arguments(self, wanted: tuple[Argument, ...]) -> Iterator[Origin]:
        """The run's options of these names, and its start calls' arguments at these positions."""
        for each in wanted:
            if isinstance(each, str):
                yield from self.given(each)
            else:
                yield from ((arg, Frame(site.scope)) for site in self.starts for arg in site.call.args[each : each + 1])

    def calls_on(self, patterns: Patterns, makers: list[Site]) -> list[Site]:
        return [site for site in calls_matching(self.program, self.site, patterns) if self.is_on(site, makers)]

    def is_on(self, site: Site, makers: list[Site]) -> bool:
        return any(each in makers for each in makers_of(self.program, site))

    def holds(self, alternatives: Conditions) -> bool:
        return any(conditions.holds(self, each) for each in alternatives)

    def amount(self, expr: Expr, frame: Frame) -> float | None:
        return conditions.amount(self.program, expr, frame)

    @cached_property
    def is_several_steps(self) -> bool:
        runner = self.runner
        return not self.holds(runner.unless) and (not runner.when or self.holds(runner.when))


def _sources(program: Program, site: Site) -> list[Site]:
    """The calls that made what a call is given."""
    key = ("sources", site)
    if key not in program.matching:
        program.matching[key] = Options(program, [site]).sites
    return program.matching[key]


def _records_given(program: Program, site: Site) -> Iterator[tuple[Record, Scope]]:
    for arg in site.call.args:
        for value in program.values.of(arg, site.scope):
            if isinstance(value, Data):
                yield from ((part, value.scope) for part in value.scope.parts(value.expr) if isinstance(part, Record))


def _is_left_to_launcher(program: Program, site: Site, library: Library, runner: Runner) -> bool:
    """Whether an object has a name that a launcher loads, and the project does not run it itself."""
    top = site.scope.module.top
    bound = (bind.value for name in runner.host.names for bind in top.names.get(name, ()))
    if not any(site in value.sites for expr in bound for value in foreign_in(program.values.of(expr, top))):
        return False
    others = tuple(pattern for each in library.runs if not each.host.names for pattern in each.call)
    runners = (each for each in calls_matching(program, site, others) if fits(program, each, others, library))
    return not any(site in _sources(program, each) for each in runners)


def setups_at(program: Program, site: Site) -> list[Setup]:
    """The framework runs that a call may set up, with one that takes several steps first."""
    if site not in program.setups:
        known = program.calls.callees(site).known if site.call.form != "jsx" else []
        entries = {id(runner): (library, runner) for each in known for library, runner in each.builds}
        program.setups[site] = [
            Setup(program, site, library, runner)
            for library, runner in entries.values()
            if not runner.host.names or _is_left_to_launcher(program, site, library, runner)
        ]
    return sorted(program.setups[site], key=lambda setup: not setup.is_several_steps)


def setups_started_by(program: Program, site: Site) -> list[Setup]:
    makers = [site, *makers_of(program, site)]
    return [setup for maker in makers for setup in setups_at(program, maker)[:1] if site in setup.starts]


def is_one_step(program: Program, site: Site) -> bool:
    setups = setups_started_by(program, site)
    return bool(setups) and not any(setup.is_several_steps for setup in setups)
