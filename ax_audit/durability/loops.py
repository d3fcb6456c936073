"""Finds the loops that take a step on each pass: `for`, `while`, comprehensions, fan-outs and recursion."""

from collections.abc import Iterator

from ax_audit.catalog.lookup import named
from ax_audit.durability.run import Run, at_block
from ax_audit.program.arguments import ITERATING, argument_for
from ax_audit.program.code import LOOPS, Scope, Site
from ax_audit.program.expressions import is_this, spell
from ax_audit.program.kinds import Instance, functions_in
from ax_audit.program.program import Program
from ax_audit.syntax.facts import Block, Const, Defined, Expr, Name, This

_ITERATOR_METHODS = ("__next__", "__anext__")
_LONGEST_CYCLE = 3


def loops_in(program: Program, scope: Scope, steps: list[Site]) -> Iterator[Run]:
    blocks = scope.module.facts.blocks
    for index in scope.facts.blocks:
        if (block := blocks[index]).kind in LOOPS and (run := _loop(program, scope, block, steps)):
            yield run
    for site in steps:
        if (items := _fanned_out(program, site)) is not None:
            call = site.call
            line = call.name_line if site.receiver else call.line
            header = f"{spell(scope.module.facts, call.callee)}(...)"
            column = call.column if line == call.line else 1
            yield Run(
                "fan-out", scope, call.start, call.end, line, column, call.end_line, header, [site], [site], items
            )


def _is_in(site: Site, block: Block) -> bool:
    return block.start <= site.call.start <= block.end and block in site.scope.blocks_around(site.call.block)


def _loop(program: Program, scope: Scope, block: Block, steps: list[Site]) -> Run | None:
    # A helper that runs whichever inline function it is given is a fan-out at each of its calls.
    inside = [site for site in steps if _is_in(site, block) and not _runs_inline_function(program, site)]
    stream = _stream(program, scope, block, steps)
    if block.kind == "for" and not inside and not stream and _has_iterators(program, scope):
        iterators = tuple(
            value for value in program.calls.first.values.of(block.test, scope) if isinstance(value, Instance)
        )
        advances = [f for name in _ITERATOR_METHODS for f in functions_in(program.values.members(iterators, name))]
        inside = [next(program.steps.any.path(function)) for function in program.steps.any.nearest(advances)]
    if not inside and not stream:
        return None
    sites = [site for site in scope.sites if _is_in(site, block)]
    run = at_block(block.kind, scope, block, block.header, sites, inside or stream)
    run.block, run.source = block, block.test
    run.guard = "stream" if stream and not (inside and _yields_work(program, stream)) else ""
    return run


def _has_iterators(program: Program, scope: Scope) -> bool:
    return any(program.project.defines(name, scope.module) for name in _ITERATOR_METHODS)


def _stream(program: Program, scope: Scope, block: Block, steps: list[Site]) -> list[Site]:
    """The step whose chunks or events a loop reads, if that is what it does."""
    if block.kind != "for" or not block.test or not steps:
        return []
    sources = [site for site in _made_by(scope, block.test) if site in steps]
    return [site for site in sources if block.is_async or _is_streaming(program, site)][:1]


def _made_by(scope: Scope, expr: Expr, hops: int = 3) -> list[Site]:
    """The calls of this function that went into a value."""
    names = [part for part in scope.parts(expr) if isinstance(part, Name) and hops]
    earlier = [
        bind.value
        for name in names
        for bind in scope.reaching(name.id, name.at)[0]
        if bind.value and bind.how != "loop"
    ]
    return scope.sites_in(expr) + [site for value in earlier for site in _made_by(scope, value, hops - 1)]


def _is_streaming(program: Program, site: Site) -> bool:
    if any(each.how == "yield" for function in program.steps.below(site) for each in function.facts.exits):
        return True
    is_started = site.name in ("run", "run_live") and program.steps.direct(site) is not None
    return is_started or "stream" in site.call.keywords or "stream" in site.name.lower()


def _yields_work(program: Program, stream: list[Site]) -> bool:
    """Whether the stream is a project generator, whose items may be a work list."""
    return not program.steps.direct(stream[0]) and not named("streams", stream[0].name)


def _runs_inline_function(program: Program, site: Site) -> bool:
    helper = site.scope.declaring(site.name) if program.calls.calls_parameter(site) else None
    if not helper or site.name not in helper.params:
        return False
    given = [
        (argument_for(each, helper, helper.params[site.name]), each) for each in program.calls.direct_callers(helper)
    ]
    stepping = [
        (arg, at) for arg, at in given if program.steps.any.nearest(functions_in(program.values.of(arg, at.scope)))
    ]
    return bool(stepping) and all(_is_callers_own(*each) for each in stepping) and _is_pool(program, helper, site.name)


