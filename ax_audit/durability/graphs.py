"""Counts the steps of a graph or workflow from its nodes and edges."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from ax_audit.catalog.lookup import named
from ax_audit.durability.passes import is_plain
from ax_audit.durability.sequences import longest_path
from ax_audit.durability.setups import Setup
from ax_audit.durability.waiting import waits
from ax_audit.program.code import LOOPS, Scope, Site
from ax_audit.program.expressions import last_name, words_of
from ax_audit.program.kinds import Data, Foreign, Instance, Values, foreign_in, functions_in
from ax_audit.syntax.facts import Const, Record, Result

_RUNS_AS = ("invoke", "run")


@dataclass
class Graph:
    """`functions` are the nodes' own, and `objects` the library objects that are given as nodes.

    `aliases` are the names under which each is added: one factory's function may be many nodes.
    """

    functions: list[Scope] = field(default_factory=list)
    objects: list[Foreign] = field(default_factory=list)
    names: set[str] = field(default_factory=set)
    sites: list[Site] = field(default_factory=list)
    aliases: dict[Scope | Foreign, set[str]] = field(default_factory=dict)

    def nodes_of(self, node: Scope | Foreign) -> int:
        return len(self.aliases.get(node, ())) or 1


def graph_of(setup: Setup) -> Graph:
    program, runner = setup.program, setup.runner
    graph = Graph(sites=setup.calls_on(runner.nodes, setup.made_by) if runner.nodes else [])
    for site in graph.sites:
        values = _given(setup, site)
        instances = tuple(value for value in values if isinstance(value, Instance))
        functions = program.calls.given(site) + functions_in(program.values.members(instances, "__call__"))
        objects = [value for value in foreign_in(values) if value.sites]
        graph.functions += functions
        graph.objects += objects
        if program.steps.any.nearest(functions) or any(_is_step(setup, each) for each in objects):
            names = _strings(setup, site, site.arguments[:1])
            graph.names.update(names or [function.name for function in functions])
            nodes: list[Scope | Foreign] = [*functions, *objects]
            for node in nodes:
                graph.aliases.setdefault(node, set()).update(names)
    for value in program.values.of(setup.site.receiver, setup.site.scope) if runner.nodes else ():
        for cls in program.calls.classes.lineage(value.of) if isinstance(value, Instance) else ():
            graph.functions += [method for method in cls.children if _is_marked(setup, method)]
    graph.functions = list(dict.fromkeys(graph.functions))
    return graph


def _given(setup: Setup, site: Site) -> Values:
    """A call's arguments, and the elements of those that are lists."""
    evaluator = setup.program.values
    values = tuple(value for arg in site.arguments for value in evaluator.of(arg, site.scope))
    return values + evaluator.elements(tuple(value for value in values if isinstance(value, Data)))


def _is_marked(setup: Setup, method: Scope) -> bool:
    values = (
        value for each in method.facts.decorators for value in setup.program.values.of(each, method.parent or method)
    )
    return any(value.known.fits(setup.runner.nodes) for value in foreign_in(tuple(values)))


def _is_step(setup: Setup, node: Foreign) -> bool:
    runs_as = [node.member(name).known for name in _RUNS_AS]
    return node.known.fits(setup.runner.step_nodes) or any(known.steps or known.starts for known in runs_as)


def _strings(setup: Setup, site: Site, exprs: tuple[object, ...]) -> list[str]:
    values = (value for arg in site.arguments if arg in exprs for value in setup.program.values.of(arg, site.scope))
    return [str(v.expr.value) for v in values if isinstance(v, Data) and isinstance(v.expr, Const) and v.expr.value]


def guard_of_graph(setup: Setup, graph: Graph) -> str | None:
    """A guard, the empty string for a run, or `None` where no node takes a step."""
    program = setup.program
    functions = program.steps.any.nearest(graph.functions)
    objects = {node.sites[-1]: node for node in graph.objects if _is_step(setup, node)}
    if not functions and not objects:
        return None
    steps = [
        site
        for function in functions
        for site in longest_path(function, [s for s in function.sites if program.steps.at(s)])
        * graph.nodes_of(function)
    ]
    is_agent = any(
        node.member("invoke").known.starts or node.known.fits(setup.runner.step_nodes) for node in objects.values()
    )
    is_built_in_loop = any(
        block.kind in LOOPS for site in graph.sites for block in site.scope.blocks_around(site.call.block)
    )
    count = sum(map(graph.nodes_of, functions)) + sum(map(graph.nodes_of, objects.values()))
    if is_agent or is_built_in_loop or _repeats(setup, graph) or count > 2:
        return ""
    if count == 1:
        step = program.steps.direct(steps[0]) if len(steps) == 1 else None
        is_subgraph = step and step.does == "agent" and step.library is setup.library
        return "" if is_subgraph and not is_plain(program, steps[0]) else "single-step"
    pauses = any(waits(program, site) for function in graph.functions for site in function.sites)
    return "" if pauses or len(steps) > 2 or not all(is_plain(program, site) for site in steps) else "short"


def _repeats(setup: Setup, graph: Graph) -> bool:
    """Whether the graph can come back to a node that takes a step."""
    branches = setup.calls_on(setup.runner.edges, setup.made_by)
    if any(site in graph.sites for site in branches):
        return True
    onward = _onward(setup, branches + setup.calls_on(setup.runner.links, setup.made_by))
    for site in graph.sites:
        for source in _strings(setup, site, site.arguments[:1]):
            onward.setdefault(source, set()).update(_jumps(setup, site))
    if any(name in _reached(name, onward) for name in graph.names):
        return True
    routers = (router for site in branches for router in setup.program.calls.given(site))
    if any(named("dispatches", site.name) for router in routers for scope in router.family() for site in scope.sites):
        return True
    # A router from the library, such as the one that sends tool calls to a `tools` node.
    return any(named("tool-routers", last_name(arg)) for site in branches for arg in site.arguments)


def _onward(setup: Setup, edges: list[Site]) -> dict[str, set[str]]:
    """For each node, the names that its edges, or the functions that choose among them, mention."""
    onward: dict[str, set[str]] = {}
    for site in edges:
        targets = {*words_of(site.scope.module.facts, site.arguments[1:]), *_strings(setup, site, site.arguments[1:])}
        for router in setup.program.calls.given(site):
            targets.update(words_of(router.module.facts, [each.value for each in router.facts.exits]))
        for source in _strings(setup, site, site.arguments[:1]):
            onward.setdefault(source, set()).update(targets)
    return onward


def _jumps(setup: Setup, added: Site) -> Iterator[str]:
    """Where a node says that it goes next, with no edge: in its options, or in what it returns."""
    places = [(added.scope, Result(added.index))]
    places += [
        (node, each.value)
        for node in setup.program.calls.given(added)
        for each in node.facts.exits
        if isinstance(each.value, Result)
    ]
    for scope, expr in places:
        for site in scope.sites_in(expr)[:1]:
            options = [site.call.keywords, *(arg.fields for arg in site.call.args if isinstance(arg, Record))]
            targets = [value for each in options for key, value in each.items() if named("jumps", key)]
            yield from words_of(scope.module.facts, targets)


def _reached(name: str, onward: dict[str, set[str]]) -> list[str]:
    reached = list(onward.get(name, ()))
    for each in reached:
        reached += [target for target in onward.get(each, ()) if target not in reached]
    return reached
