"""Tells a loop or a recursion that repeats one step until it succeeds."""

from ax_audit.catalog.lookup import named
from ax_audit.durability.flow import Flow
from ax_audit.durability.passes import (
    every_pass,
    exits_of,
    is_plain,
    is_tool_loop,
    mentions,
    runs_tools,
    stopping_tests,
)
from ax_audit.durability.run import Run
from ax_audit.durability.sequences import longest_path
from ax_audit.program.code import LOOPS, Scope, Site
from ax_audit.program.expressions import last_name, places_in, words_of
from ax_audit.program.program import Program
from ax_audit.program.slices import tests_around
from ax_audit.syntax.facts import Attr, Const, Exit, Expr, Name, Op, Result


def retry_guard(program: Program, run: Run, flow: Flow) -> str:
    """`retry`, or `single-step` for a loop that nothing makes go round again after its step."""
    # return await attempt()
    is_returned = len(run.steps) == 1 and any(
        run.steps[0] in run.scope.sites_in(each.value) for each in exits_of(run, "return")
    )
    if run.form == "fan-out" or (is_tool_loop(program, run) and not is_returned):
        return ""
    steps = longest_path(run.scope, run.steps) or run.steps
    exits = [each for each in exits_of(run, "return", "break") if each.at >= steps[0].call.end]
    goes_on = max((each.at for each in exits_of(run, "continue") if each.at > steps[0].call.end), default=0)
    kept = [each.at for place, changes in flow.accumulated.items() if _is_used(run, flow, place) for each in changes]
    kept += [site.call.end for site in flow.handed_over if _is_used(run, flow, last_name(site.receiver))]
    in_try = any(block.kind in ("try", "with") for block in run.blocks_around(run.scope, steps[0].call.block))
    if any(_follows_success(run, each, steps) for each in exits) and not any(at < goes_on for at in kept):
        return "retry" if in_try or goes_on or len(steps) > 1 else "single-step"
    if _only_mends(run, exits_of(run, "return", "break")):
        return "retry"
    is_endless = run.form == "while" and isinstance(run.source, Const)
    header = [*flow.loop_variables, *words_of(run.scope.module.facts, _all_tests(run) if is_endless else [run.source])]
    if mentions("retries", header):
        # Generating and judging in turn builds on finished work, whatever its counter is called.
        sure = [site for site in steps if _always_steps(program, site)]
        takes_turns = len({site.name for site in sure}) > 1 or len(set(sure).intersection(every_pass(run))) > 1
        collects = flow.accumulated and not (in_try or goes_on) and _uses_every_attempt(run, flow)
        return "" if (takes_turns and flow.builds) or collects else "retry"
    ends_on_success = flow.has_result(*stopping_tests(run)) or (
        in_try and (bool(exits) or _sets_flag(run, flow, steps[-1]))
    )
    if len(steps) > 1 or flow.builds or not ends_on_success or not is_plain(program, steps[0]):
        return ""
    if run.form == "while" and _observes(run, flow) and _acts(run, flow, exits):
        return ""
    varies = flow.step_inputs & (flow.items | set(flow.carried) - flow.results) or _keeps_state(program, steps[0])
    # for way in ways: way()
    tries_each = steps[0].receiver is None and steps[0].name in flow.loop_variables
    return "retry" if mentions("fallbacks", header) or tries_each or not varies else ""


def _only_mends(run: Run, exits: list[Exit]) -> bool:
    """`try: return parse(reply)`, with the one step in the handler."""
    handlers = {each.group for each in run.blocks_around(run.scope, run.steps[0].call.block) if each.kind == "catch"}
    homes = (run.scope.module.facts.blocks[each.block] for each in exits)
    return len(run.steps) == 1 and any(home.kind == "try" and home.group in handlers for home in homes)


def _uses_every_attempt(run: Run, flow: Flow) -> bool:
    """Whether only the count of attempts ends the loop, so that no success does."""
    stops = [test for test in stopping_tests(run) if not isinstance(test, Const)]
    return (
        not flow.has_result(*stops)
        and all(mentions("retries", words_of(run.scope.module.facts, [test])) for test in stops)
        and all(change.how == "update" for place, change in flow.changes if place in flow.reads(*stops))
    )


def _observes(run: Run, flow: Flow) -> bool:
    """Whether each pass gives its step a fresh look at something: `screenshot()`, `page = document.body`."""
    bound = [value for place, change in flow.changes if place in flow.step_inputs for value in change.values]
    given = [*bound, *(arg for site in run.steps for arg in site.arguments)]
    calls = (site for expr in given for site in run.scope.sites_in(expr))
    return any(isinstance(value, Attr) for value in bound) or any(not s.arguments and _may_act(s) for s in calls)


def _acts(run: Run, flow: Flow, exits: list[Exit]) -> bool:
    """Whether a reply that did not end the loop is put to use, where a retry would drop it."""
    decided = [each.at for each in exits if flow.has_result(*tests_around(run.scope, each.block, run.start))]
    return any(
        site.call.start > max(decided, default=run.end)
        and flow.has_result(*site.arguments)
        and _may_act(site)
        and not any(block.kind == "catch" for block in run.blocks_around(run.scope, site.call.block))
        for site in run.sites
    )


