"""Finds the loops that take a step on each pass: `for`, `while`, comprehensions, fan-outs and recursion."""

from collections.abc import Iterator

from ax_audit.catalog.lookup import expression, named
from ax_audit.database import closure
from ax_audit.effects.program import Program, remembered
from ax_audit.flow.code import Scope, Site
from ax_audit.flow.expressions import ITERATING, is_this, places_in
from ax_audit.flow.graph import LOOPS, Loop
from ax_audit.resolve.index import Index
from ax_audit.resolve.kinds import Instance, functions_in
from ax_audit.runs.reasons import Reason
from ax_audit.runs.run import Run, at_block, at_call
from ax_audit.runs.working import works
from ax_audit.syntax.facts import Const, Defined, Expr, Items, Name, Record, Result, Text, This

_ITERATOR_METHODS = ("__next__", "__anext__")


def loops_in(program: Program, scope: Scope) -> Iterator[Run]:
    steps, blocks = program.steps.taken_in(scope), scope.module.facts.blocks
    may_iterate = _has_stepping_iterator(program, program.project.index(scope.module))
    if not steps and not may_iterate:
        return
    if any(expression("compiler-helpers").fullmatch(each.name) for each in scope.enclosing):
        return
    iterates = may_iterate and any(
        program.calls.callees(site).classes or program.calls.runs(site) for site in scope.sites
    )
    if (steps or iterates) and any(blocks[each].kind in LOOPS for each in scope.facts.blocks):
        yield from filter(
            None, (_loop(program, scope, loop, steps, may_iterate) for loop in scope.graph.loops.values())
        )
    for site in steps:
        if (items := _fanned_out(program, site)) is not None and works(program, site):
            run = at_call("fan-out", site)
            run.source = items
            yield run


@remembered
def _has_stepping_iterator(program: Program, index: Index) -> bool:
    return any(program.steps.steps_in(each) for name in _ITERATOR_METHODS for each in index.scopes_named(name))


def _loop(program: Program, scope: Scope, loop: Loop, steps: list[Site], may_iterate: bool) -> Run | None:
    block = loop.block
    # A helper that runs whichever function it is given is a fan-out at each of its calls.
    inside = [site for site in steps if loop.holds(site.node) and not _is_pooled(program, site)]
    inside = [site for site in inside if scope.paths.may_lead_to(0, site.node) and works(program, site)]
    stream = _stream(program, scope, loop, steps)
    if block.kind == "for" and not inside and not stream and may_iterate:
        iterators = tuple(value for value in program.values.local.of(block.test, scope) if isinstance(value, Instance))
        advances = [f for name in _ITERATOR_METHODS for f in functions_in(program.values.members(iterators, name))]
        inside = [program.steps.path_in(function)[0] for function in program.steps.nearest(advances)]
    if (not inside and not stream) or _starts_workers(program, loop, inside):
        return None
    sites = [site for site in scope.sites if loop.holds(site.node)]
    run = at_block("for" if block.kind == "for" else "while", scope, block, block.header, sites, inside or stream)
    run.loop, run.source = loop, block.test
    if stream and not _yields_work(program, loop, stream[0], inside):
        run.guard = Reason.STREAM
    return run


def _starts_workers(program: Program, loop: Loop, steps: list[Site]) -> bool:
    """`[Thread(target=drain) for _ in range(4)]`: the run is the loop that each of them is in."""
    if not steps or not all(program.calls.handed(site) and site.name in ("Thread", "Process") for site in steps):
        return False
    if any(
        isinstance(part, Name) and loop.block.start == bind.at
        for part in steps[0].scope.parts(*steps[0].arguments)
        for bind in steps[0].scope.names.get(getattr(part, "id", ""), ())
    ):
        return False
    return any(named("counts-up", site.name) for site in steps[0].scope.sites_in(loop.block.test))


def _stream(program: Program, scope: Scope, loop: Loop, steps: list[Site]) -> list[Site]:
    """The step whose chunks or events a loop reads, if that is what it does."""
    if loop.block.kind != "for" or not loop.block.test or not steps:
        return []
    made_from = closure([loop.block.test], lambda expr: _assigned(scope, expr))
    sources = [site for site in scope.sites_in(*made_from) if site in steps and not loop.holds(site.node)]
    return [site for site in sources if loop.block.is_async or _is_streaming(program, site)][:1]


