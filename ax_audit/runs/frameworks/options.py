"""Collects the options of a call through variables, factories, spreads and the objects that it is given."""

from ax_audit.catalog.lookup import Known, named
from ax_audit.database import closure
from ax_audit.effects.program import Program
from ax_audit.flow.code import Scope, Site
from ax_audit.resolve.kinds import Data, Foreign, Instance, Parameter, Part, Value, Values, foreign_in
from ax_audit.resolve.origins import Frame, Origin
from ax_audit.runs.frameworks.absence import types_in
from ax_audit.syntax.facts import Collected, Const, Expr, Items, Name, Record, Spread


def values_at(program: Program, origins: list[Origin]) -> Values:
    return tuple(value for expr, frame in origins for value in program.origins.values(expr, frame))


def left_open(program: Program, expr: Expr, frame: Frame) -> list[Parameter]:
    """The parameters that an expression stands for, and that the frame's calls do not fill in."""

    def parameters(values: Values, at: Frame) -> list[tuple[Parameter, Frame]]:
        return [(each, at.at(each.function)) for each in values if isinstance(each, Parameter)]

    def given(each: tuple[Parameter, Frame]) -> list[tuple[Parameter, Frame]]:
        parameter, home = each
        return (
            parameters(program.values.filled_in(parameter, home.site), home.above) if home.site and home.above else []
        )

    found = closure(parameters(program.values.local.of(expr, frame.scope), frame), given)
    return [parameter for parameter, home in found if not home.site]


