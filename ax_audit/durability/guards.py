"""Tells the loops that are not one task's steps, and the runs that are too short to need a checkpoint."""

from ax_audit.catalog.lookup import named, snake
from ax_audit.durability import bounds
from ax_audit.durability.flow import Flow
from ax_audit.durability.loops import LOOPS
from ax_audit.durability.run import Run
from ax_audit.durability.sequences import longest_path, takes_model_step
from ax_audit.durability.setups import is_one_step
from ax_audit.program.code import Scope, Site
from ax_audit.program.expressions import last_name, places_in, words_of
from ax_audit.program.origins import Frame
from ax_audit.program.program import Program
from ax_audit.program.slices import tests_around
from ax_audit.syntax.facts import Attr, Const, Exit, Name, Result

_DEEPEST_WAIT = 3


def guard_of(program: Program, run: Run) -> str:
    """The guard that skips a loop, recursion or sequence, if any."""
    # A loop over an iterator that takes the steps shows nothing of them.
    if run.steps[0].scope is not run.scope:
        return ""
    flow = Flow(program, run)
    if run.form == "sequence":
        return (
            "short" if bounds.has_short_deadline(program, run) else "single-step" if _are_unrelated(run, flow) else ""
        )
    if _is_interactive(program, run, flow):
        return "interactive"
    if run.form == "recursion":
        return _recursion_guard(program, run, flow)
    if _is_worker(program, run, flow):
        return "worker"
    if any(site.name == "read" and named("readers", last_name(site.receiver)) for site in _every_pass(run)):
        return "stream"
    if _is_retry(program, run, flow):
        return "retry"
    if _is_poll(program, run, flow):
        return "poll"
    run.bound = bounds.passes(program, run)
    if run.bound is not None and all(is_plain(program, site) for site in run.steps):
        total = run.bound * len(longest_path(run.scope, run.steps))
        if total <= 2 and not _has_inner_loop(run):
            return "short" if total == 2 else "single-step"
    return "short" if bounds.has_short_deadline(program, run) else ""


def is_plain(program: Program, site: Site, depth: int = 0) -> bool:
    """Whether a call makes one model call and no more."""
    if step := program.steps.direct(site):
        return step.does == "model" or (step.does == "agent" and is_one_step(program, site))
    for function in program.steps.any.nearest(program.steps.below(site)):
        inner = [each for each in function.sites if program.steps.at(each)]
        loops = [block for each in inner for block in function.blocks_around(each.call.block) if block.kind in LOOPS]
        repeats = any(not _mentions("retries", block.header.replace("(", " ").split()) for block in loops)
        if depth > 6 or repeats or len(longest_path(function, inner)) > 1:
            return False
        if not all(is_plain(program, each, depth + 1) for each in inner):
            return False
    return True


def _has_inner_loop(run: Run) -> bool:
    return any(block.kind in LOOPS for site in run.steps for block in run.blocks_around(site.scope, site.call.block))


def _mentions(topic: str, words: list[str]) -> bool:
    return any(named(topic, word.strip("():;,+").rpartition(".")[2]) for word in words)


def _every_pass(run: Run) -> list[Site]:
    """The calls that no condition or inner loop stands between."""
    return [
        s
        for s in run.sites
        if all(b.kind in ("try", "with", "finally") for b in run.blocks_around(s.scope, s.call.block))
    ]


def _are_unrelated(run: Run, flow: Flow) -> bool:
    """A demonstration that puts one fixed question after another to the same callee, and only shows the answers."""
    are_fixed = len({site.name for site in run.steps}) == 1 and all(
        any(isinstance(arg, Const) for arg in site.arguments[:2]) for site in run.steps
    )
    uses = [site for site in run.sites if flow.has_result(*site.arguments)]
    returned = [each.value for each in run.scope.facts.exits]
    return (
        are_fixed and bool(uses) and all(named("logs", site.name) for site in uses) and not flow.has_result(*returned)
    )


def waits(program: Program, site: Site, depth: int = 0) -> bool:
    """Whether a call always waits for a person."""
    if named("collection-methods", site.name):
        return False
    callees = program.calls.first.callees(site)
    if callees.has_role("waits") or (
        not callees.functions and not program.steps.direct(site) and named("waits", site.name)
    ):
        return True
    if program.steps.direct(site) or depth >= _DEEPEST_WAIT:
        return False
    for function in (callees.functions + program.calls.invoked(site))[:3]:
        is_prompt = program.steps.any.distance(function) is None
        for inner in function.sites:
            around = function.blocks_around(inner.call.block)
            is_sure = all(block.kind in ("try", "with") for block in around)
            if (is_sure or (is_prompt and depth < 2 and named("asks", function.name))) and waits(
                program, inner, depth + 1
            ):
                return True
    return False


