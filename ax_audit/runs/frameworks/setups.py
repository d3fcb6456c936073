"""Gathers how a framework's run is set up: its options, and the calls on its object, wherever they are made."""

from collections.abc import Iterator
from functools import cached_property

from ax_audit.catalog.schema import Argument, Library, Patterns, Runner
from ax_audit.effects.program import Program, remembered
from ax_audit.flow.code import Scope, Site
from ax_audit.resolve.imports.versions import Version, version_of
from ax_audit.resolve.kinds import Data, Values, foreign_in
from ax_audit.resolve.origins import Frame, Origin
from ax_audit.runs.frameworks.absence import is_absent
from ax_audit.runs.frameworks.matching import calls_matching, fits, makers_of
from ax_audit.runs.frameworks.options import Options, left_open, values_at
from ax_audit.syntax.facts import Attr, Record, Spread

Callers = tuple[tuple[Scope, Site], ...]


class Setup:
    """With `callers`, it is the set-up that one chain of calls makes of a shared wrapper or factory.

    They are the functions that are entered, each with its call, from the inside out. `place` is the last call.
    """

    def __init__(self, program: Program, site: Site, library: Library, runner: Runner, callers: Callers = ()) -> None:
        self.callers = callers
        self.place = callers[-1][1] if callers else site
        self.frame = _frame(site, callers)
        self.program = program
        self.site = site
        self.library = library
        self.runner = runner
        self.made_by = [site, *makers_of(program, site)]

    def called_by(self, function: Scope, call: Site) -> "Setup":
        return Setup(self.program, self.site, self.library, self.runner, (*self.callers, (function, call)))

    def way_to(self, start: Site) -> list[Site]:
        """A call, and then those of the callers that lead to it."""
        way = [start]
        for function, call in self.callers:
            way += [call] if function in way[-1].scope.enclosing else ()
        return way

    def supplied(self, *names: str) -> list[Scope]:
        """The functions whose callers, past this set-up's own, give it one of these options."""
        found = [function for name in names for function in self.options.suppliers.get(name, ())]
        for origin in self.options.origins(*names):
            found += (each.function for each in left_open(self.program, *origin))
        return list(dict.fromkeys(found))

    def is_before(self, release: str) -> bool:
        """Whether the project's manifest or lock file surely names an earlier release of the library."""
        known = _version(self.program, self.site.scope.module.path, self.library.package or self.library.name)
        wanted = tuple(map(int, release.split(".")))
        return known[: len(wanted)] < wanted[: len(known)]

    def _present(self, given: dict[str, list[Origin]]) -> dict[str, list[Origin]]:
        since = self.library.since
        return {name: each for name, each in given.items() if name not in since or not self.is_before(since[name])}

    @cached_property
    def starts(self) -> list[Site]:
        return self._direct_starts + self._starts_by_lookup

    @cached_property
    def _direct_starts(self) -> list[Site]:
        if not self.runner.start:
            return [self.site]
        return [site for site in self.calls_on(self.runner.start, [self.site]) if self._is_through(site)]

    def _is_through(self, start: Site) -> bool:
        """Whether the object that a call starts may be the one that these callers got."""
        program = self.program
        if not self.callers:
            return True
        ways = [each.via for each in program.calls.callees(start).foreign if self.site in each.sites and each.via]
        if not ways and start.receiver:
            # The factory handed out something that was made from the object: `agent.with_config(...)`.
            roots = program.origins.roots(start.receiver, Frame(start.scope))
            ways = [tuple(each.site for each in frame.chain() if each.site) for _, frame in roots]
        return not ways or any(
            all(
                call in via or program.values.givers[function].keys().isdisjoint(via) for function, call in self.callers
            )
            for via in ways
        )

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
        around = [each for scope in self.site.scope.enclosing for each in given_to.get(scope.index, ())]
        return [
            site
            for site in calls_matching(self.program, self.site, self.runner.host.calls)
            if site in around or self.is_on(site, [self.site]) or self.site in _sources(self.program, site)
        ]

    @cached_property
    def options(self) -> Options:
        setters = self.calls_on(self.runner.store.options, self.made_by)
        options = Options(self.program, [self.site, *self._direct_starts, *setters], frame=self.frame)
        for site in self._starts_by_lookup:
            options.add_arguments(site)
        for name, position in self.runner.positions.items():
            for arg in self.site.call.args[position : position + 1]:
                # `**options` is not itself a store, and any that it holds is already found by name.
                if not (isinstance(arg, Spread) and name in (*self.runner.store.options, *options.given)):
                    options.given.setdefault(name, []).append((arg, self.frame))
        for name in (*self.runner.store.options, *(each for each in self.runner.history if isinstance(each, str))):
            if name not in options.given and (assigned := list(self._assigned(name))):
                options.given[name] = assigned
        options.given = self._present(options.given)
        return options

    def _assigned(self, field: str) -> Iterator[Origin]:
        """What start-up code anywhere sets on the run's object: `find_agent(name).checkpointer = saver`."""
        for change in self.program.project.index(self.site.scope.module).changes_through(field):
            if change.how == "set" and isinstance(change.target, Attr) and change.member == field:
                if self._is_in([(change.target.of, Frame(change.scope))]):
                    yield change.values[-1], Frame(change.scope)

    @cached_property
    def host_options(self) -> dict[str, list[Origin]]:
        """The fields of the literals that the hosts are given."""
        found: dict[str, list[Origin]] = {}
        for record, scope in (each for site in self.hosts for each in _records_given(self.program, site)):
            for name, value in record.fields.items():
                found.setdefault(name, []).append((value, Frame(scope)))
        return self._present(found)

    def given(self, *names: str) -> list[Origin]:
        """The run's own values for these options, or else its hosts'."""
        own = [origin for origin in self.options.origins(*names) if not is_absent(self.program, *origin)]
        return own or self.given_to_hosts(*names)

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
                yield from (
                    (arg, self.frame.at(site.scope)) for site in self.starts for arg in site.call.args[each : each + 1]
                )

    def calls_on(self, patterns: Patterns, makers: list[Site]) -> list[Site]:
        return [site for site in calls_matching(self.program, self.site, patterns) if self.is_on(site, makers)]

    def is_on(self, site: Site, makers: list[Site]) -> bool:
        return any(each in makers for each in makers_of(self.program, site))


