"""Tells the loops whose passes wait: for a person, for the next job, or for work that runs elsewhere."""

from collections.abc import Iterable

from ax_audit.catalog.lookup import expression, named, snake
from ax_audit.database import closure, memo
from ax_audit.effects.climbing import Effect
from ax_audit.effects.program import Program, remembered
from ax_audit.flow.code import Scope, Site
from ax_audit.flow.expressions import is_this, labels_of, last_name, places_in, words_of
from ax_audit.resolve.index import Index
from ax_audit.resolve.kinds import Data, Foreign, Parameter, foreign_in
from ax_audit.resolve.origins import Frame, Origin
from ax_audit.rule.guards.shapes import (
    in_inner_loop,
    is_tool_loop,
    mentions,
    on_every_pass,
    runs_tools,
    stopping_tests,
    tests_before,
    ways_out,
)
from ax_audit.runs.passes import Pass
from ax_audit.runs.run import Run
from ax_audit.runs.sequences import button_before
from ax_audit.syntax.facts import Attr, Const, Expr, Name, Record, Result

_TERMINAL_METHODS = ("once", "on", "read", "readline")


def _prompts(program: Program, site: Site) -> bool:
    """Whether a call itself waits for a person."""
    is_prompt = named("waits", site.name) or _is_given_terminal(site)
    callees = program.calls.callees(site)
    if not (is_prompt or callees.is_listed) or callees.functions or callees.passed or callees.classes:
        return False
    return (is_prompt or callees.has_role("waits")) and not program.steps.direct(site)


def _is_given_terminal(site: Site) -> bool:
    """`to_thread(input)`, and `stdin.once("data", resolve)`."""
    if site.name in _TERMINAL_METHODS:
        return _is_terminal(site.receiver, site.scope)
    return named("runs-functions", site.name) and any(
        (type(arg) is Name and arg.id == "input" and not site.scope.declaring(arg.id))
        or (type(arg) is Attr and _is_terminal(arg.of, site.scope))
        for arg in site.call.args
    )


def _is_terminal(expr: Expr | None, scope: Scope) -> bool:
    """`sys.stdin`, or an imported `stdin`. A variable of that name may hold anything."""
    is_variable = scope.declaring("stdin") and not scope.defines("stdin")
    return "stdin" in map(snake, (labels_of if is_variable else words_of)(scope.module.facts, [expr]))


def _is_sure(site: Site) -> bool:
    """Whether a function cannot return without making a call. One that only gathers input may loop round it."""
    paths = site.scope.paths
    heads = [loop.head for loop in paths.loops_around(site.node) if loop.block.kind == "while"]
    is_gathered = bool(heads) and not paths.passes_by(heads[0], paths.loops_around(site.node)[0].latch, [site.node])
    return not paths.passes_by(0, site.scope.graph.end, [site.node, *(heads[:1] if is_gathered else ())])


@remembered
def _waiting(program: Program) -> tuple[Effect, Effect]:
    """The functions that always wait for a person, and those with no step that may."""

    def is_apt(name: str) -> bool:
        return name in _TERMINAL_METHODS or named("waits", name) or named("runs-functions", name)

    @memo
    def sources(index: Index) -> list[Site]:
        return [site for site in program.calls.candidates(index, is_apt) if _prompts(program, site)]

    def is_sure(site: Site) -> bool:
        return len(program.calls.callees(site).functions) < 2 and _is_sure(site)

    def takes_no_step(site: Site) -> bool:
        return not program.steps.steps_in(site.scope)

    always = Effect(program.calls, lambda index: filter(is_sure, sources(index)), is_sure)
    return always, Effect(
        program.calls, lambda index: filter(takes_no_step, sources(index)), takes_no_step, rarely=False
    )


def waits(program: Program, site: Site, surely: bool = True) -> bool:
    """Whether a call waits for a person."""
    functions = program.calls.runs(site)
    effect = _waiting(program)[not surely]
    has_waits = (effect.distance(function) is not None for function in functions)
    # A person may stand in for a model, as one of the things that a step may run.
    is_step = surely and site in program.steps.taken_in(site.scope)
    return _prompts(program, site) or (bool(functions) and (all if is_step else any)(has_waits))


def _sources(program: Program, run: Run) -> list[Origin]:
    """What a `for` iterates over, as written and as made."""
    if run.form == "while" or not run.source:
        return []
    start = (run.source, Frame(run.scope))
    near = closure(
        [start], lambda each: program.origins.of(*each) if type(each[0]) is Name and each[1] == start[1] else ()
    )
    return [*near, *program.origins.roots(*start)]


