"""What a graph or workflow is made of."""

from dataclasses import dataclass, field

from ax_audit.effects.program import Program, remembered
from ax_audit.flow.code import Scope, Site
from ax_audit.resolve.kinds import Data, Foreign, Instance, Values, foreign_in, functions_in
from ax_audit.resolve.routes import decorated_by
from ax_audit.runs.frameworks.matching import makers_of
from ax_audit.runs.frameworks.setups import Setup
from ax_audit.syntax.facts import Const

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
    return _graph_of(setup.program, setup)


def has_steps(setup: Setup) -> bool:
    graph = graph_of(setup)
    return bool(setup.program.steps.nearest(graph.functions)) or any(is_step(setup, node) for node in graph.objects)


@remembered
def _graph_of(program: Program, setup: Setup) -> Graph:
    runner = setup.runner
    graph = Graph(sites=[site for site in setup.calls_on(runner.nodes, setup.made_by) if _is_own(setup, site)])
    for site in graph.sites:
        values = _given(setup, site)
        instances = tuple(value for value in values if isinstance(value, Instance))
        functions = program.calls.given(site) + functions_in(program.values.members(instances, "__call__"))
        functions += decorated_by(site)
        objects = [value for value in foreign_in(values) if value.sites]
        graph.functions += functions
        graph.objects += objects
        if program.steps.nearest(functions) or any(is_step(setup, each) for each in objects):
            names = strings_in(setup, site, site.arguments[:1])
            graph.names.update(names or [function.name for function in functions])
            nodes: list[Scope | Foreign] = [*functions, *objects]
            for node in nodes:
                graph.aliases.setdefault(node, set()).update(names)
    for value in program.values.of(setup.site.receiver, setup.site.scope) if runner.nodes else ():
        for cls in program.calls.classes.lineage(value.of) if isinstance(value, Instance) else ():
            graph.functions += [method for method in cls.children if _is_marked(setup, method)]
    graph.functions = list(dict.fromkeys(graph.functions))
    return graph


def _is_own(setup: Setup, added: Site) -> bool:
    """Two workflows that one client made do not share their nodes."""
    callees = setup.program.calls.callees
    built = [site for site in makers_of(setup.program, added) if any(each.builds for each in callees(site).known)]
    return not built or any(site in setup.made_by for site in built)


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


def is_step(setup: Setup, node: Foreign) -> bool:
    runs_as = [node.member(name).known for name in _RUNS_AS]
    return node.known.fits(setup.runner.step_nodes) or any(known.steps or known.starts for known in runs_as)


def strings_in(setup: Setup, site: Site, exprs: tuple[object, ...]) -> list[str]:
    return texts_among(setup.program.values.all([arg for arg in site.arguments if arg in exprs], site.scope))


def texts_among(values: Values) -> list[str]:
    return [str(v.expr.value) for v in values if isinstance(v, Data) and isinstance(v.expr, Const) and v.expr.value]
