"""Tells a loop or a recursion that repeats one step until it succeeds."""

from ax_audit.catalog.lookup import named
from ax_audit.durability.flow import Flow
from ax_audit.durability.passes import exits_of, is_plain, mentions, runs_tools, stopping_tests
from ax_audit.durability.run import Run
from ax_audit.durability.sequences import longest_path, takes_model_step
from ax_audit.program.code import LOOPS, Site
from ax_audit.program.expressions import last_name, places_in, words_of
from ax_audit.program.program import Program
from ax_audit.program.slices import tests_around
from ax_audit.syntax.facts import Const, Exit, Expr, Name


def retry_guard(program: Program, run: Run, flow: Flow) -> str:
    """`retry`, or `single-step` for a loop that nothing makes go round again after its step."""
    is_tool_loop = runs_tools(program, run) and any(takes_model_step(program, site) for site in run.steps)
    if run.form == "fan-out" or is_tool_loop:
        return ""
    steps = longest_path(run.scope, run.steps) or run.steps
    exits = [each for each in exits_of(run, "return", "break") if each.at >= steps[0].call.end]
    goes_on = max((each.at for each in exits_of(run, "continue") if each.at > steps[0].call.end), default=0)
    kept = [each.at for place, changes in flow.accumulated.items() if _is_used(run, flow, place) for each in changes]
    kept += [site.call.end for site in flow.handed_over if _is_used(run, flow, last_name(site.receiver))]
    in_try = any(block.kind in ("try", "with") for block in run.blocks_around(run.scope, steps[0].call.block))
    if any(_follows_success(run, each, steps) for each in exits) and not any(at < goes_on for at in kept):
        return "retry" if in_try or goes_on or len(steps) > 1 else "single-step"
    is_endless = run.form == "while" and isinstance(run.source, Const)
    header = [*flow.loop_variables, *words_of(run.scope.module.facts, _all_tests(run) if is_endless else [run.source])]
    if mentions("retries", header):
        # Generating and judging in turn builds on finished work, whatever its counter is called.
        sure = {site.name for site in steps if _always_steps(program, site)}
        return "retry" if len(sure) < 2 or not flow.builds else ""
    ends_on_success = flow.has_result(*stopping_tests(run)) or (
        in_try and (bool(exits) or _sets_flag(run, flow, steps[-1]))
    )
    if len(steps) > 1 or flow.builds or not ends_on_success or not is_plain(program, steps[0]):
        return ""
    varies = flow.step_inputs & (flow.items | set(flow.carried) - flow.results) or _keeps_state(program, steps[0])
    return "retry" if mentions("fallbacks", header) or not varies else ""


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
    return named("conversations", site.name)


def recursion_guard(program: Program, run: Run, flow: Flow) -> str:
    scope = run.scope
    named_so = (site for site in run.all_sites() if site.name == scope.name)
    calls = [site for site in named_so if scope in program.calls.callees(site).functions] or run.again
    is_tool_loop = runs_tools(program, run)
    if named("retries", scope.name) or all(_is_second_try(site, by_words=not is_tool_loop) for site in calls):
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


def _is_in_loop(site: Site) -> bool:
    return any(block.kind in LOOPS for block in site.scope.blocks_around(site.call.block))


def _is_second_try(site: Site, by_words: bool) -> bool:
    scope = site.scope
    in_handler = any(block.kind == "catch" for block in scope.blocks_around(site.call.block))
    in_callback = any(each.name == "catch" for each in scope.module.sites_given.get(scope.index, ()))
    words = words_of(scope.module.facts, [*site.arguments, *tests_around(scope, site.call.block)])
    return in_handler or in_callback or (by_words and mentions("retries", [*site.call.keywords, *words]))
