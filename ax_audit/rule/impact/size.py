"""How much work a run holds."""

from collections.abc import Iterator
from posixpath import basename

from ax_audit.catalog.lookup import named
from ax_audit.effects.program import Program, remembered
from ax_audit.flow.code import Scope, Site
from ax_audit.flow.expressions import last_name
from ax_audit.rule.guards.shapes import is_plain, is_tool_loop
from ax_audit.runs.frameworks.graphs import graph_of, is_step
from ax_audit.runs.frameworks.setups import Setup
from ax_audit.runs.passes import pass_of
from ax_audit.runs.run import Run, longest_path

# Points toward high or toward low, and the words that say why.
Signal = tuple[int, str]

_SEVERAL, _FEW, _MANY = 3, 5, 10


def of_size(program: Program, run: Run, included: list[Run]) -> Iterator[Signal]:
    if run.setup and (nodes := _plain_nodes(program, run.setup)):
        yield 1 + (nodes >= _FEW), f"it is a graph of {nodes if nodes > 1 else 'several'} steps"
    elif run.setup or (run.loop and is_tool_loop(program, run)):
        yield 1, "it is an agent's own loop"
        yield from _of_bound(run.bound, "steps") if run.bound else [(1, "the model decides when it ends")]
    elif run.form == "sequence":
        yield from _of_sequence(program, run, included)
    elif run.kind == "loop":
        yield from _of_loop(program, run, included)


def _of_sequence(program: Program, run: Run, included: list[Run]) -> Iterator[Signal]:
    steps = steps_in_a_row(program, run)
    # A run weighs no less for being folded into a sequence, and a small one does not make the sequence long.
    points = {each: sum(signal[0] for signal in of_size(program, each, [])) for each in included}
    if points and points[longest := max(points, key=points.__getitem__)] > 0:
        home = longest.scope.symbol or basename(longest.scope.module.path)
        yield points[longest], "it holds a long run" + ("" if home == run.scope.symbol else f" in `{home}`")
    if steps >= _FEW:
        yield 1, f"it takes up to {steps} steps in all"
    elif not included:
        yield -1, f"it takes only {steps} steps"


def _of_loop(program: Program, run: Run, included: list[Run]) -> Iterator[Signal]:
    steps = steps_in_a_row(program, run)
    holds_run = bool(included) and not all(is_plain(program, site) for site in run.steps)
    if is_heavy := holds_run or steps >= _SEVERAL:
        yield 1, "each pass holds another run" if holds_run else f"each pass takes up to {steps} steps"
    if run.bound is not None:
        yield from (signal for signal in _of_bound(run.bound, "passes") if signal[0] > 0 or not is_heavy)
    elif not is_heavy and _is_one_wave(program, run):
        yield -1, "its calls go out in one wave"
    elif pass_of(program, run).has_items:
        yield 1, "its length follows the input"
    elif run.loop:
        yield 1, "no small cap on its passes was found"


def _of_bound(bound: int, unit: str) -> Iterator[Signal]:
    if bound <= _FEW:
        yield -1, f"it takes at most {bound} {unit}" if bound > 1 else "it does not repeat"
    elif bound >= _MANY:
        yield 1, f"it can take {bound} {unit}"


def _plain_nodes(program: Program, setup: Setup) -> int:
    """How many nodes of a graph take a step, or none where one of them is an agent or runs tools."""
    graph = graph_of(setup)
    nodes = program.steps.nearest(graph.functions)
    steps = (site for node in nodes for site in program.steps.taken_in(node))
    if any(is_step(setup, each) for each in graph.objects) or any(map(program.steps.runs_tools, steps)):
        return 0
    return sum(map(graph.nodes_of, nodes))


def _is_one_wave(program: Program, run: Run) -> bool:
    """`Promise.all(items.map(ask))` or `gather(*(ask(item) for item in items))`, with nothing to hold calls back."""
    scope = run.scope
    gathers = run.gathers()
    # A loop that awaits each item needs no gathering. It must be a comprehension, or start its steps as tasks.
    is_comprehension = run.form == "for" and any(site.call.start < run.start for site in gathers)
    tasks = scope.sites_in(*(each for site in run.sites if named("submits", site.name) for each in site.arguments))
    starts_all = run.sites[0].name == "map" if run.form == "fan-out" else set(run.steps) <= set(tasks)
    if not is_comprehension and not (gathers and starts_all):
        return False
    way = {*scope.family(), *(site.scope for site in program.steps.path(run.steps[0]))}
    names = [site.name for each in way for site in each.sites]
    blocks = (each.module.facts.blocks[at] for each in way for at in each.facts.blocks)
    names += (last_name(part) for block in blocks if block.kind == "with" for part in getattr(block.test, "items", ()))
    return not any(named("throttles", name) for name in names)


@remembered
def steps_in_a_row(program: Program, run: Run) -> int:
    """The most steps on one path through a pass.

    A function that serves only this run counts with all of its steps. One that others call too is a wrapper around the
    model, with its retries and fallbacks, and counts as one.
    """
    counted: dict[Scope, int] = dict.fromkeys(run.scope.enclosing, 1)

    def at(site: Site) -> int:
        own = (each for each in program.calls.runs(site) if program.calls.callers(each) == [site])
        return max((inside(each) for each in own), default=1)

    def inside(function: Scope) -> int:
        if function not in counted:
            counted[function] = 1
            counted[function] = max(1, sum(map(at, longest_path(function, _asking(program, function)))))
        return counted[function]

    if run.setup:
        return max(1, len(program.steps.nearest(graph_of(run.setup).functions)))
    return max(1, sum(map(at, run.longest_path([site for site in run.steps if site not in run.again]))))


def _asking(program: Program, function: Scope) -> list[Site]:
    return [site for site in program.steps.taken_in(function) if program.steps.on_model(site)]
