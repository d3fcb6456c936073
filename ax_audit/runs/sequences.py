"""Finds functions that take several steps in a row."""

from ax_audit.catalog.lookup import named
from ax_audit.database import closure
from ax_audit.effects.program import Program
from ax_audit.flow.code import Scope, Site
from ax_audit.flow.expressions import conjuncts, last_name, place_of, places_in
from ax_audit.runs.passes import Pass
from ax_audit.runs.reasons import Reason
from ax_audit.runs.run import Run, at_block, longest_path
from ax_audit.syntax.facts import Choice, Const, Exit, Expr, Name, Op, Record, Result

SHORTEST = 3


def sequence_in(program: Program, scope: Scope, steps: list[Site]) -> Run | None:
    # With no model at work, only a tool that is run close by is taken to be run for an agent.
    near = (site for site in steps if len(program.steps.path(site)) <= 2)
    on_models = list(filter(program.steps.on_model, steps)) or list(near)
    if len(on_models) < SHORTEST:
        return None
    targets = {site: _target(site) for site in on_models}
    again = _second_tries(program, scope, on_models)
    counted = (site for site in on_models if site not in again and not _is_fallback(site, targets))
    counted = (site for site in counted if site is on_models[-1] or not _is_dispatch(program, site, targets[site]))
    buttons = {site: button_before(program, site) for site in counted}
    # One press of a button takes the steps behind that button, and no other's.
    pressed = ([site for site in buttons if buttons[site] in (None, each)] for each in dict.fromkeys(buttons.values()))
    taken = max((longest_path(scope, sites) for sites in pressed), key=len, default=[])
    run = at_block("sequence", scope, scope.body, scope.name, scope.sites, taken or on_models)
    if not scope.parent:
        first = run.steps[0].call
        run.line, run.column, run.end_line, run.header = first.line, first.column, run.steps[-1].call.end_line, ""
    run.bound = len(taken)
    if len(taken) < SHORTEST:
        run.guard = Reason.SHORT if len(taken) > 1 else Reason.SINGLE_STEP
    return run


def button_before(program: Program, step: Site) -> Site | None:
    """The `st.button("Run")` that a step is taken only after, in a page whose script runs anew at each press."""
    for hop in program.steps.path(step):
        arms = (block.test for block in hop.scope.blocks_around(hop.call.block) if block.kind == "if")
        tests = (each for arm in arms for each in (arm, *_held_for(hop.scope, arm)))
        if buttons := [site for site in hop.scope.sites_in(*tests) if named("buttons", site.name)]:
            return buttons[-1]
    return None


def _held_for(scope: Scope, test: Expr | None) -> list[Expr]:
    """The call in `pressed = st.button("Run")`, for `if pressed and text:`."""
    needed = conjuncts(test) if test else ()
    binds = (bind for each in needed if type(each) is Name for bind in scope.names.get(each.id, ()))
    return [bind.value for bind in binds if type(bind.value) is Result]


def _is_dispatch(program: Program, site: Site, target: str) -> bool:
    """`if (await handle(command)) return`, where a handler that takes a step says that the command was its own."""
    scope = site.scope
    branch = next((each for each in scope.graph.branches if each.node >= site.node), None)
    if not branch or not (site in _alternatives(scope, branch.test) or place_of(branch.test) == (target, ())):
        return False
    later = (each for each in program.steps.taken_in(scope) if each.node > branch.node)
    if any(scope.paths.leads_to(branch.yes, each.node) for each in later):
        return False
    # return handleFile(command)
    handing = closure([site], lambda each: _returned_steps(program, each))
    answers = [_answers(program, each) for each in handing]
    return all(answers) and all(_is_true(value) for each in answers for _, value in each)


def _answers(program: Program, site: Site) -> list[tuple[Scope, Expr | None]]:
    """What a callee returns once it has taken a step."""
    return [
        (handler, event.value)
        for handler in program.calls.callees(site).functions
        for node, event in enumerate(handler.graph.events)
        if type(event) is Exit and event.how == "return"
        if any(handler.paths.leads_to(step.node, node) for step in program.steps.taken_in(handler))
    ]


def _returned_steps(program: Program, site: Site) -> list[Site]:
    return [handler.module.sites[value.call] for handler, value in _answers(program, site) if type(value) is Result]


def _is_true(value: Expr | None) -> bool:
    """A call is judged by what its own callee returns."""
    return isinstance(value, Record | Result) or (type(value) is Const and bool(value.value))