def _comes_from_person(program: Program, source: Expr, frame: Frame) -> bool:
    """Lines of standard input, or what a generator that prompts yields."""
    if not isinstance(source, Result):
        return _is_terminal(source, frame.scope) and isinstance(source, Name | Attr)
    site = frame.scope.module.sites[source.call]
    if named("line-readers", site.name) and any(_is_terminal(arg, site.scope) for arg in site.arguments):
        return True
    generators = [each for each in program.calls.callees(site).functions if each.is_generator]
    return any(_waiting(program)[1].distance(each) is not None for each in generators)


def _takes_keys(program: Program, run: Run) -> bool:
    """`stdin.on("data", (chunk) => { for (const key of split(chunk)) ... })`, where only some keys lead to a step."""
    handlers = [
        scope
        for scope in (run.scope.enclosing if run.form == "for" else ())
        for site in (scope.parent.sites if scope.parent else ())
        if site.name == "on" and _is_given_terminal(site) and scope in program.calls.given(site)
    ]
    if not handlers or not all(_is_chosen(program, site) for site in run.steps):
        return False
    handler, facts = handlers[0], run.scope.module.facts

    def made_of(name: str) -> Iterable[str]:
        home = run.scope.declaring(name)
        values = [bind.value for bind in home.names.get(name, ())] if home else []
        return () if any(map(program.steps.at, run.scope.sites_in(*values))) else places_in(facts, values)

    is_asked = any(map(program.steps.at, run.scope.sites_in(run.source)))
    return not is_asked and any(name in handler.params for name in closure(places_in(facts, [run.source]), made_of))


def _is_chosen(program: Program, site: Site) -> bool:
    """Whether the function that a call runs goes on to its step only under a test."""
    return any(hop.scope.tests_around(hop.call.block) for hop in program.steps.path(site)[1:2])


def is_interactive(program: Program, run: Run, each: Pass) -> bool:
    if run.form == "recursion":
        return any(_prompts(program, site) for site in run.all_sites())
    if run.form == "fan-out":
        return False
    buttons = (button_before(program, site) for site in run.steps)
    if all(button and (button.scope is not run.scope or button in run.sites) for button in buttons):
        return True
    if any(_comes_from_person(program, *source) for source in _sources(program, run)) or _takes_keys(program, run):
        return True
    if any(waits(program, site) and on_every_pass(run, site) for site in run.sites):
        return True
    if run.form != "while" or runs_tools(program, run):
        return False
    # A wait that only the model's answer leads to is a question or an approval inside a run.
    first = min(site.node for site in run.steps)
    opening = (site for site in run.sites if site.node < first and _is_woken(program, site))
    if any(on_every_pass(run, site) and _is_asked(run, each, site) for site in opening):
        return True
    return any(
        site.node < first or not each.has_result(*tests_before(run, site.node))
        for site in run.sites
        if (site.node < first or not in_inner_loop(run, site))
        and waits(program, site, surely=False)
        # A pause that only some passes make gives a step nothing.
        and (_is_asked(run, each, site) or (waits(program, site) and not run.scope.tests_around(site.call.block)))
    )


def _is_woken(program: Program, site: Site) -> bool:
    """`new Promise((resolve) => { this.onSubmit = resolve })`: only other code ends that wait, with the next input."""
    functions = () if site.arguments or program.steps.at(site) else program.calls.callees(site).functions
    for function in functions:
        for made in (each for each in function.sites if named("futures", each.name)):
            kept = [*made.targets, *(it.target for each in program.calls.given(made) for it in each.alterations)]
            if any(type(each) is Attr and is_this(each.of) for each in kept):
                return True
    return False


def _is_asked(run: Run, each: Pass, site: Site) -> bool:
    """Whether what a call returns is put to a step. One that keeps it in its object says so by its name."""
    if site.receiver and named("waits", site.name) and on_every_pass(run, site):
        return True
    given = [value for change in each.changes if change.place in each.step_inputs for value in change.values]
    return site in run.scope.sites_in(*given, *(arg for step in run.steps for arg in step.arguments))


def _takes_batch_of_jobs(program: Program, run: Run) -> bool:
    """`handle(jobs: Job<Report>[])`, with a queue library's type."""
    scope = run.scope
    if type(run.source) is not Name or run.source.id not in scope.params:
        return False
    names = scope.parts(scope.facts.params[scope.params[run.source.id]].type)
    types = (each for name in names if type(name) is Name for each in foreign_in(program.values.local.of(name, scope)))
    return any(named("queue-items", each.path[-1]) and each.path[0] != "builtins" for each in types)


