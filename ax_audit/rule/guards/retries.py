"""Tells a loop that repeats one step until it succeeds.

A success leaves such a loop, and only the last attempt's result is used afterwards.
"""

from ax_audit.catalog.lookup import named
from ax_audit.database import Reachable, closure
from ax_audit.effects.program import Program, remembered
from ax_audit.flow.code import Change, Scope, Site
from ax_audit.flow.expressions import children, is_this, last_name, place_of
from ax_audit.resolve.origins import Frame, Origin
from ax_audit.rule.guards.shapes import (
    always_steps,
    is_blank,
    is_plain,
    is_tool_loop,
    mentions,
    on_every_pass,
    runs_agent,
    stopping_tests,
    tests_before,
    ways_out,
)
from ax_audit.runs.passes import Pass, kept_by
from ax_audit.runs.reasons import Reason
from ax_audit.runs.run import Run
from ax_audit.syntax.facts import Attr, Choice, Const, Exit, Expr, Index, Name, Op, Record, Result, Spread

# So few passes are attempts. More are a conversation, if each builds on the last.
FEW_ATTEMPTS = 5


def retry_guard(program: Program, run: Run, each: Pass) -> Reason | None:
    """`retry`, or `single-step` for a loop that nothing makes go round again after its step."""
    if not run.loop:
        return Reason.RETRY if _is_race(run) else None
    if _takes_first_done(run, each):
        return Reason.RETRY
    paths, head, latch = run.scope.paths, run.loop.head, run.loop.latch
    if not any(paths.leads_to(site.node, latch) for site in run.steps):
        is_repeated = any(paths.may_lead_to(site.node, latch) for site in run.steps)
        return Reason.RETRY if is_repeated or len(run.longest_path(run.steps)) > 1 else Reason.SINGLE_STEP
    # try: return parse(reply), with the step in the handler
    if not paths.leads_to(head, latch) or _enters_attempt(run, each):
        return Reason.RETRY
    # A generator that hands out one attempt after another for the same question, until its caller has enough.
    if (
        run.form == "while"
        and isinstance(run.source, Const)
        and run.scope.is_generator
        and not ways_out(run)
        and not (each.feeds_back or is_tool_loop(program, run))
    ):
        return Reason.RETRY
    if _backs_off(program, run, each):
        return Reason.RETRY
    if _answers_tools(program, run, each) or not (successes := _successes(run, each)):
        return None
    are_attempts = _counts_attempts(program, run)
    if _acts(program, run, each, successes, are_attempts):
        return None
    steps = [site for site in run.steps if on_every_pass(run, site) and always_steps(program, site)]
    # Generating and judging in turn builds on finished work.
    if len(steps) > 1 and (each.builds or not are_attempts or not all(is_plain(program, site) for site in steps)):
        return None
    grown = [place for place, changes in each.accumulated.items() if _goes_round(run, changes)]
    if grown and run.form == "for" and _returns_one(run, each, successes, grown):
        return Reason.RETRY
    if any(_is_output(run, each, place) and not (are_attempts and place in each.step_inputs) for place in grown):
        return None
    if are_attempts:
        return Reason.RETRY
    if (grown and each.feeds_back) or any(
        paths.leads_to(site.node, latch) for site in each.handed_over if site.scope is run.scope
    ):
        return Reason.RETRY if _checks_reply(run, each) and _is_counted(run, each) and not run.bound else None
    # With no result to take out, each pass leaves its work behind for the next: in files, or in an agent's workspace.
    is_work = each.has_items or each.feeds_back or any(runs_agent(program, site) for site in run.steps)
    if not _is_taken_out(run, each, successes) and (is_work or _carries_out(program, run, each)):
        return None
    if (
        not each.feeds_back
        and run.form == "while"
        and any(is_blank(each, run.scope, part) for part in run.scope.parts(run.source))
    ):
        return Reason.RETRY
    is_same_each_time = not any(_moves_on(program, site) for site in run.steps)
    return Reason.RETRY if is_same_each_time or (each.has_items and run.form == "for") else None


def _answers_tools(program: Program, run: Run, each: Pass) -> bool:
    """A loop that looks for tool calls in its own request's reply, and gives them to nothing, only passes them on."""
    if not is_tool_loop(program, run):
        return False
    if each.builds or not all(program.steps.direct(site) and is_plain(program, site) for site in run.steps):
        return True
    given = (site for site in run.sites if site not in each.steps and each.has_result(*site.arguments))
    usual = (site for site in given if run.scope.paths.leads_to(site.node, run.last_node) and not _follows_error(site))
    return any(program.calls.runs(site) or _has_effect(program, site) for site in usual)


