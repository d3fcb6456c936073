"""The edges of the call graph that are no calls: to listeners, a queue's drainer, and a library object's parts."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ax_audit.catalog.lookup import named
from ax_audit.database import Reachable, closure, memo
from ax_audit.flow.code import Scope, Site
from ax_audit.flow.expressions import ALTERING, last_name, place_of, places_in, spell
from ax_audit.resolve.calls import Calls
from ax_audit.resolve.index import Index
from ax_audit.resolve.kinds import (
    WIDEST,
    Data,
    Foreign,
    Instance,
    Parameter,
    Part,
    Value,
    Values,
    foreign_in,
    functions_in,
    widened,
)
from ax_audit.syntax.facts import Attr, Choice, Collected, Const, Expr, Items, Name, Record, Result, Spread

NODE, LISTENER, TOOL = "node", "listener", "tool"


class Link(NamedTuple):
    """A function that a call sets going. `role` is one of the three above, or else the option that it is given as."""

    function: Scope
    role: str


class Links:
    def __init__(self, calls: Calls) -> None:
        self._calls = calls
        self._values = calls.values
        self._of = memo(self._find)
        self._given = memo(self._find_given)
        self._contents = Reachable(self._expand)
        self._split = memo(self._find_split)
        self._holders = memo(self._find_holders)
        self._is_step = memo(self._find_is_step)
        self._nodes = memo(self._find_nodes)
        self._starting = memo(self._find_starting)
        self._listening = memo(self._find_listening)
        self._takers = memo(_takers)
        self._installed = memo(self._find_installed)
        self._settings = memo(self._find_settings)

    def of(self, site: Site) -> list[Link]:
        may_link = self._calls.callees(site).is_listed or site.name in ALTERING or named("emits", site.name)
        return self._of(site) if may_link else []

    def _find(self, site: Site) -> list[Link]:
        callees = self._calls.callees(site)
        if self._is_step(site):
            settings = self._settings(self._calls.link(site.scope.module))
            found = self.parts([site, *(each for callee in callees.foreign for each in callee.sites)])
            return found + [each for callee in callees.foreign[:1] for each in settings.get(callee.path[0], ())]
        if named("emits", site.name) and site.call.args and (event := _event(site)):
            return self._listening(self._calls.link(site.scope.module)).get(event, [])
        return [Link(each, LISTENER) for each in self._drainers(site)] if ALTERING.get(site.name) == "add" else []

    def parts(self, makers: list[Site]) -> list[Link]:
        """What these calls of a library are given, however deep in its other objects, and the nodes added to them."""
        return list(dict.fromkeys(link for each in self._makings(makers) for link in self._given(*each)[0]))

    def behind(self, step: Site) -> list[Site]:
        """The calls that made the library objects which a step uses: its client, and a framework's model."""
        callees = (*self._calls.callees(step).foreign, *self._calls.handed_foreign(step))
        return [site for site, _ in self._makings([step, *(each for callee in callees for each in callee.sites)])]

    def _makings(self, makers: list[Site]) -> list[tuple[Site, str]]:
        nodes = self._nodes(self._calls.link(makers[0].scope.module))
        waiting = [(site, "") for site in makers] + [(each, NODE) for site in makers for each in nodes.get(site, ())]
        return closure(waiting, lambda each: self._given(*each)[1])

    def siblings(self, node: Scope) -> list[Scope]:
        """The nodes of the graphs that a function is a node of. What one returns, the next is given."""
        graphs = self._nodes(self._calls.link(node.module)).values()
        members = ([link.function for site in sites for link in self._given(site, NODE)[0]] for sites in graphs)
        return [each for functions in members if node in functions for each in functions]

    def starting(self, function: Scope) -> list[Site]:
        """The steps that call a function from inside a library, and give it what they have made."""
        return self._starting(self._calls.link(function.module)).get(function, [])

    def _find_starting(self, index: Index) -> dict[Scope, list[Site]]:
        found: dict[Scope, list[Site]] = {}
        steps = list(filter(self._is_step, self._calls.catalogued(index)))
        for site in steps:
            for link in self.of(site):
                found.setdefault(link.function, []).append(site)
        # result.toUIMessageStream({ onFinish }), createUIMessageStream({ execute, onFinish }), agent.subscribe(save)
        for host in (site for site in self._calls.catalogued(index) if self._calls.callees(site).has_role("hosts")):
            made, inside = self._makers(host), self._calls.given(host)
            near = [each for each in steps if each.scope in inside or made & {each, *self._makers(each)}]
            for link in self._given(host, "")[0]:
                found.setdefault(link.function, []).extend(near)
        return found

    def _makers(self, site: Site) -> set[Site]:
        return {each for callee in self._calls.callees(site).foreign for each in callee.sites}

    def _find_nodes(self, index: Index) -> dict[Site, list[Site]]:
        found: dict[Site, list[Site]] = {}
        for site in self._calls.catalogued(index):
            for callee in self._calls.callees(site).foreign:
                for maker in callee.sites[:1] if "nodes" in callee.known.roles else ():
                    found.setdefault(maker, []).append(site)
        return found

    def _find_given(self, site: Site, role: str) -> tuple[list[Link], list[tuple[Site, str]]]:
        """The functions among a call's arguments, and the calls that made the library objects among them."""
        role = TOOL if self._calls.callees(site).has_role("tools") else role
        given = [("", arg) for arg in site.call.args] + list(site.call.keywords.items())
        if self._is_step(site) and not any(each.starts or each.builds for each in self._calls.callees(site).known):
            # One request to a model runs no tools, and the rest of what it is handed whole is its body.
            given = [(key, arg) for key, arg in given if (key or type(arg) is Record) and not named("tool-lists", key)]
        return self._sorted([each for key, arg in given for each in self._held(arg, site.scope, role, key)])

    def _sorted(self, starts: list[tuple[Value, str]]) -> tuple[list[Link], list[tuple[Site, str]]]:
        return self._split(self._contents.bits(starts))

    def _find_split(self, bits: int) -> tuple[list[Link], list[tuple[Site, str]]]:
        found = sorted(self._contents.items(bits), key=lambda each: (each[0].order, each[1]))
        links = [Link(each, role) for each, role in found if isinstance(each, Scope)]
        return links, [(each, role) for each, role in found if isinstance(each, Site)]

    def _expand(self, part: tuple[Value, str]) -> tuple[list[tuple[Scope | Site, str]], list[tuple[Value, str]]]:
        """The functions that a value is, or the calls that made it; and the values inside it."""
        value, role = part
        own: Sequence[Scope | Site] = ()
        if type(value) is Scope and not value.is_class:
            own = [value]
        elif type(value) is Instance and value.made:
            methods = (each for cls in self._calls.classes.lineage(value.of) for each in cls.children)
            own = [each for each in methods if each.name != "__init__" and not each.is_class]
        elif type(value) is Foreign and value.is_object and not any(map(self._is_step, value.sites)):
            is_for_models = any(library.steps or library.runs for library, _ in value.known.libraries)
            own = [each for each in value.sites if is_for_models or each.name[:1].isupper()]
        return [(each, role) for each in own], list(self._inside(value, role))

    def _find_is_step(self, site: Site) -> bool:
        return any(known.steps or known.starts for known in self._calls.callees(site).known)

    def _held(self, expr: Expr, scope: Scope, role: str, key: str) -> list[tuple[Value, str]]:
        if named("payloads", key):
            return []
        role = role if role in (TOOL, NODE) else TOOL if named("tool-lists", key) else key or role
        local = self._values.local.of(expr.of if type(expr) is Spread else expr, scope)
        if key and not named("parts", key) and (role != TOOL or named("schemas", key)):
            # Other options are data, unless they are seen to be functions.
            local = tuple(each for each in local if isinstance(each, (Scope, Foreign, Instance)))
        found = [
            *(each for value in local if type(value) is Parameter for each in self._holders(value)),
            *filter(_may_hold_function, local),
        ]
        # A record's own keys say what its parts are.
        inner = role if role in (TOOL, NODE) else ""
        kept = (*_unless_data(widened(found)), *self._installed_on(expr, scope))
        return [(each, inner if type(each) is Data and type(each.expr) is Record else role) for each in kept]

    def _find_holders(self, parameter: Parameter) -> Values:
        given = self._values.callable if self._values.is_bag(parameter) else self._values.given
        return _unless_data(tuple(filter(_may_hold_function, given(parameter))))

    def _installed_on(self, expr: Expr, scope: Scope) -> Iterator[Scope]:
        """The functions that helpers have put on an object: `http_client=caching(Client())`."""
        for each, home in closure([(expr, scope)], lambda at: _assigned(*at)):
            for helper in self._calls.callees(home.module.sites[each.call]).functions if type(each) is Result else ():
                yield from self._installed(helper)

    def _find_installed(self, helper: Scope) -> list[Scope]:
        """`client.send = answer`, on what a function returns or on a part of that."""
        returned = {each.value.id for each in helper.facts.exits if each.how == "return" and type(each.value) is Name}

        def sources(name: str) -> set[str]:
            return places_in(helper.module.facts, (bind.value for bind in helper.names.get(name, ())))

        changes = (each for each in helper.alterations if each.how == "set" and each.member)
        values = [each.values[-1] for each in changes if returned.intersection(closure([each.place], sources))]
        return functions_in(self._values.local.all(values, helper))

    def _find_settings(self, index: Index) -> dict[str, list[Link]]:
        """The functions that are assigned to the options of each library's module: `litellm.client_session = ...`."""
        found: dict[str, list[Link]] = {}
        for change in (change for scope in index.scopes for change in scope.alterations):
            if change.how == "set" and type(change.target) is Attr and change.scope.defines(change.place):
                for module in foreign_in(self._values.local.of(change.target.of, change.scope)):
                    held = self._held(change.values[-1], change.scope, "", change.member)
                    links, makers = self._sorted(held) if module.known.is_library else ([], [])
                    links += self.parts([site for site, _ in makers]) if makers else ()
                    found.setdefault(module.path[0], []).extend(links)
        return found

    def _inside(self, value: Value, role: str) -> Iterator[tuple[Value, str]]:
        match value:
            case Part():
                yield from self._held(value.expr, value.scope, role, value.member)
            case Data(expr=Record(fields=fields, rest=rest)):
                for key, expr in (*fields.items(), *(("", each) for each in rest)):
                    yield from self._held(expr, value.scope, role, key)
            case Data(expr=Items() | Collected()):
                yield from ((each, role) for each in self._values.elements((value,)))

    def _find_listening(self, index: Index) -> dict[str, list[Link]]:
        found: dict[str, list[Link]] = {}
        for site in (each for name in ("on", "once", "addListener", "subscribe") for each in index.sites_named(name)):
            if len(site.call.args) > 1 and (event := _event(site)):
                functions = functions_in(self._values.of(site.call.args[-1], site.scope))
                found.setdefault(event, []).extend(Link(each, LISTENER) for each in functions)
        return found

    def _drainers(self, site: Site) -> Iterator[Scope]:
        """The functions that take things off the queue that a call adds to: a field, or a module's variable."""
        scope = site.scope
        if not (placed := place_of(site.receiver)) or placed[1]:
            return
        home = scope.owner if placed[0].startswith(".") else scope.declaring(placed[0])
        if home is None or home is scope:
            return
        yield from (other for other in self._takers(home).get(placed, ()) if other is not scope)


