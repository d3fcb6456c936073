"""Gathers how a framework's run is set up: its options, and the calls on its object, wherever they are made."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cached_property

from msgspec import UNSET

from ax_audit.catalog.lookup import named
from ax_audit.catalog.patterns import last_names
from ax_audit.catalog.schema import Condition, Conditions, Library, Patterns, Runner
from ax_audit.durability import bounds
from ax_audit.program.code import Site
from ax_audit.program.expressions import last_name
from ax_audit.program.kinds import Data, Foreign, Instance, Outside, Part, Values, foreign_in, functions_in
from ax_audit.program.origins import Frame, Origin
from ax_audit.program.program import Program
from ax_audit.syntax.facts import Collected, Const, Expr, Items, Name, Record, Spread

_DEEPEST, _MOST_ITEMS = 5, 12


class Options:
    """The options of some calls, by their own names however deeply they are nested.

    `sites` are those calls and the calls of agent libraries, or of `anything`, that made their arguments. `is_open` says that more options may come
    from outside the scanned code.
    """

    def __init__(self, program: Program, sites: list[Site], anything: bool = False) -> None:
        self._program = program
        self._anything = anything
        self.given: dict[str, list[Origin]] = {}
        self.sites: list[Site] = []
        self.is_open = False
        for site in sites:
            self._add_call(site, Frame(site.scope), 0)

    def values(self, *names: str) -> Values:
        given = (origin for name in names for origin in self.given.get(name, ()))
        return tuple(value for expr, frame in given for value in self._program.values.of(expr, frame.scope))

    def _add_call(self, site: Site, frame: Frame, depth: int) -> None:
        if site in self.sites:
            return
        self.sites.append(site)
        callees = self._program.calls.callees(site)
        for name, value in site.call.keywords.items():
            self._add_option(name, value, frame, depth)
        for arg in site.call.args:
            # A bare `tools` in a positional place, and a setter such as `with_checkpointing(store)`.
            if named("tool-lists", last_name(arg)):
                self.given.setdefault("tools", []).append((arg, frame))
            elif site.name.startswith(("with_", "set_")):
                self.given.setdefault(site.name, []).append((arg, frame))
            self._add_value(arg, frame, depth)
        for constructor in callees.functions if callees.classes else ():
            for inner in constructor.sites:
                if inner.name == "__init__":
                    self._add_call(inner, frame.enter(site, constructor), depth)
        for part in self._program.values.of(site.receiver, site.scope):
            if isinstance(part, Part) and part.member:
                self._add_option(part.member, part.expr, Frame(part.scope), depth)
        for earlier in (each for callee in callees.foreign for each in callee.sites):
            self._add_call(earlier, frame.at(earlier.scope), depth)

    def _add_option(self, name: str, value: Expr, frame: Frame, depth: int) -> None:
        if (value, frame) not in self.given.setdefault(name, []):
            self.given[name].append((value, frame))
            if not named("payloads", name):
                self._add_value(value, frame, depth + 1)

    def _add_value(self, expr: Expr, frame: Frame, depth: int) -> None:
        if depth > _DEEPEST or isinstance(expr, Const):
            return
        values = self._program.values.of(expr.of if isinstance(expr, Spread) else expr, frame.scope)
        self.is_open |= isinstance(expr, Spread) and depth < 2 and any(isinstance(each, Outside) for each in values)
        for value in values:
            match value:
                case Part(member=""):
                    self._add_value(value.expr, Frame(value.scope), depth + 1)
                case Part():
                    self._add_option(value.member, value.expr, Frame(value.scope), depth)
                case Data(expr=Record() as record):
                    for name, field in record.fields.items():
                        self._add_option(name, field, frame.at(value.scope), depth)
                    for spread in record.rest:
                        self._add_value(spread, frame.at(value.scope), depth + 1)
                case Data(expr=Items(items=items)):
                    for item in items[:_MOST_ITEMS]:
                        self._add_value(item.of if isinstance(item, Spread) else item, frame.at(value.scope), depth + 1)
                case Data(expr=Collected(item=item)):
                    self._add_value(item, frame.at(value.scope), depth + 1)
                case Foreign(is_object=True):
                    self._add_object(value.sites, frame, depth)
                case Instance(made=Site() as made):
                    self._add_object((made,), frame, depth)

    def _add_object(self, sites: tuple[Site, ...], frame: Frame, depth: int) -> None:
        # The options of an earlier run are not those of the run that is given its result.
        program = self._program
        is_agents = any(
            each.steps or each.runs or each.engine
            for site in sites[:1]
            for known in program.calls.callees(site).known
            for each, _ in known.libraries
        )
        if (is_agents or self._anything) and not any(
            program.steps.direct(site) or program.calls.callees(site).has_role("tools") for site in sites
        ):
            for site in sites:
                self._add_call(site, frame.at(site.scope), depth + 1)


class Setup:
    def __init__(self, program: Program, site: Site, library: Library, runner: Runner) -> None:
        self.program = program
        self.site = site
        self.library = library
        self.runner = runner
        self.made_by = [site, *(each for callee in program.calls.callees(site).foreign for each in callee.sites)]

    @cached_property
    def starts(self) -> list[Site]:
        return self.calls_on(self.runner.start, [self.site]) if self.runner.start else [self.site]

    @cached_property
    def hosts(self) -> list[Site]:
        """The calls that are given the run's object, are made on it, or run the function that holds it."""
        program = self.program
        around = [
            each for scope in self.site.scope.enclosing() for each in scope.module.sites_given.get(scope.index, ())
        ]
        return [
            site
            for site in calls_matching(program, self.site, self.runner.host.calls)
            if site in around or self.site in Options(program, [site]).sites or self._is_on(site, [self.site])
        ]

    @cached_property
    def options(self) -> Options:
        setters = self.calls_on(tuple(self.runner.store.options), self.made_by)
        return Options(self.program, [self.site, *self.starts, *setters])

    def given(self, *names: str) -> list[Origin]:
        """The run's own values for these options, or else its hosts'."""
        own = [origin for name in names for origin in self.options.given.get(name, ())]
        return own or [origin for name in names for origin in self.host_options.get(name, ())]

    @cached_property
    def host_options(self) -> dict[str, list[Origin]]:
        found: dict[str, list[Origin]] = {}
        for site in self.hosts:
            records = [
                (v.expr, v.scope)
                for arg in site.call.args
                for v in self.program.values.of(arg, site.scope)
                if isinstance(v, Data)
            ]
            for record, scope in records:
                for part in scope.parts(record):
                    for name, value in part.fields.items() if isinstance(part, Record) else ():
                        found.setdefault(name, []).append((value, Frame(scope)))
        return found

    def values(self, *names: str) -> Values:
        return tuple(value for expr, frame in self.given(*names) for value in self.program.values.of(expr, frame.scope))

    def calls_on(self, patterns: Patterns, makers: list[Site]) -> list[Site]:
        return [site for site in calls_matching(self.program, self.site, patterns) if self._is_on(site, makers)]

    def _is_on(self, site: Site, makers: list[Site]) -> bool:
        return any(each in makers for callee in self.program.calls.callees(site).foreign for each in callee.sites)

    def holds(self, conditions: Conditions) -> bool:
        return any(self._holds(condition) for condition in conditions)

    def _holds(self, condition: Condition) -> bool:
        if not condition.call:
            return any(self._satisfies(condition, *origin) for origin in self.given(condition.option))
        sites = calls_matching(self.program, self.site, condition.call)
        if not condition.anywhere:
            sites = [site for site in sites if site in self.made_by or self._is_on(site, self.made_by)]
            if not sites and not condition.input and not condition.option:
                return self._decorates(condition.call)
        if condition.input:
            return any(self._takes(site, condition.input) for site in sites)
        if condition.option and sites:
            given = self.given(condition.option) + Options(self.program, sites).given.get(condition.option, [])
            return any(self._satisfies(condition, *origin) for origin in given)
        return bool(sites)

    def _decorates(self, patterns: Patterns) -> bool:
        """`@agent.tool`, with no call."""
        return any(
            value.known.fits(patterns) and any(site in self.made_by for site in value.sites)
            for name in sorted(last_names(patterns)[0])
            for module in self.program.project.mentioning(name, self.site.scope.module)
            for scope in module.scopes
            for decorator in scope.facts.decorators
            for value in foreign_in(self.program.values.of(decorator, scope.parent or scope))
        )

    def _takes(self, site: Site, wanted: str) -> bool:
        first = site.call.args[0] if site.call.args else site.call.keywords.get("input")
        values = self.program.values.of(first, site.scope)
        if wanted == "none":
            return any(isinstance(v, Data) and isinstance(v.expr, Const) and v.expr.value is None for v in values)
        return any(value.known.fits((wanted,)) for value in foreign_in(values))

    def _satisfies(self, condition: Condition, expr: Expr, frame: Frame) -> bool:
        values = self.program.values.of(expr, frame.scope)
        if any(isinstance(value, Data) and isinstance(value.expr, Name) for value in values):
            # Only its type is known so far, and the callers may settle its value.
            roots = self.program.origins.roots(expr, frame)
            values = tuple(Data(root, at.scope) for root, at in roots)
        literals = [value.expr for value in values if isinstance(value, Data)]
        if condition.equals is not UNSET:
            wanted = condition.equals
            if wanted == "empty":
                return bool(values) and len(literals) == len(values) and all(map(_is_empty, literals))
            return any(
                isinstance(each, Const) and each.value == wanted and type(each.value) is type(wanted)
                for each in literals
            )
        if condition.holds:
            return any(
                each.known.fits(condition.holds) for each in foreign_in(values + self.program.values.elements(values))
            )
        if condition.callable:
            return bool(functions_in(values + self.program.values.elements(values)))
        if condition.at_least:
            amount = self.amount(expr, frame)
            return amount is None or amount >= condition.at_least
        return not values or len(literals) < len(values) or not all(map(_is_empty, literals))

    def amount(self, expr: Expr, frame: Frame) -> float | None:
        """A number, the length of a list, or the number in a call such as `stepCountIs(5)`."""
        amounts = []
        for root, at in self.program.origins.roots(expr, frame):
            calls = [site for site in at.scope.sites_in(root) if len(site.call.args) == 1]
            counts = [
                bounds.number(self.program, site.call.args[0], at) for site in calls if named("counts", site.name)
            ]
            if counts:
                amounts.append(counts[0])
            elif isinstance(root, Items) and not (
                isinstance(expr, Name) and bounds.size(self.program, expr, frame) is None
            ):
                amounts.append(bounds.size(self.program, root, at))
            else:
                amounts.append(bounds.number(self.program, root, at))
        return None if None in amounts else max((each or 0 for each in amounts), default=None)

    @cached_property
    def is_several_steps(self) -> bool:
        runner = self.runner
        return not self.holds(runner.unless) and (not runner.when or self.holds(runner.when))

    def arguments(self, wanted: tuple[int | str, ...]) -> Iterator[Origin]:
        """The run's options of these names, and its start calls' arguments at these positions."""
        for each in wanted:
            if isinstance(each, str):
                yield from self.given(each)
            else:
                yield from (
                    (site.call.args[each], Frame(site.scope)) for site in self.starts if each < len(site.call.args)
                )