def _assigned(scope: Scope, expr: Expr) -> list[Expr]:
    names = (part for part in scope.parts(expr) if isinstance(part, Name) and scope.declaring(part.id) is scope)
    return [
        bind.value for name in names for bind in scope.reaching(name, scope)[0] if bind.value and bind.how != "loop"
    ]


def _is_streaming(program: Program, site: Site) -> bool:
    if any(way.function.is_generator for way in program.steps.below(site)):
        return True
    is_started = site.name in ("run", "run_live") and program.steps.direct(site) is not None
    return is_started or "stream" in site.call.keywords or "stream" in site.name.lower()


def _yields_work(program: Program, loop: Loop, stream: Site, inside: list[Site]) -> bool:
    """Whether what a call streams is a work list for a model: a project generator's items, or a parsed reply's."""
    if not (works := [site for site in inside if program.steps.on_model(site)]):
        return False
    if program.steps.direct(stream) or not loop.block.is_async:
        return (
            not loop.block.is_async and stream not in stream.scope.sites_in(loop.block.test)
        ) or not program.steps.direct(stream)
    # A loop over events picks out the few that it acts on.
    is_sure = any(not site.scope.tests_around(site.call.block) for site in works)
    return is_sure or not named("streams", stream.name)


def _is_pooled(program: Program, site: Site) -> bool:
    """Whether a call only runs a parameter on an item, for callers that each bring their own steps."""
    uses = program.calls.uses(site)
    if not uses or program.steps.is_own(site) or not (_passes_items_on(site) or _is_library_pool(program, site)):
        return False
    if _calls_client(program, site):
        return False
    for parameter in uses:
        givers = program.values.givers.get(parameter.function, {})
        suppliers = [each for each in givers if any(map(program.steps.taken_in, program.calls.handed(each)))]
        # A loop that serves one caller is the place for its checkpoint, unless it is a pool for a closure.
        loops, callees = site.scope.paths.loops_around(site.node), program.calls.callees(site)
        is_own = site.scope is parameter.function and bool(loops and callees.parameters) and len(givers) < 2
        if all(loop.block.kind == "while" for loop in loops):
            is_own &= not any(each.parent and each.parent.parent for each in callees.passed)
        if is_own or not suppliers or not all(_items_given(program, each) for each in suppliers):
            return False
    return True


def _calls_client(program: Program, site: Site) -> bool:
    """Whether a call leads to a method of an object that is passed in. That object is a client, and no job."""
    ends = ((site, *chain)[-1] for chain in program.calls.uses(site).values())
    passed = (each for end in ends if end.receiver for each in program.calls.callees(end).passed)
    return any(each.parent and each.parent.is_class for each in passed)


def _is_library_pool(program: Program, site: Site) -> bool:
    """`pMap(items, work, { concurrency })`, where the record has the pool's options."""
    return _repeats(program, site) and any(type(arg) is Name and arg.id in site.scope.params for arg in site.arguments)


def _passes_items_on(site: Site) -> bool:
    """`work(item, index)` or `work(items[at])`, where the helper adds no words or transcript of its own."""
    scope = site.scope
    start = min((loop.block.start for loop in scope.paths.loops_around(site.node)), default=scope.body.start)
    for arg in site.arguments:
        if any(isinstance(part, Text | Record) for part in scope.parts(arg)):
            return False
        changes = scope.changes.get(arg.id, ()) if isinstance(arg, Name) else ()
        if any(each.how in ("add", "merge") and each.at > start for each in changes):
            return False
    return True


def _items_given(program: Program, site: Site) -> list[Expr]:
    fields = (field for arg in site.arguments for field in (arg.fields.values() if isinstance(arg, Record) else [arg]))
    data = (arg for arg in fields if not isinstance(arg, Const | This | Text | Defined))
    return [arg for arg in data if not program.calls.is_function(arg, site.scope)]