def _is_interactive(program: Program, run: Run, flow: Flow) -> bool:
    sources = run.scope.sites_in(run.source)
    roots = program.origins.roots(run.source, Frame(run.scope)) if run.source and run.form == "for" else []
    if any(named("terminals", word) for root, at in roots for word in _head(at.scope, root)):
        return True
    if any(waits(program, site) for site in _every_pass(run) + (sources if run.form == "while" else [])):
        return True
    if run.form == "recursion":
        return any(named("waits", site.name) for site in run.all_sites())
    if run.form != "while":
        return False
    # A wait that only the model's answer leads to is a question or an approval inside a run.
    outer = [
        site for site in run.sites if not any(b.kind in LOOPS for b in run.blocks_around(run.scope, site.call.block))
    ]
    first = min(site.call.start for site in run.steps)
    for site in outer:
        if waits(program, site):
            on_result = flow.has_result(*tests_around(run.scope, site.call.block, run.start))
            if (site.call.start < first and not _runs_tools(program, run)) or not (
                on_result or _runs_tools(program, run)
            ):
                return True
    return False


def _head(scope: Scope, expr: object) -> list[str]:
    if isinstance(expr, Result):
        return [scope.module.sites[expr.call].name]
    return [last_name(expr)] if isinstance(expr, Name | Attr) else []


def _runs_tools(program: Program, run: Run) -> bool:
    """Whether the loop itself, rather than an agent that it calls, answers the model's tool calls."""
    if any(not takes_model_step(program, site) for site in run.steps):
        return True
    blocks = run.scope.module.facts.blocks
    tests = [blocks[index].test for index in run.scope.facts.blocks if run.holds(blocks[index].start)]
    return any(named("tool-requests", word) for word in words_of(run.scope.module.facts, tests) if len(word) < 40)


def _takes_job(program: Program, site: Site, depth: int = 0) -> bool:
    callees = program.calls.callees(site)
    qualified = f"{snake(last_name(site.receiver))}_{snake(site.name)}"
    if callees.has_role("queues") or named("takes-job", site.name) or named("takes-job", qualified):
        return not program.steps.at(site)
    inner = [each for function in callees.functions[:2] for each in function.sites if not depth]
    return not program.steps.at(site) and any(_takes_job(program, each, 1) for each in inner)


def _is_worker(program: Program, run: Run, flow: Flow) -> bool:
    if run.form == "while":
        first = min(site.call.start for site in run.steps)
        early = [site for site in run.sites if site.call.start < first]
        if any(_takes_job(program, site) for site in early) and not (flow.feeds_back or _runs_tools(program, run)):
            return True
        # A queue of functions: each pass runs whatever was put in.
        return all(isinstance(s.call.callee, Name) and s.name in _popped(run) for s in run.steps)
    roots = program.origins.roots(run.source, Frame(run.scope)) if run.source else []
    if not flow.accumulated and any(
        _takes_job(program, site) for root, at in roots for site in at.scope.sites_in(root)[:3]
    ):
        return True
    words = [word for root, at in roots for word in _head(at.scope, root)] + _head(run.scope, run.source)
    is_async = bool(run.block and run.block.is_async)
    return (is_async and _mentions("channels", words)) or _mentions("due-jobs", words)


def _popped(run: Run) -> set[str]:
    return {
        last_name(bind.target)
        for bind in run.scope.facts.binds
        if run.holds(bind.at)
        and any(site.name in ("shift", "pop", "popleft") for site in run.scope.sites_in(bind.value))
    }


def _leaving(run: Run) -> list[Exit]:
    """The exits that end the loop, outside its error handlers."""
    return [
        each
        for each in run.scope.facts.exits
        if run.holds(each.at)
        and each.how in ("return", "break")
        and run.block in list(run.scope.blocks_around(each.block))
        and not any(
            b.kind == "catch" or (b.kind in LOOPS and each.how == "break")
            for b in run.blocks_around(run.scope, each.block)
        )
    ]