class Options:
    """The options of some calls, by their own names however deeply they are nested.

    `sites` are those calls, and the calls of agent libraries (or of `anything`) that made their arguments. `is_open`
    says that more options may come from outside the scanned code, and `is_whole` that every spread could be read.
    `suppliers` has, for an option, the functions through whose parameters it came in.
    """

    def __init__(self, program: Program, sites: list[Site], anything: bool = False, frame: Frame | None = None) -> None:
        self._program = program
        self._anything = anything
        self._first = sites[0] if sites else None
        self.given: dict[str, list[Origin]] = {}
        self.sites: list[Site] = []
        self.is_open = False
        self.is_whole = True
        self.suppliers: dict[str, list[Scope]] = {}
        self._seen: set[tuple[Expr, Frame]] = set()
        for site in sites:
            self._add_call(site, frame.at(site.scope) if frame else Frame(site.scope), 0)

    def origins(self, *names: str) -> list[Origin]:
        return [origin for name in names for origin in self.given.get(name, ())]

    def add_arguments(self, site: Site) -> None:
        """A call's own options, without those of the object that it is made on."""
        self._add_arguments(site, Frame(site.scope), 0)

    def _add_call(self, site: Site, frame: Frame, depth: int) -> None:
        if site in self.sites:
            return
        self.sites.append(site)
        callees = self._program.calls.callees(site)
        # What a node was built with is not its graph's.
        if not callees.has_role("nodes"):
            self._add_arguments(site, frame, depth)
        for constructor in callees.functions if callees.classes else ():
            for inner in constructor.sites:
                if inner.name == "__init__":
                    self._add_call(inner, frame.enter(site, constructor), depth)
        for part in self._program.values.of(site.receiver, site.scope):
            if isinstance(part, Part) and part.member:
                self._add_option(part.member, part.expr, frame.at(part.scope), depth)
        # A start may also be made on other objects than the one in question.
        own = [each for each in callees.foreign if self._first in each.sites] or callees.foreign
        for earlier in (maker for each in own for maker in each.sites):
            self._add_call(earlier, frame.at(earlier.scope), depth)

    def _add_arguments(self, site: Site, frame: Frame, depth: int) -> None:
        for name, value in site.call.keywords.items():
            self._add_option(name, value, frame, depth)
        for arg in site.call.args:
            if self._lists_tools(arg, frame):
                self.given.setdefault("tools", []).append((arg, frame))
            elif named("setters", site.name):
                self.given.setdefault(site.name, []).append((arg, frame))
            self._add_value(arg, frame, depth)

    def _lists_tools(self, arg: Expr, frame: Frame) -> bool:
        """`Agent(model, [search])`: a list of tools that is given by position."""
        values = self._program.origins.values(arg, frame)
        lists = tuple(each for each in values if isinstance(each, Data) and isinstance(each.expr, Items))
        items = self._program.values.elements(lists)
        return any(
            isinstance(each, Scope) or (isinstance(each, Foreign) and "tools" in each.known.roles) for each in items
        )

    def _add_option(self, name: str, value: Expr, frame: Frame, depth: int) -> None:
        if (value, frame) not in self.given.setdefault(name, []):
            self.given[name].append((value, frame))
            if not named("payloads", name):
                self._add_value(value, frame, depth + 1)

    def _add_value(self, expr: Expr, frame: Frame, depth: int, replaced: frozenset[str] = frozenset()) -> None:
        if (expr, frame) in self._seen or isinstance(expr, Const):
            return
        self._seen.add((expr, frame))
        values = self._program.origins.values(_unspread(expr), frame)
        if isinstance(expr, Spread) and depth < 2:
            outside = [each for each in values if isinstance(each, Parameter)]
            self.is_open |= False in [self._add_by_name(each, depth) for each in outside]
            self.is_whole &= bool(values) and all(map(_is_read, values))
        suppliers = [each.function for each in left_open(self._program, _unspread(expr), frame) if self._is_given(each)]
        before = {name: len(given) for name, given in self.given.items()} if suppliers else {}
        # A literal that a helper returns is read with the arguments of that call.
        is_far = any(isinstance(each, Data) and each.scope is not frame.scope for each in values)
        homes = dict(self._program.origins.roots(_unspread(expr), frame) if is_far else ())
        for value in values:
            self._add_held(value, homes.get(value.expr, frame) if isinstance(value, Data) else frame, depth, replaced)
        for name, given in self.given.items() if suppliers else ():
            if len(given) > before.get(name, 0):
                self.suppliers.setdefault(name, [])[:0] = suppliers

    def _is_given(self, parameter: Parameter) -> bool:
        """A field that a class fills in for itself comes from no caller."""
        values, function = self._program.values, parameter.function
        givers = values.givers.get(function, {}).items()
        return any(values.local.arguments(site, function, parameter.name, is_handed) for site, is_handed in givers)

    def _add_by_name(self, rest: Parameter, depth: int) -> bool:
        """The `*args` or `**options` of a method that is called on untyped objects. Says whether all were read."""
        method = rest.function
        if not method.parent or not method.parent.is_class or method.is_class or method.name == "__init__":
            return False
        calls = [site for site in self._program.project.index(method.module).sites_named(method.name) if site.receiver]
        if not calls or method.facts.params[method.params[rest.name]].kind not in ("rest", "options"):
            return False
        for site in calls:
            for name, value in site.call.keywords.items():
                self._add_option(name, value, Frame(site.scope), depth)
        return not any(isinstance(arg, Spread) for site in calls for arg in site.call.args)

    def _add_held(self, value: Value, frame: Frame, depth: int, replaced: frozenset[str]) -> None:
        match value:
            case Part(member=""):
                self._add_value(value.expr, frame.at(value.scope), depth + 1)
            case Part() if value.member not in replaced:
                self._add_option(value.member, value.expr, frame.at(value.scope), depth)
            case Data(expr=Record() as record) if record not in types_in(self._program, value.scope.module):
                self._add_record(record, frame.at(value.scope), depth, replaced)
            case Data(expr=Items(items=items)):
                for item in items:
                    self._add_value(_unspread(item), frame.at(value.scope), depth + 1)
            case Data(expr=Collected(item=item)):
                self._add_value(item, frame.at(value.scope), depth + 1)
            case Foreign(is_object=True):
                self._add_object(value.sites, frame, depth)
            case Instance(made=Site() as made):
                self._add_object((made,), frame, depth)

    def _add_record(self, record: Record, frame: Frame, depth: int, replaced: frozenset[str]) -> None:
        for name, field in record.fields.items():
            if name not in replaced:
                self._add_option(name, field, frame, depth)
        for spread in record.rest:
            self._add_value(spread, frame, depth + 1, replaced | _fields_after(spread, record, frame.scope))

    def _add_object(self, sites: tuple[Site, ...], frame: Frame, depth: int) -> None:
        if not sites or not (self._anything or self._is_agent_library(sites[0]) or self._remakes(sites[0])):
            return
        # The options of an earlier run are not those of the run that is given its result.
        if not any(self._program.steps.direct(each) or self._declares_tool(each) for each in sites):
            for site in sites:
                self._add_call(site, frame.at(site.scope), depth + 1)

    def _is_agent_library(self, site: Site) -> bool:
        return any(map(_is_for_agents, self._program.calls.callees(site).known))

    def _remakes(self, site: Site) -> bool:
        """`replace(options, resume=id)`, on an agent library's object."""
        if not site.call.args or not self._program.calls.callees(site).has_role("wraps"):
            return False
        originals = foreign_in(self._program.values.of(site.call.args[0], site.scope))
        return any(each.is_object and _is_for_agents(each.known) for each in originals)

    def _declares_tool(self, site: Site) -> bool:
        return self._program.calls.callees(site).has_role("tools")


def _is_for_agents(known: Known) -> bool:
    return any(each.steps or each.runs or each.engine for each, _ in known.libraries)


def _unspread(expr: Expr) -> Expr:
    return expr.of if isinstance(expr, Spread) else expr


def _is_read(value: object) -> bool:
    return isinstance(value, Part) or (isinstance(value, Data) and isinstance(value.expr, Record | Const))


def _fields_after(spread: Expr, record: Record, scope: Scope) -> frozenset[str]:
    """The fields that surely replace a spread's. Only names have a position, so the first later name tells."""
    start = _position(spread, scope)
    names = list(record.fields)
    for index, field in enumerate(record.fields.values()):
        if 0 <= start < _position(field, scope):
            return frozenset(names[index:])
    return frozenset()


def _position(expr: Expr, scope: Scope) -> int:
    return next((part.at for part in scope.parts(expr) if isinstance(part, Name)), -1)