def _settles_each_job(run: Run, each: Pass) -> bool:
    """Whether each item is a message that is acknowledged, or a request whose own promise gets the answer."""
    given = [run.source, *(arg for site in run.sites for arg in site.arguments)]
    if any(map(expression("deliveries").fullmatch, labels_of(run.scope.module.facts, given))):
        return True
    answers = (site for site in run.all_sites() if named("settles", site.name) and each.has_result(*site.arguments))
    is_answered = any(each.reads(site.receiver) & each.step_inputs for site in answers)
    return is_answered or any(named("acknowledges", site.name) for site in run.all_sites() if site not in run.steps)


def _marks_job_done(program: Program, run: Run) -> bool:
    """`queue.task_done()`, however the job was taken, unless the workers are waited for as those of one batch."""
    is_marked = any(site.name == "task_done" and not program.calls.callees(site).functions for site in run.sites)
    return is_marked and not any(map(_is_joined, program.calls.callers(run.scope)))


def _opens_turn(program: Program, run: Run, each: Pass, take: Site) -> bool:
    """Whether each pass answers a message that it has waited for, from a peer or for good. It may keep a history."""
    is_endless = type(run.source) is Const and not ways_out(run) and not is_tool_loop(program, run)
    return (is_endless or named("receives", take.name)) and on_every_pass(run, take) and _is_asked(run, each, take)


def is_worker(program: Program, run: Run, each: Pass) -> bool:
    if _settles_each_job(run, each) and not (each.feeds_back or is_tool_loop(program, run)):
        return True
    first = min(site.node for site in run.steps)
    if run.form == "while":
        takes = [site for site in run.sites if site.node < first and _takes_job(program, site)]
        if any(_opens_turn(program, run, each, site) for site in takes):
            return True
        takes_job = bool(takes) or _marks_job_done(program, run)
        return (takes_job and not (each.feeds_back or is_tool_loop(program, run))) or _runs_queued_functions(run)
    if _takes_batch_of_jobs(program, run):
        return True
    # while True: for inbox in inboxes: serve(inbox.get())
    is_round = any(loop.block.kind == "while" for loop in run.scope.paths.loops_around(first))
    if is_round and any(_takes_job(program, site) for site in run.sites if site.node < first):
        return not (each.feeds_back or is_tool_loop(program, run))
    sources = _sources(program, run)
    sites = [site for expr, at in sources for site in at.scope.sites_in(expr)]
    feeds = each.feeds_back or any(
        each.calls_step(*change.values) and not _starts_job(run, change.values)
        for changes in each.accumulated.values()
        for change in changes
    )
    if any(_takes_job(program, site) for site in sites) and not feeds:
        return True
    names = [
        at.scope.module.sites[expr.call].name if isinstance(expr, Result) else _unseen_name(program, expr, at)
        for expr, at in sources
    ]
    # async for request in connection: connection.send(...)
    replies = any(site.name == "send" and last_name(site.receiver) == last_name(run.source) for site in run.sites)
    is_async = bool(run.loop and run.loop.block.is_async)
    return (is_async and (replies or mentions("channels", names))) or mentions("due-jobs", names)


def works_off_batch(program: Program, run: Run, each: Pass) -> bool:
    """Whether a loop ends with the last item of a queue in memory, and the function that starts it waits for that."""
    takes = [site for site in run.sites if run.form == "while" and _takes_job(program, site)]
    if not takes or not all(_last_take(program, site).name in ("get", "get_nowait") for site in takes):
        return False
    scope = run.scope
    taken = {change.place for change in each.changes if set(takes) & set(scope.sites_in(*change.values))}
    tests = stopping_tests(run)
    is_drained = any(site.name in ("empty", "qsize") for site in scope.sites_in(*tests)) or any(
        site.name == "get_nowait" and not scope.paths.may_lead_to(handler, run.last_node)
        for site in takes
        for handler in scope.graph.handlers.get(site.node, ())[:1]
    )
    starts = (site for site in program.calls.callers(scope) if not site.scope.module.is_test)
    return (is_drained or bool(each.reads(*tests) & taken)) and any(map(_is_joined, starts))


def _last_take(program: Program, site: Site) -> Site:
    takers = (each for each in program.calls.runs(site) if _taking(program).distance(each) is not None)
    return next((_taking(program).path(each)[-1] for each in takers), site)


def _is_joined(start: Site) -> bool:
    """`await gather(*workers)` or `queue.join()`, after several workers are started."""
    later = (site for site in start.scope.sites if site.index > start.index)
    joins = (site for site in later if site.name == "gather" or (site.name == "join" and not site.arguments))
    return start.in_loop and any(joins)


def _starts_job(run: Run, values: tuple[Expr, ...]) -> bool:
    return any(named("submits", site.name) for site in run.scope.sites_in(*values))