def _is_retry(program: Program, run: Run, flow: Flow) -> bool:
    if run.form == "fan-out" or (_runs_tools(program, run) and any(takes_model_step(program, s) for s in run.steps)):
        return False
    facts = run.scope.module.facts
    on_path = longest_path(run.scope, run.steps) or run.steps
    exits = [each for each in _leaving(run) if each.at >= on_path[0].call.end]
    # Success always leaves the loop.
    always = [
        e
        for e in exits
        if e.at >= on_path[-1].call.end and not set(tests_around(run.scope, e.block, on_path[0].call.start))
    ]
    always = [
        e
        for e in always
        if not any(
            b.kind in LOOPS and not b.start <= on_path[-1].call.start <= b.end
            for b in run.blocks_around(run.scope, e.block)
        )
    ]
    goes_on = [
        each
        for each in run.scope.facts.exits
        if each.how == "continue"
        and run.holds(each.at)
        and each.at > on_path[0].call.end
        and not any(block.kind == "catch" for block in run.blocks_around(run.scope, each.block))
    ]
    builds = bool(flow.accumulated or flow.feeds_back or flow.handed_over)
    if always and not (goes_on and builds):
        return True
    tests = [
        run.source,
        *(
            test
            for each in run.scope.facts.exits
            if run.holds(each.at)
            for test in tests_around(run.scope, each.block, run.start)
        ),
    ]
    words = [
        *flow.loop_variables,
        *words_of(facts, tests if run.form == "while" and isinstance(run.source, Const) else tests[:1]),
    ]
    if _mentions("retries", words):
        return len({site.name for site in on_path}) == 1 or not builds
    # One call, made again on the same input until its result will do.
    stops = [
        run.source if run.form == "while" else None,
        *(test for e in exits for test in tests_around(run.scope, e.block, run.start)),
    ]
    in_try = any(block.kind == "try" for block in run.blocks_around(run.scope, on_path[0].call.block))
    if (
        len(on_path) > 1
        or builds
        or not (flow.has_result(*stops) or (in_try and exits))
        or not is_plain(program, on_path[0])
    ):
        return False
    if _mentions("fallbacks", words):
        return True
    return not (flow.step_inputs & (flow.items | set(flow.carried) - flow.results)) and not _keeps_state(
        program, on_path[0]
    )


def _keeps_state(program: Program, site: Site) -> bool:
    """Whether the callee adds to its object or its argument, so that the same call does something new."""
    for hop in program.steps.path(site)[1:3]:
        for place, changes in hop.scope.module.changes.items():
            if place.startswith(".") or place in hop.scope.params:
                if any(change.scope is hop.scope and change.how in ("add", "merge") for change in changes):
                    return True
    step = program.steps.direct(site)
    return bool(step and step.by_name and step.does != "model") or named("conversations", site.name)


def _is_poll(program: Program, run: Run, flow: Flow) -> bool:
    if run.form != "while" or not any(named("sleeps", site.name) for site in run.sites):
        return False
    sleeps = any(named("sleeps", site.name) for site in _every_pass(run))
    if not any(takes_model_step(program, site) for site in run.steps):
        return any(named("polls", site.name) for site in run.sites)
    if flow.accumulated or flow.feeds_back or flow.handed_over or flow.counters or _runs_tools(program, run):
        return False
    ends_on_result = flow.has_result(
        run.source, *(t for e in _leaving(run) for t in tests_around(run.scope, e.block, run.start))
    )
    drains = any(change.how == "remove" for _, change in flow.changes)
    return (
        (sleeps or not _leaving(run))
        and not drains
        and (not ends_on_result or all(named("polls", s.name) for s in run.steps))
    )


def _recursion_guard(program: Program, run: Run, flow: Flow) -> str:
    scope, facts = run.scope, run.scope.module.facts
    inner = [site for site in run.all_sites() if site.name == scope.name] or run.again
    if all(_is_second_try(site, scope) for site in inner):
        return "retry"
    steps = [site for site in run.steps if site not in run.again]
    path = longest_path(scope, steps + run.again)
    if (
        steps
        and len(path) < 2
        and not any(b.kind in LOOPS for s in run.again for b in scope.blocks_around(s.call.block))
    ):
        return "single-step" if all(site.scope is scope for site in inner) and len(inner) < 2 else ""
    unchanged = all(places_in(facts, site.arguments) <= {*scope.params} - set(flow.carried) for site in inner)
    is_same_call = unchanged and all(isinstance(arg, Name | Const) for site in inner for arg in site.arguments)
    if is_same_call and not (_runs_tools(program, run) or flow.accumulated or flow.handed_over):
        return "retry"
    return "short" if bounds.has_short_deadline(program, run) else ""


def _is_second_try(site: Site, function: Scope) -> bool:
    in_handler = any(block.kind == "catch" for block in site.scope.blocks_around(site.call.block))
    in_callback = any(each.name == "catch" for each in site.scope.module.sites_given.get(site.scope.index, ()))
    words = [
        *site.call.keywords,
        *words_of(function.module.facts, [*site.arguments, *tests_around(site.scope, site.call.block)]),
    ]
    return in_handler or in_callback or _mentions("retries", words) or named("retries", function.name)