def _is_empty(literal: Expr) -> bool:
    match literal:
        case Const(value=value) | Items(items=value):
            return not value
        case Record():
            return not literal.fields and not literal.rest
    return False


def calls_matching(program: Program, near: Site, patterns: Patterns) -> list[Site]:
    """The calls that fit one of the patterns, in every file that can affect `near`."""
    home = near.scope.module
    key = (program.project.files[home.path].group, home if home.is_test else None, patterns)
    if key not in program.matching:
        exact, wildcards = last_names(patterns)
        sites: set[Site] = set()
        for name in exact | {word for wildcard in wildcards for word in program.project.words_like(wildcard, home)}:
            for module in program.project.mentioning(name, home):
                sites.update(
                    site
                    for alias in (name, *module.aliases.get(name, ()))
                    for site in module.sites_named.get(alias, ())
                )
        if "__call__" in exact:
            modules = program.project.modules_beside(home)
            sites.update(
                site
                for module in modules
                for site in module.sites
                if named("callable-objects", site.name) or site.name in module.results_bound
            )
        found = [
            site
            for site in sites
            if any(each.known.fits(patterns) and each.known.libraries for each in program.calls.callees(site).foreign)
        ]
        program.matching[key] = sorted(found, key=lambda site: site.order)
    return program.matching[key]


def setups_at(program: Program, site: Site) -> list[Setup]:
    """The framework runs that a call may set up, with one that takes several steps first."""
    if site not in program.setups:
        entries = {
            id(runner): (library, runner)
            for known in program.calls.callees(site).known
            for library, runner in known.builds
        }
        program.setups[site] = [Setup(program, site, *entry) for entry in entries.values() if site.call.form != "jsx"]
    return sorted(program.setups[site], key=lambda setup: not setup.is_several_steps)


def setups_started_by(program: Program, site: Site) -> list[Setup]:
    makers = [site, *(each for callee in program.calls.callees(site).foreign for each in callee.sites)]
    return [setup for maker in makers for setup in setups_at(program, maker)[:1] if site in setup.starts]


def is_one_step(program: Program, site: Site) -> bool:
    setups = setups_started_by(program, site)
    return bool(setups) and not any(setup.is_several_steps for setup in setups)
