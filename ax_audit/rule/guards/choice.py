"""Picks the guard that skips a loop, recursion or sequence, if any does."""

from ax_audit.catalog.lookup import named
from ax_audit.database import closure
from ax_audit.effects.program import Program, remembered
from ax_audit.flow.code import Scope, Site
from ax_audit.flow.expressions import labels_of, last_name, places_in
from ax_audit.resolve.origins import Frame
from ax_audit.rule.guards.deadlines import has_short_deadline
from ax_audit.rule.guards.dispatchers import dispatches, only_starts, tells_subscribers
from ax_audit.rule.guards.probes import is_probe, only_greets
from ax_audit.rule.guards.queues import serves_list, takes_turns
from ax_audit.rule.guards.recursions import recursion_guard
from ax_audit.rule.guards.retries import only_computes, retry_guard
from ax_audit.rule.guards.shapes import (
    always_steps,
    in_inner_loop,
    is_plain,
    mentions,
    on_every_pass,
    runs_tools,
    surely_steps,
)
from ax_audit.rule.guards.waiting import is_interactive, is_on_timer, is_poll, is_worker, works_off_batch
from ax_audit.runs import amounts
from ax_audit.runs.loops import loops_in
from ax_audit.runs.passes import Pass, pass_of
from ax_audit.runs.reasons import Reason
from ax_audit.runs.run import Run
from ax_audit.runs.sequences import SHORTEST
from ax_audit.syntax.facts import Choice, Const, Op, Result


def guard_of(program: Program, run: Run) -> Reason | None:
    # A loop over an iterator that takes the steps shows nothing of them.
    if run.steps[0].scope is not run.scope:
        return None
    return _by_shape(program, run, pass_of(program, run)) or (
        Reason.SHORT if has_short_deadline(program, run) else None
    )


def _by_shape(program: Program, run: Run, each: Pass) -> Reason | None:
    if run.form == "sequence":
        if _only_attends(program, run) or _repeats_upkeep(program, run) or _is_one_turn(program, run):
            return Reason.SHORT
        return Reason.SINGLE_STEP if _are_unrelated(program, run, each) or only_greets(program, run) else None
    if is_interactive(program, run, each):
        return Reason.INTERACTIVE
    if serves_list(program, run, each) or (run.form == "recursion" and not each.builds and takes_turns(program, run)):
        return Reason.WORKER
    if _restarts_worker(program, run, each) or only_starts(program, run):
        return Reason.WORKER
    if run.form == "recursion":
        if _continues_reply(program, run, each):
            return Reason.SINGLE_STEP
        return recursion_guard(program, run, each) or (Reason.POLL if is_on_timer(program, run, each) else None)
    if (is_worker(program, run, each) and not works_off_batch(program, run, each)) or _starts_workers(program, run):
        return Reason.WORKER
    if dispatches(program, run, each) or tells_subscribers(program, run, each):
        return Reason.WORKER
    if _reads_stream(program, run) or _assembles_calls(program, run):
        return Reason.STREAM
    if is_poll(program, run, each):
        return Reason.POLL
    if guard := retry_guard(program, run, each):
        return guard
    if is_probe(program, run, each) or _continues_reply(program, run, each) or _only_reports(program, run, each):
        return Reason.SINGLE_STEP
    return _by_bound(program, run, each)


def _starts_workers(program: Program, run: Run) -> bool:
    """`[create_task(serve(n)) for n in range(4)]`, where each takes jobs in a loop of its own."""
    if not any(named("counts-up", site.name) for site in run.scope.sites_in(run.source)):
        return False
    functions = [way.function for site in run.steps for way in program.steps.below(site)]
    return bool(functions) and not any(_unserved(program, function) for function in functions)


def _restarts_worker(program: Program, run: Run, each: Pass) -> bool:
    """`while (wanted) await drain()`, which hands over nothing, and whose every step is some queued job's."""
    steps = [site for site in run.steps if site not in run.again]
    if run.form not in ("while", "recursion") or not steps or any(site.arguments for site in steps) or each.builds:
        return False

    def onward(site: Site) -> list[Site]:
        ways = () if site.arguments else program.steps.below(site)
        return [step for way in ways for step in _unserved(program, way.function)]

    reached = closure(steps, onward)
    is_served = all(not site.arguments and program.steps.below(site) for site in reached)
    return is_served and not all(map(onward, reached))


