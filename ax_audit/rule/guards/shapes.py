"""Questions about the shape of one pass, which several guards ask."""

from collections.abc import Iterable

from ax_audit.catalog.lookup import named
from ax_audit.database import Reachable
from ax_audit.effects.program import Program, remembered
from ax_audit.flow.code import Scope, Site
from ax_audit.flow.expressions import labels_of
from ax_audit.runs.frameworks.conditions import is_one_step, is_several_steps, setups_started_by
from ax_audit.runs.passes import Pass
from ax_audit.runs.run import Run, longest_path
from ax_audit.syntax.facts import Const, Exit, Expr, Op, Result


def mentions(topic: str, words: Iterable[str]) -> bool:
    return any(named(topic, word) for word in words if " " not in word)


def on_every_pass(run: Run, site: Site) -> bool:
    """Whether no pass takes a step and comes round without making this call."""
    if site.scope is not run.scope:
        return False
    paths = run.scope.paths
    steps = [step.node for step in run.steps if step.scope is run.scope]
    return (site in run.steps and len(steps) == 1) or (
        not any(
            paths.passes_by(run.first_node, step, [site.node]) and paths.passes_by(step, run.last_node, [site.node])
            for step in steps
        )
        and any(paths.leads_to(site.node, step) or paths.leads_to(step, site.node) for step in steps)
        and paths.leads_to(site.node, run.last_node)
    )


def in_inner_loop(run: Run, site: Site) -> bool:
    return any(loop is not run.loop and loop.head > run.first_node for loop in site.scope.paths.loops_around(site.node))


def ways_out(run: Run) -> list[int]:
    """The nodes at which a pass ends the loop without an error."""
    assert run.loop
    graph, paths = run.scope.graph, run.scope.paths
    inside = ((node, graph.events[node]) for node in range(run.loop.head, run.loop.latch))
    exits = (node for node, event in inside if isinstance(event, Exit) and event.how in ("return", "break"))
    return [node for node in exits if not paths.leads_to(node, run.loop.latch) and paths.leads_to(run.loop.head, node)]


def tests_before(run: Run, node: int) -> list[Expr]:
    """The tests of a pass that decide whether it gets to a node."""
    return [
        branch.test
        for branch, _ in run.scope.paths.deciding(node, run.first_node)
        if branch.block and branch.block.kind == "if"
    ]


def stopping_tests(run: Run) -> list[Expr]:
    """The conditions on which the loop ends."""
    tests = [test for node in ways_out(run) for test in tests_before(run, node)]
    return [run.source, *tests] if run.form == "while" and run.source and not isinstance(run.source, Const) else tests


def is_blank(each: Pass, scope: Scope, test: Expr | None) -> bool:
    """`not reply.strip()` and `reply == ""`."""
    if not isinstance(test, Op) or not each.has_result(test):
        return False
    last = test.operands[-1]
    if isinstance(last, Result):
        return test.op == "not" and scope.module.sites[last.call].name in ("strip", "trim")
    return test.op == "==" and isinstance(last, Const) and last.value == ""


def is_tool_loop(program: Program, run: Run) -> bool:
    """Whether the loop both asks a model and runs its tools."""
    return runs_tools(program, run) and any(map(program.steps.on_model, run.steps))


def runs_tools(program: Program, run: Run) -> bool:
    """Whether the loop itself, rather than an agent that it calls, answers the model's tool calls."""
    if not all(map(program.steps.on_model, run.steps)):
        return True
    scope = run.scope
    tests = [each.test for each in scope.graph.branches if run.first_node <= each.node <= run.last_node]
    # calls = reply.tool_calls, and then: if not calls
    names = {getattr(part, "id", "") for part in scope.parts(*tests)}
    held = [bind.value for name in names for bind in scope.names.get(name, ()) if run.holds(bind.at)]
    words = [*labels_of(scope.module.facts, [*tests, *held]), *(site.name for site in scope.sites_in(*tests, *held))]
    return mentions("tool-requests", words)


def is_plain(program: Program, site: Site) -> bool:
    """Whether a call makes one model call and no more."""
    if step := program.steps.direct(site):
        if step.does == "model":
            return not any(map(is_several_steps, setups_started_by(program, site)))
        return step.does == "agent" and is_one_step(program, site)
    return not _several(program).of(way.function for way in program.steps.below(site))


def runs_agent(program: Program, site: Site) -> bool:
    """Whether a call leads to an agent that acts by itself, or to tools."""
    last = program.steps.path(site)[-1]
    is_agent = program.steps.direct(last) is not None and not is_plain(program, last)
    return is_agent or program.steps.runs_tools(site)


@remembered
def _several(program: Program) -> Reachable[Scope, bool]:
    """The summary that tells the functions with one step from those with more."""

    def expand(function: Scope) -> tuple[list[bool], list[Scope]]:
        steps, paths = program.steps.taken_in(function), function.paths
        direct = [site for site in steps if program.steps.direct(site)]
        # A loop that a step's result can end is taken for a retry.
        repeats = any(
            paths.leads_to(site.node, loop.latch) and not _may_end(function, site, loop.latch)
            for site in steps
            for loop in paths.loops_around(site.node)
        )
        is_several = (
            repeats or len(longest_path(function, steps)) > 1 or not all(is_plain(program, each) for each in direct)
        )
        onward = (each for site in steps if site not in direct for each in program.calls.runs(site))
        return [True] if is_several else [], program.steps.nearest(list(onward))

    return Reachable(expand)


def _may_end(function: Scope, step: Site, latch: int) -> bool:
    events = function.graph.events
    exits = (node for node in range(step.node, latch) if getattr(events[node], "how", "") in ("return", "break"))
    return any(function.paths.leads_to(step.node, node) for node in exits)


def always_steps(program: Program, site: Site) -> bool:
    """A parser that asks the model only to mend bad output does not."""
    if program.steps.direct(site) or not (below := program.steps.below(site)):
        return True
    function = below[0].function
    nodes = [each.node for each in program.steps.taken_in(function)]
    is_repeated = any(each.in_loop for each in program.steps.taken_in(function))
    return is_repeated or not function.paths.passes_by(0, function.graph.end, nodes)


def surely_steps(program: Program, site: Site) -> bool:
    """The same for each function on the way down to the model."""
    return all(always_steps(program, hop) for hop in program.steps.path(site))
