"""Tells a loop that hands independent jobs on, or serves them as they come in or fall due."""

from ax_audit.catalog.lookup import named
from ax_audit.effects.program import Program
from ax_audit.flow.code import Scope, Site
from ax_audit.flow.expressions import children, last_name
from ax_audit.rule.guards.shapes import is_tool_loop, mentions, on_every_pass, surely_steps, tests_before
from ax_audit.runs.background import is_left_running
from ax_audit.runs.passes import Pass
from ax_audit.runs.run import Run
from ax_audit.syntax.facts import Attr, Const, Expr, Name


def dispatches(program: Program, run: Run, each: Pass) -> bool:
    if all(_goes_to_broker(program, site) for site in run.steps):
        return not each.results
    is_serving = _reads_requests(run, each) if run.form == "while" else _takes_due(program, run, each)
    is_serving = is_serving or _splits_input(run) or all(_answers_request(program, site) for site in run.steps)
    return is_serving and not (each.feeds_back or is_tool_loop(program, run))


def only_starts(program: Program, run: Run) -> bool:
    """Whether each pass leaves its jobs running. A script waits for them before it exits."""
    if run.form == "fan-out" or not run.scope.parent or run.steps == run.again:
        return False
    return all(is_left_running(program, site) for site in run.steps)


def tells_subscribers(program: Program, run: Run, each: Pass) -> bool:
    """`for one in self.subscribers: one.handle(event)`, where only some events lead to a step."""
    if not mentions("listener-lists", (part.name for part in run.scope.parts(run.source) if type(part) is Attr)):
        return False
    return all(
        each.reads(site.call.callee) & each.loop_variables and not surely_steps(program, site) for site in run.steps
    )


def _answers_request(program: Program, step: Site) -> bool:
    """`if (request.method === "tools/call")`, in a server whose client has chosen the tool."""
    tests = (test for hop in program.steps.path(step)[:2] for test in hop.scope.tests_around(hop.call.block))
    return any(type(part) is Const and part.value == "tools/call" for test in tests for part in children(test))


def _splits_input(run: Run) -> bool:
    """`socket.on("data", (chunk) => { for (const line of (rest + chunk).split("\\n")) ... })`"""
    scope = run.scope
    is_listener = any(_opens_with(site, "data") for site in scope.module.sites_given.get(scope.index, ()))
    return is_listener and any(_opens_with(site, "\n") for site in scope.sites)


def _opens_with(site: Site, text: str) -> bool:
    return any(type(arg) is Const and arg.value == text for arg in site.call.args[:1])


def _goes_to_broker(program: Program, site: Site) -> bool:
    """`task.delay(job)`. A pool's `apply_async` is given the function, and runs it here."""
    is_task = type(site.receiver) is Name and site.scope.defines(site.receiver.id)
    is_sent = is_task and named("sends-task", site.name)
    return is_sent and not any(program.calls.is_function(arg, site.scope) for arg in site.arguments)


def _reads_requests(run: Run, each: Pass) -> bool:
    """`reader = new Lines(process.stdin)`, from which each pass reads what its step is given."""
    scope = run.scope
    given = [value for change in each.changes if change.place in each.step_inputs for value in change.values]
    calls = scope.sites_in(*given, *(arg for step in run.steps for arg in step.arguments))
    readers = (
        site for site in calls if _reads_line(site) or any(map(_is_own_input, _parts_held(scope, site.receiver)))
    )
    return any(on_every_pass(run, site) for site in readers)


def _reads_line(site: Site) -> bool:
    """`await reader.readline()` waits for a pipe or a socket, where a file's lines are at hand."""
    return site.call.use == "awaited" and named("reads-line", site.name)


def _is_own_input(expr: Expr) -> bool:
    return type(expr) is Attr and expr.name == "stdin" and last_name(expr.of) in ("process", "sys")


def _parts_held(scope: Scope, expr: Expr | None) -> list[Expr]:
    """The parts of what the variables in an expression are given."""
    names = (each.id for each in scope.parts(expr) if type(each) is Name)
    return list(scope.parts(*(bind.value for name in names for bind in scope.names.get(name, ()))))


def _takes_due(program: Program, run: Run, each: Pass) -> bool:
    """`for job in jobs: if job.next_run <= now: ...`, on each tick of a loop that sleeps."""
    scope = run.scope

    def is_timed(test: Expr) -> bool:
        calls = scope.sites_in(test, *_parts_held(scope, test))
        return bool(each.reads(test) & each.loop_variables) and any(named("clocks", site.name) for site in calls)

    if not run.loop or not all(any(map(is_timed, tests_before(run, site.node))) for site in run.steps):
        return False
    return any(map(_is_on_tick, (run.steps[0], *program.calls.callers(scope))))


def _is_on_tick(site: Site) -> bool:
    loops = [loop for loop in site.scope.paths.loops_around(site.node) if loop.block.kind == "while"]
    return any(loop.holds(each.node) for loop in loops for each in site.scope.sites if named("sleeps", each.name))