@remembered
def _unserved(program: Program, function: Scope) -> list[Site]:
    """The steps that a function takes outside its loops over jobs."""
    loops = (loop for loop in loops_in(program, function) if loop.form == "while" and not loop.guard)
    served = {site for loop in loops if is_worker(program, loop, pass_of(program, loop)) for site in loop.steps}
    return [site for site in program.steps.taken_in(function) if site not in served]


def _continues_reply(program: Program, run: Run, each: Pass) -> bool:
    """Whether a pass comes round only where the reply was cut off, to ask for the rest of it."""
    cut_off = [
        branch.yes if test.op == "==" else branch.no
        for branch in run.scope.graph.branches
        for test in (branch.test.options if type(branch.test) is Choice else [branch.test])
        if type(test) is Op and test.op in ("==", "!=") and each.has_result(test)
        if type(branch.test) is not Choice or branch.test.is_and == (test.op == "==")
        if type(word := test.operands[-1]) is Const and named("cut-off", str(word.value))
    ]
    if not cut_off or runs_tools(program, run):
        return False
    paths = run.scope.paths
    if run.form == "recursion":
        return all(site.scope is run.scope and not paths.passes_by(0, site.node, cut_off) for site in run.again)
    return bool(run.loop) and not each.has_items and not paths.passes_by(run.first_node, run.last_node, cut_off)


def _only_reports(program: Program, run: Run, each: Pass) -> bool:
    """A loop over a list with no model at work, where what is named for a tool call is far off and optional."""
    if any(len(program.steps.path(site)) <= 2 or program.steps.on_model(site) for site in run.steps) or each.builds:
        return False
    is_list = each.has_items or any(change.how == "remove" for change in each.changes)
    return is_list and not any(surely_steps(program, site) for site in run.steps)


def _reads_stream(program: Program, run: Run) -> bool:
    """Whether each pass reads a chunk, or takes one of the events in a chunk, of which only some lead to a step."""
    reads = [site for site in run.scope.sites if _reads_chunk(program, site)]
    if any(site in run.sites and on_every_pass(run, site) and not in_inner_loop(run, site) for site in reads):
        return True
    paths = run.scope.paths
    is_inside = any(loop.holds(run.first_node) for site in reads for loop in paths.loops_around(site.node)[:1])
    sure = (site.node for site in run.steps if surely_steps(program, site))
    return is_inside and paths.passes_by(run.first_node, run.last_node, sure)


def _assembles_calls(program: Program, run: Run) -> bool:
    """`for await (const chunk of stream)`, where what is named for a tool call only pieces that call together."""
    is_stream = (run.loop and run.loop.block.is_async) or any(
        "delta" in labels_of(run.scope.module.facts, change.values) for change in pass_of(program, run).changes
    )
    return is_stream and all(not program.steps.on_model(site) and only_computes(program, site) for site in run.steps)


def _reads_chunk(program: Program, site: Site) -> bool:
    """`reader.read()`, on what `getReader()` gave."""
    roots = program.origins.roots(site.receiver, Frame(site.scope)) if site.receiver and site.name == "read" else ()
    return any(isinstance(root, Result) and at.scope.module.sites[root.call].name == "getReader" for root, at in roots)


def _by_bound(program: Program, run: Run, each: Pass) -> Reason | None:
    if run.bound is None or run.bound > 2 or any(in_inner_loop(run, site) for site in run.steps):
        return None
    # What today's callers happen to give is no bound of the loop's own.
    is_cut = run.source and amounts.slice_length(program, run.source, Frame(run.scope))
    names = places_in(run.scope.module.facts, [run.source])
    if not is_cut and any(name in scope.params for name in names for scope in run.scope.enclosing):
        return None
    total = run.bound * len(run.longest_path(run.steps))
    if total < 2:
        return Reason.SINGLE_STEP
    is_short = total == 2 and all(is_plain(program, site) for site in run.steps)
    return Reason.SHORT if is_short and not _is_merged(program, run, each) else None