def _frame(site: Site, callers: Callers) -> Frame:
    frame: Frame | None = None
    for function, call in reversed(callers):
        frame = _within(call.scope, frame).enter(call, function)
    return _within(site.scope, frame)


def _within(scope: Scope, frame: Frame | None) -> Frame:
    """A closure, or a method of the object that a constructor made, sees that function's frame."""
    return frame if frame and frame.scope is scope else Frame(scope, None, frame)


@remembered
def _version(program: Program, path: str, package: str) -> Version:
    return version_of(program.project.manifests, path, package)


@remembered
def _sources(program: Program, site: Site) -> list[Site]:
    """The calls that made what a call is given."""
    return Options(program, [site]).sites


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


@remembered
def setups_at(program: Program, site: Site) -> list[Setup]:
    """The framework runs that a call may set up."""
    known = program.calls.callees(site).known if site.call.form != "jsx" else []
    entries = {id(runner): (library, runner) for each in known for library, runner in each.builds}
    # `agent.stream().stream` is a part of that run's result, and starts no other.
    earlier = (
        (each for maker in makers_of(program, site) for each in program.calls.callees(maker).known) if entries else ()
    )
    started = [runner for each in earlier for _, runner in each.builds if not runner.start]
    return [
        Setup(program, site, library, runner)
        for library, runner in entries.values()
        if runner not in started
        if not runner.host.names or _is_left_to_launcher(program, site, library, runner)
    ]