def _fanned_out(program: Program, site: Site) -> Expr | None:
    """The items of a call that runs a stepping function once for each of them."""
    if site.name in ("map", "starmap") and site.call.args and program.calls.is_function(site.receiver, site.scope):
        return site.call.args[0]
    # `model.batch(prompts)`, unless they are so few that they are written out.
    if any(each.steps and "fan-outs" in each.roles for each in program.calls.callees(site).known):
        prompts = site.call.keywords.get("messages") or next(iter(site.arguments), None)
        return None if type(prompts) is Items else prompts
    handed = program.calls.handed(site)
    if program.calls.callees(site).functions:
        ways = (through for function, through in handed.items() if program.steps.taken_in(function))
        return next(iter(_items_given(program, site)), None) if any(_is_pool(program, each) for each in ways) else None
    uses = program.calls.uses(site)
    is_given = (way.function in handed or (uses and not way.through) for way in program.steps.below(site))
    has_job = any(is_given) or bool(program.calls.handed_foreign(site))
    has_job = has_job or (_calls_client(program, site) and any(map(program.steps.taken_in, handed)))
    if not has_job or not _repeats(program, site) or _is_pooled(program, site):
        return None
    is_method = site.name in ITERATING and site.scope.module.language != "python"
    return site.receiver if is_method else next(iter(_items_given(program, site)), site.receiver)


def _repeats(program: Program, site: Site) -> bool:
    """Whether a library's call runs the function that it is given once for each item."""
    callees = program.calls.callees(site)
    is_named = named("fan-outs", site.name) or (site.name in ITERATING and site.receiver is not None)
    return not callees.functions and not callees.passed and (is_named or callees.has_role("fan-outs"))


def _is_pool(program: Program, through: tuple[Site, ...]) -> bool:
    """Whether helpers call their parameter on item after item. One that retries gives it the same each time."""
    for site in through:
        loops = site.scope.paths.loops_around(site.node) if site.in_loop else []
        # A loop with steps of its own is the run, and what it is given is a hook.
        own = [each.node for each in program.steps.taken_in(site.scope) if program.steps.is_own(each)]
        loops = [] if any(loop.holds(node) for loop in loops for node in own) else loops
        goes_on = any(site.scope.paths.leads_to(site.node, loop.latch) and _varies(site, loop) for loop in loops)
        if ((goes_on and through[-1].arguments) or _repeats(program, site)) and _is_pooled(program, site):
            return True
    return False


def _varies(site: Site, loop: Loop) -> bool:
    """Whether a call may be given something else on each pass."""
    scope = site.scope
    changed = {change.place for change in scope.own_changes if loop.block.start <= change.at <= loop.block.end}
    is_made = any(isinstance(part, Result | Defined) for part in scope.parts(*site.arguments))
    return is_made or not changed.isdisjoint(places_in(scope.module.facts, site.operands))


def recursion_in(program: Program, scope: Scope) -> Run | None:
    """A function that takes a step and calls itself, directly or through others of its module."""
    if not scope.name or not scope.parent or not program.steps.steps_in(scope):
        return None
    steps = program.steps.taken_in(scope)
    again = [
        site
        for site in steps
        if scope in closure(_entered(program, site, scope), lambda each: _onward(program, each, scope))
    ]
    if not again or not any(works(program, site) for site in steps):
        return None
    run = at_block(
        "recursion", scope, scope.body, scope.name, scope.sites, [s for s in steps if s not in again] or again
    )
    run.again = again
    return run


def _entered(program: Program, site: Site, start: Scope) -> list[Scope]:
    """`self.inner.generate()` in a wrapper's `generate` is another object's method."""
    callees = program.calls.callees(site)
    is_exact = not callees.is_guessed and (len(callees.functions) < 2 or is_this(site.receiver))
    is_listed = (step := program.steps.direct(site)) and not (step.by_name and callees.functions == [site.scope])
    functions = program.calls.runs(site) if is_exact and not is_listed else []
    return [each for each in functions if each.module is start.module]


def _onward(program: Program, function: Scope, start: Scope) -> list[Scope]:
    """A helper that calls back from a loop has that loop as its run."""
    sites = program.steps.taken_in(function) if function is not start else []
    is_inline = start in function.enclosing
    return [each for site in sites if is_inline or not site.in_loop for each in _entered(program, site, start)]