def _is_callers_own(given: Expr | None, site: Site) -> bool:
    """A function that is written in the call, or as a closure just for it."""
    if isinstance(given, Name) and site.scope.parent:
        return any(isinstance(bind.value, Defined) for bind in site.scope.names.get(given.id, ()))
    return isinstance(given, Defined)


def _fanned_out(program: Program, site: Site) -> Expr | None:
    """The items of a call that runs a stepping function once for each of them."""
    if site.name in ("map", "starmap") and site.call.args and program.calls.is_function(site.receiver, site.scope):
        return site.call.args[0]
    if not program.steps.any.nearest(program.calls.invoked(site)):
        return None
    callees = program.calls.callees(site)
    data = (arg for arg in site.arguments if not isinstance(arg, Const | This))
    lists = [arg for arg in data if not program.calls.is_function(arg, site.scope)]
    if not callees.functions and site.name in ITERATING and site.receiver:
        return lists[0] if lists and site.scope.module.language == "python" else site.receiver
    if callees.has_role("fan-outs") or (not callees.functions and named("fan-outs", site.name)):
        return lists[0] if lists else site.receiver
    for helper in callees.functions:
        for position, param in enumerate(helper.facts.params):
            given = argument_for(site, helper, position)
            if (
                lists
                and program.calls.is_function(given, site.scope)
                and (
                    _hands_to_pool(program, helper, param.name)
                    or (_is_callers_own(given, site) and _is_pool(program, helper, param.name))
                )
            ):
                return lists[0]
    return None


def _hands_to_pool(program: Program, helper: Scope, name: str) -> bool:
    """`pool.imap(function, items)`, or `pool.submit(function, item)` in a loop, where `function` is a parameter."""
    return any(
        named("fan-outs", site.name) or (named("submits", site.name) and not _is_plain(site))
        for site in program.calls.uses_of_function(helper, name)
        if site.name not in (name, "apply")
    )


def _is_pool(program: Program, helper: Scope, name: str) -> bool:
    """Whether a helper calls its parameter `name` on item after item. A retry helper returns what the call gives."""
    for site in program.calls.uses_of_function(helper, name):
        # A plain `for` that serves one caller is that caller's loop, and the place for its checkpoint.
        is_plain_for = site.scope is helper and any(
            block.kind == "for" for block in helper.blocks_around(site.call.block)
        )
        if is_plain_for and site.name == name and len(program.calls.direct_callers(helper)) == 1:
            return False
        repeats = any(block.kind in LOOPS for block in site.scope.blocks_around(site.call.block))
        is_mapped = any(
            each.name in ITERATING
            for scope in site.scope.enclosing()
            for each in scope.module.sites_given.get(scope.index, ())
        )
        if (repeats or is_mapped) and site.arguments and not named("retries", helper.name):
            return True
    return False


def recursion_in(program: Program, scope: Scope, steps: list[Site]) -> Run | None:
    """A function that takes a step and calls itself, directly or through a few others."""
    if not scope.name or not scope.parent or program.steps.any.distance(scope) is None:
        return None
    again = [site for site in steps if _leads_back(program, site, scope, _LONGEST_CYCLE)]
    if not again:
        return None
    run = at_block(
        "recursion", scope, scope.body, scope.name, scope.sites, [s for s in steps if s not in again] or again
    )
    run.again = again
    return run


def _leads_back(program: Program, site: Site, start: Scope, hops: int) -> bool:
    is_exact = not site.receiver or bool(program.values.of(site.receiver, site.scope))
    for function in program.steps.any.nearest(program.steps.entered(site)):
        if function is start:
            # `self.inner.generate()` in a wrapper's `generate` is another object's method.
            return is_exact and (
                len(program.calls.callees(site).functions) == 1 or not site.receiver or is_this(site.receiver)
            )
        is_inline = function.parent is not None and start in function.enclosing()
        if hops and function.module is start.module and is_exact:
            if any(
                _leads_back(program, inner, start, hops - 1)
                for inner in function.sites
                if is_inline or _is_plain(inner)
            ):
                return True
    return False


def _is_plain(site: Site) -> bool:
    return not any(block.kind in LOOPS for block in site.scope.blocks_around(site.call.block))