def _backs_off(program: Program, run: Run, each: Pass) -> bool:
    """Whether the loop waits the longer the more passes it has made, and none of them builds on another."""
    counts = {place for place, _ in _counters(run)} | each.loop_variables
    waits = (site for site in run.all_sites() if site not in each.steps and _sleeps(program, site))
    lengths = (arg for site in waits for arg in site.arguments if type(arg) is not Record)
    grows = bool(each.made_from(each.reads(*lengths)) & counts) and all(map(program.steps.on_model, run.steps))
    return grows and not (each.has_items or each.builds) and bool(ways_out(run))


def _sleeps(program: Program, site: Site) -> bool:
    inside = (each for function in program.calls.runs(site) for scope in function.family() for each in scope.sites)
    return any(named("sleeps", each.name) for each in (site, *inside))


def only_computes(program: Program, site: Site) -> bool:
    """Whether a call's bodies are all in sight, and do no more than work out values."""
    return bool(program.calls.callees(site).functions) and not _has_effect(program, site)


def _is_race(run: Run) -> bool:
    """`Promise.any(models.map(ask))` keeps the first answer and drops the rest."""
    races = (site for site in run.scope.sites if last_name(site.receiver) == "Promise" and site.name in ("any", "race"))
    return any(type(arg) is Result and arg.call == run.sites[0].index for site in races for arg in site.call.args)


def _takes_first_done(run: Run, each: Pass) -> bool:
    """`tasks = [...]`, and then `for task in as_completed(tasks)`, which returns one answer and cancels the rest."""
    scope = run.scope
    waits = [site for site in scope.sites if site.call.start > run.end and site.name == "as_completed"]
    made = {change.place for change in scope.own_changes if waits and each.calls_step(*change.values)}
    given = [site for site in waits if each.reads(*site.arguments) & made]
    for loop in scope.graph.loops.values() if given else ():
        if set(given) & set(scope.sites_in(loop.block.test)):
            returns = (it.value for it in scope.facts.exits if loop.block.start < it.at <= loop.block.end)
            is_kept = any(it.how in ("add", "set") and loop.holds(it.node) for it in scope.own_changes)
            cancels = any(site.name == "cancel" and loop.holds(site.node) for site in scope.sites)
            return cancels and not is_kept and any(type(value) is Name for value in returns)
    return False


def _returns_one(run: Run, each: Pass, successes: list[int], grown: list[str]) -> bool:
    """Whether each success returns its own pass's result, so that what is gathered only tells of the failures."""
    exits = [run.scope.graph.events[node] for node in successes]
    values = [event.value for event in exits if isinstance(event, Exit) and event.how == "return"]
    if len(values) < len(exits) or not all(map(each.has_result, values)):
        return False
    # return { ...reply, tried }
    returned = (change for place in each.reads(*values).intersection(grown) for change in each.accumulated[place])
    is_whole = all(type(value) is Record and each.has_result(*value.rest) for value in values)
    if is_whole and all(_notes_outcome(each, change) for change in returned):
        return True
    return not each.feeds_back and each.reads(*values).isdisjoint(grown)


def _notes_outcome(each: Pass, change: Change) -> bool:
    """`tried.push({ provider, success: reply.success, error: reply.error })` holds none of the work."""
    note = change.values[-1]
    fields = note.fields.items() if type(note) is Record else ()
    keys = [
        key for key, value in fields if each.calls_step(value) or each.reads(value) & each.results - each.loop_variables
    ]
    return bool(keys) and all(named("outcomes", key) or named("bookkeeping", key) for key in keys)


def _enters_attempt(run: Run, each: Pass) -> bool:
    """`for attempt in Retrying(): with attempt: ask()`, where the iterator ends once a block raises nothing."""
    around = (block for site in run.steps for block in run.scope.blocks_around(site.call.block))
    managers = (each for block in around if block.kind == "with" and block.test for each in children(block.test))
    entered = {each.id for each in managers if isinstance(each, Name)}
    return bool(entered & each.loop_variables - each.step_inputs)


def _successes(run: Run, each: Pass) -> list[int]:
    """The nodes at which a step's outcome ends the loop: an exit, a flag that the loop tests, or its own test."""
    paths, steps = run.scope.paths, [site.node for site in run.steps]
    tested = each.reads(*stopping_tests(run))
    flags = [
        change.node
        for change in each.changes
        if change.place in tested and change.how == "whole" and isinstance(change.values[-1], Const)
        if change.scope is run.scope
    ]
    after = [node for node in (*ways_out(run), *flags) if any(paths.leads_to(step, node) for step in steps)]
    found = [
        node
        for node in after
        if each.has_result(*(tests := tests_before(run, node)))
        or not any(_is_after(run, test, steps) for test in tests)
    ]
    # while not is_valid(reply), or the same test at the top of an endless loop
    is_tested = each.has_result(*stopping_tests(run)) and not found
    return [run.last_node] if is_tested else found