def _second_tries(program: Program, scope: Scope, steps: list[Site]) -> set[Site]:
    """`if not is_good(draft):`, with the same request under it again, and then the same checks."""
    found: set[Site] = set()
    for at, site in enumerate(steps):
        if not (same := _first_asked(site, steps[:at])):
            continue
        whole = Pass(program, at_block("sequence", scope, scope.body, scope.name, scope.sites, steps))
        arms = (each for each in scope.blocks_around(site.call.block) if each.kind == "if")
        for arm in (each for each in arms if each.start > same.call.end and whole.has_result(each.test)):
            names = {each.name for each in steps if each.call.end < arm.start}
            found.update(each for each in steps[at:] if each.call.end <= arm.end and each.name in names)
    return found


def _first_asked(site: Site, earlier: list[Site]) -> Site | None:
    """The first of the earlier steps that asks the same, with nothing that it is given changed since."""
    scope = site.scope
    if not (given := places_in(scope.module.facts, site.arguments)):
        return None
    changes = (each.at for each in scope.own_changes if each.place in given)
    last, wording = max((at for at in changes if at <= site.call.start), default=-1), _wording(site)
    since = (each for each in earlier if each.call.end > last and each.name == site.name)
    return next((each for each in since if _wording(each) == wording), None)


def _wording(site: Site) -> list[object]:
    return [each.value if type(each) is Const else last_name(each) for each in site.scope.parts(*site.arguments)]


def _is_fallback(site: Site, targets: dict[Site, str]) -> bool:
    """Whether a step stands in for an earlier one that gave nothing, or ends the function when it gives something."""
    scope, facts, target = site.scope, site.scope.module.facts, targets[site]
    if _replaces_nothing(site, targets):
        return True
    if not target:
        return False
    if _is_one_case(site, targets):
        return True
    is_tested = target in places_in(facts, scope.tests_around(site.call.block))
    if is_tested and target not in places_in(facts, site.arguments):
        if any(other.index < site.index and place == target for other, place in targets.items()):
            return True
    following = min((other.node for other in targets if other.node > site.node), default=0)
    return any(
        isinstance(each := scope.graph.events[node], Exit)
        and each.how == "return"
        and isinstance(each.value, Name)
        and each.value.id == target
        and not any(isinstance(test, Op) and test.op == "not" for test in scope.tests_around(each.block)[:1])
        for node in range(site.node, following)
    )


def _replaces_nothing(site: Site, targets: dict[Site, str]) -> bool:
    """`ask(first) or ask(second)`, and the same call again `if not answer` or `if parse(answer) is None`."""
    scope = site.scope
    match scope.module.facts.blocks[site.call.block].test:
        case Op(op="not", operands=(Result() | Choice() as earlier,)) if not targets[site] or type(earlier) is Choice:
            return not targets.keys().isdisjoint(_alternatives(scope, earlier))
        case Op(op="not", operands=(Name() as missing,)) | Op(op="==", operands=(Name() as missing, Const(value=None))):
            values = [bind.value for bind in scope.reaching(missing, scope)[0]]
            places = places_in(scope.module.facts, [missing, *values])
            return any(
                other.index < site.index and other.name == site.name and place in places
                for other, place in targets.items()
                if place == targets[site] or place not in places_in(scope.module.facts, site.arguments)
            )
    return False


def _alternatives(scope: Scope, expr: Expr) -> list[Site]:
    options = expr.options if type(expr) is Choice else (expr,)
    return [scope.module.sites[each.call] for each in options if type(each) is Result]


def _is_one_case(site: Site, targets: dict[Site, str]) -> bool:
    """Whether the next step may overwrite this one's result unread, as where a row of `if`s picks a provider."""
    scope, target = site.scope, targets[site]
    later = min((other for other in targets if other.node > site.node), key=lambda each: each.node, default=None)
    if not later or targets[later] != target or scope.paths.dominates(site.node, later.node):
        return False
    names = (each for each in scope.parts(*_read_between(site, later)) if type(each) is Name)
    return target[0] != "." and bool(scope.tests_around(later.call.block)) and all(each.id != target for each in names)


def _read_between(first: Site, last: Site) -> list[Expr | None]:
    scope = first.scope
    used = [each for site in scope.sites if first.node < site.node <= last.node for each in site.operands]
    tests = [each.test for each in scope.graph.branches if first.node < each.node <= last.node]
    return [*used, *tests, *(getattr(each, "value", None) for each in scope.graph.events[first.node + 2 : last.node])]


def _target(site: Site) -> str:
    """The place that takes a call's result."""
    bind = site.scope.graph.events[site.node + 1]
    value = getattr(bind, "value", None)
    placed = place_of(getattr(bind, "target", None)) if isinstance(value, Result) and value.call == site.index else None
    return placed[0] if placed else ""