def _unseen_name(program: Program, expr: Expr, frame: Frame) -> str:
    values = program.values.of(expr, frame.scope)
    return (
        last_name(expr)
        if isinstance(expr, Attr)
        or (
            all(isinstance(each, Parameter | Foreign) for each in values)
            and isinstance(expr, Name)
            and expr.id in frame.scope.params
        )
        else ""
    )


def _takes_job(program: Program, site: Site) -> bool:
    return not program.steps.at(site) and (
        _is_queue_call(program, site)
        or any(_taking(program).distance(function) is not None for function in program.calls.runs(site))
    )


def _is_queue_call(program: Program, site: Site) -> bool:
    callees = program.calls.callees(site)
    if named("takes-job", site.name) or callees.has_role("queues"):
        return True
    is_unseen = site.receiver is not None and not callees.foreign and (callees.is_open or type(site.receiver) is Attr)
    is_unseen = is_unseen and named("takes-job", f"queue_{snake(site.name)}")
    if not is_unseen or not named("takes-job", f"{snake(last_name(site.receiver))}_{snake(site.name)}"):
        return False
    # A dict that is called `inbox` is no queue.
    values = program.values.of(site.receiver, site.scope)
    return not any(isinstance(each, Data) and isinstance(each.expr, Record) for each in values)


@remembered
def _taking(program: Program) -> Effect:
    """The functions that return the next job."""

    def hands_on(site: Site) -> bool:
        return any(each.value and each.how != "raise" for each in site.scope.facts.exits) and _is_sure(site)

    def is_apt(name: str) -> bool:
        return named("takes-job", name) or named("takes-job", f"queue_{snake(name)}")

    def sources(index: Index) -> list[Site]:
        sites = program.calls.candidates(index, is_apt)
        return [site for site in sites if site.receiver and _is_queue_call(program, site) and hands_on(site)]

    return Effect(program.calls, sources, hands_on)


def _runs_queued_functions(run: Run) -> bool:
    taken = {
        last_name(bind.target)
        for bind in run.scope.facts.binds
        if run.holds(bind.at)
        and any(named("element-of-receiver", site.name) for site in run.scope.sites_in(bind.value))
    }
    return all(isinstance(site.call.callee, Name) and site.name in taken for site in run.steps)


def is_poll(program: Program, run: Run, each: Pass) -> bool:
    pauses = [site for site in run.sites if _pauses(run, site)]
    if run.form != "while" or not (pauses or any(map(_sleeps, run.all_sites()))):
        return False
    if not any(map(program.steps.on_model, run.steps)):
        return any(named("polls", site.name) for site in run.sites)
    drains = any(change.how == "remove" for change in each.changes)
    if each.builds or each.counters or drains or runs_tools(program, run):
        return False
    stops = stopping_tests(run)
    if _turns_pages(each, stops):
        return False
    if each.has_result(*stops):
        # What a parameter is called says nothing of the step that is passed in.
        steps = (site for site in run.steps if site.receiver or not program.calls.callees(site).parameters)
        asked = [*(site.name for site in steps), *labels_of(run.scope.module.facts, stops)]
        return mentions("polls", asked) and not any(named("conversations", site.name) for site in run.steps)
    sleeps = (site for site in run.sites if named("sleeps", site.name) or site.name == "Promise")
    return any(on_every_pass(run, site) for site in (*sleeps, *pauses)) or not ways_out(run)


def _sleeps(site: Site) -> bool:
    """`asyncio.sleep(0)` only lets other tasks run."""
    return named("sleeps", site.name) and [getattr(arg, "value", None) for arg in site.arguments] != [0]


def _pauses(run: Run, site: Site) -> bool:
    """`wait_for(stopped.wait(), interval)` is a sleep that can be cut short."""
    return site.name == "wait_for" and any(each.name.startswith("wait") for each in run.scope.sites_in(*site.arguments))


def _turns_pages(each: Pass, stops: list[Expr]) -> bool:
    """Whether a position moves on, and the loop ends where it finds nothing more for its step."""
    moved = {change.place for change in each.changes if change.how == "update"}
    return bool(each.made_from(each.reads(*stops) & each.step_inputs - moved - each.results) & moved)


def is_on_timer(program: Program, run: Run, each: Pass) -> bool:
    """Whether a function only sets a timer to call it again, and carries no work over to that call."""
    is_timed = all(named("sleeps", site.name) for site in run.again)
    moves_on = any(change.how in ("remove", "update") for changes in each.carried.values() for change in changes)
    return is_timed and not (run.scope.params or each.builds or moves_on or runs_tools(program, run))