def _is_after(run: Run, test: Expr, steps: list[int]) -> bool:
    return any(branch.test is test and branch.node > min(steps) for branch in run.scope.graph.branches)


def _counts_attempts(program: Program, run: Run) -> bool:
    """Whether the loop's limit is a few, or is a setting or a constant that is called a number of retries."""
    if run.bound is not None and run.bound <= FEW_ATTEMPTS:
        return True
    scope = run.scope
    tests = [run.source, *(each.test for each in scope.graph.branches if run.first_node <= each.node <= run.last_node)]
    if run.form == "for":
        # attempts = list(range(1, MAX_RETRIES))
        held = (bind.value for bind in (scope.reaching(run.source, scope)[0] if type(run.source) is Name else ()))
        ranges = (site for site in scope.sites_in(run.source, *held) if named("counts-up", site.name))
        limits = [arg for site in ranges for arg in site.arguments]
    else:
        orders = (part for part in scope.parts(*tests) if isinstance(part, Op) and part.op in ("<", "<=", ">", ">="))
        counted = _counters(run)
        counting = (part for part in orders if not counted.isdisjoint(map(place_of, scope.parts(part))))
        limits = [each for part in counting for each in part.operands]
    starts: list[Origin] = [(part, Frame(scope)) for part in scope.parts(*limits) if isinstance(part, Name | Attr)]
    origins = closure(starts, lambda origin: program.origins.of(*origin) if not isinstance(origin[0], Result) else ())
    settings = (expr for expr, at in origins if isinstance(expr, Attr) or _is_constant(expr, at.scope))
    numbers = [
        expr.value
        for expr in (*limits, *(expr for expr, _ in origins))
        if isinstance(expr, Const) and type(expr.value) is int
    ]
    is_few = run.bound is None and 1 < max(numbers, default=0) <= FEW_ATTEMPTS
    return is_few or (mentions("retries", map(last_name, settings)) and max(numbers, default=0) <= 2 * FEW_ATTEMPTS)


def _counters(run: Run) -> set[tuple[str, tuple[str, ...]]]:
    """What every pass that comes round counts. A count of failures alone puts no limit on the passes that succeed."""
    updates: dict[tuple[str, tuple[str, ...]], list[int]] = {}
    for change in run.scope.own_changes:
        if change.how == "update" and run.holds(change.at):
            updates.setdefault((change.place, change.members), []).append(change.node)
    paths = run.scope.paths
    return {place for place, nodes in updates.items() if not paths.passes_by(run.first_node, run.last_node, nodes)}


def _is_constant(expr: Expr, scope: Scope) -> bool:
    return isinstance(expr, Name) and (home := scope.declaring(expr.id)) is not None and not home.parent


def _is_counted(run: Run, each: Pass) -> bool:
    return run.form == "for" or bool(each.counters)


def _checks_reply(run: Run, each: Pass) -> bool:
    """Whether a pass comes round again through an error handler, after a call that is given the reply."""
    graph = run.scope.graph
    return any(site.node in graph.handlers and each.has_result(*site.operands) for site in run.sites)


def _goes_round(run: Run, changes: list[Change]) -> bool:
    return any(each.scope is not run.scope or run.scope.paths.leads_to(each.node, run.last_node) for each in changes)


def _is_output(run: Run, each: Pass, place: str) -> bool:
    """Whether all of a list is used afterwards. One that only an error shows, or only its last item, holds no work."""
    scope = run.scope
    if place.startswith(".") or scope.declaring(place) is not scope:
        return True
    later = [leaving.value for leaving in scope.facts.exits if leaving.how in ("return", "yield")]
    later += (bind.value for bind in scope.facts.binds if bind.at > run.end)
    sites = (site for site in scope.sites if site.call.start > run.end and not named("logs", site.name))
    later += (expr for site in sites if scope.paths.completes(site.node) for expr in site.operands)
    parts = list(scope.parts(*later))
    picked = {part.of for part in parts if isinstance(part, Index) and isinstance(part.key, Const)}
    # if not is_valid: reply = max(rejected, key=len) if rejected else ""
    picks = (site for site in scope.sites if site.name in ("max", "min") and site.call.start > run.end)
    for site in picks:
        if any(each.reads(test) != {place} for test in scope.tests_around(site.call.block)):
            picked.update(site.call.args[:1], (part.test for part in parts if type(part) is Choice and part.test))
    return any(isinstance(part, Name) and part.id == place and part not in picked for part in parts)