def _takers(home: Scope) -> dict[object, dict[Scope, None]]:
    """The functions inside a class or a module that take something off each place."""
    found: dict[object, dict[Scope, None]] = {}
    for site in (site for scope in home.family() for site in scope.sites):
        if site.receiver and named("takes-off", site.name) and len(site.arguments) < 3:
            found.setdefault(place_of(site.receiver), {})[site.scope] = None
    return found


def _assigned(expr: Expr, scope: Scope) -> list[tuple[Expr, Scope]]:
    """What a variable, or a choice, may stand for."""
    if type(expr) is Name and (home := scope.declaring(expr.id)):
        return [(bind.value, home) for bind in home.reaching(expr, scope)[0] if bind.value]
    return [(each, scope) for each in expr.options] if type(expr) is Choice else []


def _unless_data(holders: Values) -> Values:
    """What may be any of very many things is data, and no part that a library is built from."""
    return holders if len(holders) <= WIDEST else tuple(functions_in(holders))


def _may_hold_function(value: Value) -> bool:
    if type(value) is Data:
        return isinstance(value.expr, (Record, Items, Collected))
    return value.is_object if type(value) is Foreign else isinstance(value, (Scope, Part, Instance))


def _event(site: Site) -> str:
    """`"turn"`, or `Events.Turn`."""
    event = site.call.args[0]
    if isinstance(event, Const):
        return str(event.value)
    is_constant = isinstance(event, Attr) and last_name(event.of)[:1].isupper()
    return spell(site.scope.module.facts, event) if is_constant else ""