def _is_merged(program: Program, run: Run, each: Pass) -> bool:
    """Whether a later step of the function is given what the passes gathered, which makes it one more of theirs."""
    changes = [change for change in run.scope.own_changes if change.at > run.end]
    gathered = closure(each.accumulated, lambda at: (it.place for it in changes if at in each.reads(*it.values)))
    later = (site for site in program.steps.taken_in(run.scope) if site.call.start > run.end)
    return any(each.reads(*site.arguments).intersection(gathered) for site in later)


def _only_attends(program: Program, run: Run) -> bool:
    """An agent's run, and two calls that are made now and then, such as for a title. The run is the agent's own."""
    looped = [site for site in run.steps if site.in_loop and not run.scope.tests_around(site.call.block)]
    runs = looped or [site for site in run.steps if site.in_loop or not is_plain(program, site)]
    if len(run.steps) != SHORTEST or len(runs) != 1:
        return False
    # Where the run is the function's own loop, the finding stays in the function, so less is needed.
    is_usual = surely_steps if looped else always_steps
    paths, others = run.scope.paths, (site for site in run.steps if site not in runs)
    return not any(
        not paths.passes_by(0, run.last_node, [site.node]) or paths.dominates(site.node, runs[0].node)
        for site in others
        if is_usual(program, site)
    )


def _is_one_turn(program: Program, run: Run) -> bool:
    """One model call, with the question reworded `if len(turns) > 2`, and a save that sometimes asks for a title."""
    if len(run.steps) != SHORTEST or any(site.in_loop or not is_plain(program, site) for site in run.steps):
        return False
    scope, (before, main, after) = run.scope, run.steps
    tests = set(scope.tests_around(before.call.block)).difference(scope.tests_around(main.call.block))
    measured = [test.operands[0] for test in tests if type(test) is Op and test.op in (">", ">=")]
    words = [*map(last_name, measured), *(site.name for site in scope.sites_in(*measured))]
    return mentions("sizes", words) and not (surely_steps(program, after) or _is_used(after))


def _is_used(site: Site) -> bool:
    facts = site.scope.facts
    return site in site.scope.sites_in(*(each.value for each in facts.binds), *(each.value for each in facts.exits))


def _repeats_upkeep(program: Program, run: Run) -> bool:
    """`add(question)`, one model call, `add(answer)`, where `add` asks for a summary only when the history is full."""
    used = run.scope.sites_in(
        *(each.value for each in run.scope.facts.binds), *(each.test for each in run.scope.graph.branches)
    )
    others = [site for site in run.steps if not always_steps(program, site) and site not in used]
    usual = [site for site in run.steps if site not in others]
    return len(usual) == 1 and is_plain(program, usual[0]) and len({site.name for site in others}) == 1


def _are_unrelated(program: Program, run: Run, each: Pass) -> bool:
    """A demonstration, which puts one fixed question after another and only shows the answers."""
    scope = run.scope
    returned = [leaving.value for leaving in scope.facts.exits]
    uses = [site for site in run.sites if each.has_result(*site.arguments)]
    if each.has_result(*returned) or not all(named("logs", site.name) for site in uses):
        return False
    given = each.made_from(each.reads(*(expr for site in run.steps for expr in site.operands)))
    if uses and not given & (each.results | set(scope.params)) and not any(place[0] == "." for place in given):
        # Each is asked something that is written right there.
        values = [value for change in each.changes if change.place in given for value in change.values]
        is_written = not scope.sites_in(*values)
        fixed = (
            is_written
            and any(
                isinstance(part, Const) and isinstance(part.value, str)
                for part in scope.parts(*site.arguments, *values)
            )
            for site in run.steps
        )
        if all(fixed) and all(
            is_plain(program, site) or not site.receiver or program.steps.direct(site) for site in run.steps
        ):
            return True
    if any(program.steps.direct(site) for site in run.steps):
        return False
    is_shared = any(site.receiver for site in run.steps) or any(scope.declaring(name) is scope for name in given)
    return not is_shared and not any(program.writes.under(run.steps))