def _is_taken_out(run: Run, each: Pass, successes: list[int]) -> bool:
    """Whether the result that ends a loop over candidates is the one that it was looking for."""
    events, live = run.scope.graph.events, run.scope.variables.live
    is_returned = any(each.has_result(getattr(events[node], "value", None)) for node in successes)
    assigned = {change.place for change in each.changes if not change.members} & each.results
    is_few = run.bound is not None and each.has_items
    return is_returned or bool(run.loop and live(run.loop.end) & assigned) or is_few


def _acts(program: Program, run: Run, each: Pass, successes: list[int], are_attempts: bool) -> bool:
    """Whether a reply that did not end the loop is put to use, where a retry would drop it."""
    paths, tested = run.scope.paths, each.made_from(each.reads(*stopping_tests(run)))
    for site in run.sites:
        if site in each.steps or not each.has_result(*site.arguments, site.call.callee):
            continue
        if not (paths.leads_to(run.first_node, site.node) and paths.leads_to(site.node, run.last_node)):
            continue
        if _follows_error(site):
            continue
        if are_attempts and all(site.node < step.node for step in run.steps):
            continue
        takers = {change.place for change in each.changes if site in run.scope.sites_in(*change.values)}
        is_check = any(paths.leads_to(site.node, node) for node in successes if node != run.last_node)
        if is_check or takers & tested - each.step_inputs or site in run.scope.sites_in(*stopping_tests(run)):
            continue
        is_used = bool(takers & each.step_inputs) or not (are_attempts or _is_counted(run, each)) or each.has_items
        if is_used and not (are_attempts and takers & tested) and _has_effect(program, site):
            return True
    return False


def _follows_error(site: Site) -> bool:
    """Under `if (!response.ok)` there is no reply to act on."""
    tests = site.scope.tests_around(site.call.block)
    denied = (each.operands[0] for each in tests if type(each) is Op and each.op == "not")
    return any(type(each) is Attr and each.name == "ok" for each in denied)


def _carries_out(program: Program, run: Run, each: Pass) -> bool:
    """`if not perform(reply): break`, where the project's own function acts on each reply and says whether to go on."""
    paths = run.scope.paths
    # A loop that counts its errors is making attempts.
    if any(
        not paths.leads_to(0, it.node) for it in each.changes if it.place in each.counters and it.scope is run.scope
    ):
        return False
    given = (site for site in run.sites if site not in each.steps and each.has_result(*site.arguments))
    usual = (
        site for site in given if paths.leads_to(run.first_node, site.node) and paths.leads_to(site.node, run.last_node)
    )
    return any(not named("logs", site.name) and _effects(program).of(program.calls.runs(site)) for site in usual)


def _has_effect(program: Program, site: Site) -> bool:
    callees = program.calls.callees(site)
    is_dispatched = isinstance(site.call.callee, Index) or (len(callees.functions) > 1 and not site.receiver)
    return is_dispatched or _reaches_out(program, site) or bool(_effects(program).of(program.calls.runs(site)))


def _reaches_out(program: Program, site: Site) -> bool:
    """Whether a call with no body in sight may do more than work out a value or print it."""
    callees = program.calls.callees(site)
    if callees.functions or callees.classes or site.name[:1].isupper():
        return False
    if any(named(topic, site.name) for topic in ("logs", "sleeps", "plain-methods")):
        return False
    is_pure = any(
        named("pure-modules", each.path[0]) and not mentions("evaluates", each.path[1:2]) for each in callees.foreign
    )
    return not is_pure or program.stores.access(site) is not None


@remembered
def _effects(program: Program) -> Reachable[Scope, bool]:
    def expand(function: Scope) -> tuple[list[bool], list[Scope]]:
        if any(_reaches_out(program, site) for site in function.sites):
            return [True], []
        return [], [
            each for site in function.sites if not named("logs", site.name) for each in program.calls.runs(site)
        ]

    return Reachable(expand)


def _moves_on(program: Program, site: Site) -> bool:
    """Whether the same call does something new each time: it adds to its argument or its object, or runs tools."""
    # A wrapper's `work(*args, **kwargs)` is the same call, whatever it wraps.
    if site.arguments and all(isinstance(arg, Spread) for arg in site.arguments) and not site.receiver:
        return False
    hops = [hop.scope for hop in program.steps.path(site)[1:3]]
    if any(each.place in scope.params and each.how in ("add", "merge") for scope in hops for each in scope.own_changes):
        return True
    if any(isinstance(arg, Name) for arg in site.arguments):
        # It is given its input, so only a whole agent run goes on from the last.
        is_agent = program.steps.runs_tools(site) or bool(program.steps.direct(site)) or is_this(site.receiver)
        return not is_plain(program, site) and is_agent
    return not is_plain(program, site) or any(map(kept_by, hops)) or named("conversations", site.name)
