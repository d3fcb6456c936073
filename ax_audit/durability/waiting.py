"""Tells the loops whose passes wait: for a person, for the next job, or for work that runs elsewhere."""

from ax_audit.catalog.lookup import named, snake
from ax_audit.durability.flow import Flow
from ax_audit.durability.passes import (
    every_pass,
    exits_of,
    in_inner_loop,
    is_named_retry,
    is_tool_loop,
    mentions,
    optional_calls,
    runs_tools,
    stopping_tests,
)
from ax_audit.durability.run import Run
from ax_audit.durability.sequences import takes_model_step
from ax_audit.program.code import Site
from ax_audit.program.expressions import last_name, words_of
from ax_audit.program.origins import Frame, Origin
from ax_audit.program.program import Program
from ax_audit.program.slices import tests_around
from ax_audit.syntax.facts import Block, Const, Expr, Name, Op, Result

_DEEPEST_WAIT = 3


def waits(program: Program, site: Site, depth: int = 0) -> bool:
    """Whether a call always waits for a person."""
    if named("collection-methods", site.name) or program.steps.direct(site):
        return False
    # to_thread(input), and stdin.once("data", resolve)
    if any(isinstance(arg, Name) and arg.id == "input" and not site.scope.declaring(arg.id) for arg in site.call.args):
        return True
    if site.name in ("once", "on", "read", "readline") and mentions(
        "terminals", words_of(site.scope.module.facts, [site.receiver])
    ):
        return True
    callees = program.calls.first.callees(site)
    if callees.has_role("waits") or (not callees.functions and named("waits", site.name)):
        return True
    for function in (callees.functions + program.calls.invoked(site))[:3] if depth < _DEEPEST_WAIT else ():
        is_prompt = named("asks", function.name) and program.steps.any.distance(function) is None
        for inner in function.sites:
            is_sure = all(_is_reached(program, inner, block) for block in function.blocks_around(inner.call.block))
            if (is_sure or is_prompt) and waits(program, inner, depth + 1) and not _is_opt_in(program, inner):
                return True
    return False


def _is_reached(program: Program, site: Site, block: Block) -> bool:
    """Whether entering a block leads to this call in it, as it does in a loop that only gathers input."""
    if block.kind == "while" and program.steps.any.distance(site.scope) is None:
        return isinstance(block.test, Const) or site in site.scope.sites_in(block.test)
    return block.kind in ("try", "with")


def _is_opt_in(program: Program, wait: Site) -> bool:
    """Whether a flag lets a function that takes steps return before it waits: `if not confirm: return draft`."""
    scope = wait.scope
    earlier = (each for each in scope.facts.exits if each.how == "return" and each.at < wait.call.start)
    tests = (
        test
        for each in earlier
        if any(site.call.end <= each.at and program.steps.at(site) for site in scope.sites)
        for test in tests_around(scope, each.block, wait.call.start)
    )
    flags = (test.operands[0] if isinstance(test, Op) and test.op == "not" else test for test in tests)
    return any(isinstance(flag, Name) and flag.id in scope.params for flag in flags)


def _sources(program: Program, run: Run) -> list[Origin]:
    """What a `for` iterates over, as written and as made."""
    if run.form == "while" or not run.source:
        return []
    return [(run.source, Frame(run.scope)), *program.origins.roots(run.source, Frame(run.scope))]


def _names(sources: list[Origin]) -> list[str]:
    return [
        at.scope.module.sites[each.call].name if isinstance(each, Result) else last_name(each) for each, at in sources
    ]


def _comes_from_person(program: Program, source: Expr, frame: Frame) -> bool:
    """Lines of standard input, or what a generator that prompts yields."""
    if mentions("terminals", words_of(frame.scope.module.facts, [source])) and not isinstance(source, Result):
        return True
    site = frame.scope.module.sites[source.call] if isinstance(source, Result) else None
    if (
        site
        and mentions("terminals", words_of(frame.scope.module.facts, site.arguments))
        and named("line-readers", site.name)
    ):
        return True
    functions = program.calls.first.callees(site).functions if site else []
    generators = [each for each in functions if any(leaving.how == "yield" for leaving in each.facts.exits)]
    return any(
        waits(program, inner) for each in generators if program.steps.any.distance(each) is None for inner in each.sites
    )


