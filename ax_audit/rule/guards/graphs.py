"""Tells a graph or workflow whose nodes and edges make too few steps."""

from collections.abc import Iterator

from ax_audit.catalog.lookup import named
from ax_audit.flow.code import Site
from ax_audit.flow.expressions import last_name, words_of
from ax_audit.rule.guards.shapes import is_plain
from ax_audit.rule.guards.waiting import waits
from ax_audit.runs.frameworks.graphs import Graph, is_step, strings_in, texts_among
from ax_audit.runs.frameworks.setups import Setup
from ax_audit.runs.reasons import Reason
from ax_audit.runs.run import longest_path
from ax_audit.syntax.facts import Record, Result


def guard_of_graph(setup: Setup, graph: Graph) -> Reason | None:
    program = setup.program
    functions = program.steps.nearest(graph.functions)
    objects = {node.sites[-1]: node for node in graph.objects if is_step(setup, node)}
    steps = [
        site
        for function in functions
        for site in longest_path(function, program.steps.taken_in(function)) * graph.nodes_of(function)
    ]
    is_agent = any(
        node.member("invoke").known.starts or node.known.fits(setup.runner.step_nodes) for node in objects.values()
    )
    is_built_in_loop = any(site.in_loop for site in graph.sites)
    count = sum(map(graph.nodes_of, functions)) + sum(map(graph.nodes_of, objects.values()))
    if is_agent or is_built_in_loop or _repeats(setup, graph) or count > 2:
        return None
    if count == 1:
        step = program.steps.direct(steps[0]) if len(steps) == 1 else None
        is_subgraph = step and step.does == "agent" and step.library is setup.library
        return None if is_subgraph and not is_plain(program, steps[0]) else Reason.SINGLE_STEP
    pauses = any(waits(program, site) for function in graph.functions for site in function.sites)
    return None if pauses or len(steps) > 2 or not all(is_plain(program, site) for site in steps) else Reason.SHORT


def _repeats(setup: Setup, graph: Graph) -> bool:
    """Whether the graph can come back to a node that takes a step."""
    branches = setup.calls_on(setup.runner.edges, setup.made_by)
    if any(site in graph.sites or site is setup.site for site in branches):
        return True
    onward = _onward(setup, branches + setup.calls_on(setup.runner.links, setup.made_by))
    for site in graph.sites:
        for source in strings_in(setup, site, site.arguments[:1]):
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
        targets = {*words_of(site.scope.module.facts, site.arguments[1:]), *strings_in(setup, site, site.arguments[1:])}
        for router in setup.program.calls.given(site):
            targets.update(words_of(router.module.facts, [each.value for each in router.facts.exits]))
            targets.update(texts_among(setup.program.values.returned(router)))
        for source in strings_in(setup, site, site.arguments[:1]):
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