def _may_act(site: Site) -> bool:
    idle = ("logs", "sleeps", "retries", "bookkeeping", "plain-methods", "collection-methods")
    return not any(named(topic, site.name) for topic in idle)


def _is_used(run: Run, flow: Flow, place: str) -> bool:
    """A list that only a final error shows holds no work."""
    returned = flow.reads(*(each.value for each in run.scope.facts.exits if each.how != "raise"))
    raised = flow.reads(*(each.value for each in run.scope.facts.exits if each.how == "raise"))
    return place in flow.step_inputs or place in returned or place not in raised


def _sets_flag(run: Run, flow: Flow, step: Site) -> bool:
    """`result = step(); done = True`, where the loop tests `done`."""
    return any(
        place in flow.reads(run.source) and change.block == step.call.block and isinstance(change.values[-1], Const)
        for place, change in flow.changes
        if change.how == "whole"
    )


def _follows_success(run: Run, leaving: Exit, steps: list[Site]) -> bool:
    """Whether an exit is taken whenever the steps have returned."""
    loops = [block for block in run.blocks_around(run.scope, leaving.block) if block.kind in LOOPS]
    return (
        leaving.at >= steps[-1].call.end
        and not any(tests_around(run.scope, leaving.block, steps[0].call.start))
        and all(loop.start <= steps[-1].call.start <= loop.end for loop in loops)
    )


def _always_steps(program: Program, site: Site) -> bool:
    """A parser that asks the model only to mend bad output does not."""
    for hop in program.steps.path(site)[1:2]:
        is_aside = any(block.kind in ("if", "catch") for block in hop.scope.blocks_around(hop.call.block))
        if is_aside or any(each.how == "return" and each.at < hop.call.start for each in hop.scope.facts.exits):
            return False
    return True


def _all_tests(run: Run) -> list[Expr]:
    exits = (each for each in run.scope.facts.exits if run.holds(each.at))
    return [test for each in exits for test in tests_around(run.scope, each.block, run.start)]


def _keeps_state(program: Program, site: Site) -> bool:
    """Whether the callee adds to its object or its argument, so that the same call does something new."""
    for hop in program.steps.path(site)[1:3]:
        for place, changes in hop.scope.changes.items():
            if place.startswith(".") or place in hop.scope.params:
                if any(change.scope is hop.scope and change.how in ("add", "merge") for change in changes):
                    return True
    # A plain function that is given its input has no object to keep a conversation in.
    return named("conversations", site.name) and bool(site.receiver or not site.arguments)


def recursion_guard(program: Program, run: Run, flow: Flow) -> str:
    scope = run.scope
    named_so = (site for site in run.all_sites() if site.name == scope.name)
    calls = [site for site in named_so if scope in program.calls.callees(site).functions] or run.again
    is_tool_loop = runs_tools(program, run)
    if named("retries", scope.name) or all(_is_second_try(site, by_words=not is_tool_loop) for site in calls):
        return "retry"
    if not is_tool_loop and all(_follows_blank(flow, site) or _mends_below(program, scope, site) for site in calls):
        return "retry"
    steps = [site for site in run.steps if site not in run.again]
    fans_out = len(calls) > 1 or any(site.scope is not scope or _is_in_loop(site) for site in calls)
    if steps and len(longest_path(scope, steps + run.again)) < 2:
        # It steps or it calls itself: once to take a lock, or to divide the work.
        return "" if fans_out else "single-step"
    given = [arg for site in calls for arg in site.arguments]
    is_same_call = all(isinstance(arg, Name | Const) for arg in given)
    is_same_call &= places_in(scope.module.facts, given) <= set(scope.params) - set(flow.carried)
    return "retry" if is_same_call and not (is_tool_loop or flow.accumulated or flow.handed_over) else ""


def _follows_blank(flow: Flow, site: Site) -> bool:
    """Whether a call is made only `if not reply.strip()` or `if reply == ""`."""
    test = site.scope.module.facts.blocks[site.call.block].test
    if not isinstance(test, Op) or not flow.has_result(test):
        return False
    last = test.operands[-1]
    if isinstance(last, Result):
        return test.op == "not" and site.scope.module.sites[last.call].name in ("strip", "trim")
    return test.op == "==" and isinstance(last, Const) and last.value == ""


def _mends_below(program: Program, scope: Scope, site: Site) -> bool:
    """Whether a helper calls back into `scope` from its error handlers alone."""
    inner = (each for helper in program.steps.entered(site) if helper is not scope for each in helper.sites)
    back = [each for each in inner if each.name == scope.name and scope in program.calls.callees(each).functions]
    return bool(back) and all(_is_second_try(each, by_words=False) for each in back)


def _is_in_loop(site: Site) -> bool:
    return any(block.kind in LOOPS for block in site.scope.blocks_around(site.call.block))


def _is_second_try(site: Site, by_words: bool) -> bool:
    scope = site.scope
    in_handler = any(block.kind == "catch" for block in scope.blocks_around(site.call.block))
    in_callback = any(each.name == "catch" for each in scope.module.sites_given.get(scope.index, ()))
    words = words_of(scope.module.facts, [*site.arguments, *tests_around(scope, site.call.block)])
    return in_handler or in_callback or (by_words and mentions("retries", [*site.call.keywords, *words]))