def is_interactive(program: Program, run: Run, flow: Flow) -> bool:
    if run.form == "for" and any(_comes_from_person(program, *source) for source in _sources(program, run)):
        return True
    if any(waits(program, site) and not _is_any_stage(program, run, site) for site in every_pass(run)):
        return True
    if run.form == "for" and all(_follows_wait(program, run, step) for step in run.steps):
        return True
    if run.form == "recursion":
        return any(
            named("waits", site.name) or program.calls.first.callees(site).has_role("waits") for site in run.all_sites()
        )
    if run.form != "while" or runs_tools(program, run):
        return False
    # A wait that only the model's answer leads to is a question or an approval inside a run.
    first = min(site.call.start for site in run.steps)
    return any(
        site.call.start < first or not flow.has_result(*tests_around(run.scope, site.call.block, run.start))
        for site in run.sites
        if (site.call.start < first or not in_inner_loop(run, site)) and waits(program, site)
    )


def _is_any_stage(program: Program, run: Run, site: Site) -> bool:
    """`for stage in stages: stage()`, where one stage that waits says nothing of the others."""
    return (
        run.form == "for" and site in run.steps and site.is_indirect and len(program.calls.callees(site).functions) > 1
    )


def _follows_wait(program: Program, run: Run, step: Site) -> bool:
    """Whether a pass takes this step only after a person has answered."""
    blocks = run.scope.module.facts.blocks
    around = list(run.blocks_around(step.scope, step.call.block))
    optional = optional_calls(run)
    earlier = (site for site in run.sites if site.call.end < step.call.start and site not in optional)
    return any(blocks[site.call.block] in around and waits(program, site) for site in earlier)


def is_worker(program: Program, run: Run, flow: Flow) -> bool:
    if run.form == "while":
        first = min(site.call.start for site in run.steps)
        takes_job = any(_takes_job(program, site) for site in run.sites if site.call.start < first)
        return (takes_job and not (flow.feeds_back or is_tool_loop(program, run))) or _runs_queued_functions(run)
    sources = _sources(program, run)
    if not flow.accumulated and any(
        _takes_job(program, s) for each, at in sources for s in at.scope.sites_in(each)[:3]
    ):
        return True
    is_async = bool(run.block and run.block.is_async)
    # async for request in connection: connection.send(...)
    replies = any(site.name == "send" and last_name(site.receiver) == last_name(run.source) for site in run.sites)
    return (is_async and (replies or mentions("channels", _names(sources)))) or mentions("due-jobs", _names(sources))


def _takes_job(program: Program, site: Site, depth: int = 0) -> bool:
    if program.steps.at(site):
        return False
    if mentions("takes-job", [site.name, f"{snake(last_name(site.receiver))}_{snake(site.name)}"]):
        return True
    callees = program.calls.first.callees(site)
    inner = (each for function in callees.functions[:2] for each in function.sites if not depth)
    return callees.has_role("queues") or any(_takes_job(program, each, 1) for each in inner)


def _runs_queued_functions(run: Run) -> bool:
    taken = {
        last_name(bind.target)
        for bind in run.scope.facts.binds
        if run.holds(bind.at)
        and any(named("element-of-receiver", site.name) for site in run.scope.sites_in(bind.value))
    }
    return all(isinstance(site.call.callee, Name) and site.name in taken for site in run.steps)


def is_poll(program: Program, run: Run, flow: Flow) -> bool:
    if run.form != "while" or not any(named("sleeps", site.name) for site in run.all_sites()):
        return False
    if not any(takes_model_step(program, site) for site in run.steps):
        return any(named("polls", site.name) for site in run.sites)
    drains = any(change.how == "remove" for _, change in flow.changes)
    if flow.builds or flow.counters or drains or runs_tools(program, run) or is_named_retry(run.header):
        return False
    stops = stopping_tests(run)
    if flow.has_result(*stops):
        asked = [*(site.name for site in run.steps), *words_of(run.scope.module.facts, stops)]
        return mentions("polls", asked) and not any(named("conversations", site.name) for site in run.steps)
    always_sleeps = any(named("sleeps", site.name) or site.name == "Promise" for site in every_pass(run))
    return always_sleeps or not exits_of(run, "return", "break")
