"""Which steps do a task's work. The call graph says that a call may lead to a model, whoever makes it and however."""

from collections.abc import Iterator
from typing import NamedTuple

from ax_audit.catalog.lookup import named, snake
from ax_audit.effects.program import Program, remembered
from ax_audit.effects.steps import FEW_TOKENS
from ax_audit.flow.code import Scope, Site
from ax_audit.flow.expressions import labels_of, last_name, places_in
from ax_audit.resolve.calls import Way
from ax_audit.resolve.kinds import Parameter
from ax_audit.resolve.origins import Frame
from ax_audit.runs.background import comes_back, is_left_running
from ax_audit.runs.switches import Literals, literal, literals_given, switched_on
from ax_audit.syntax.facts import Const, Expr, Items, Name, Op, Record, Result


class _Hop(NamedTuple):
    """A call on the way down. `giver` is the last call before it that brought a function of its own.

    `above` are all the calls that lead to it.
    """

    site: Site
    frame: Frame
    known: Literals
    giver: Site | None
    above: tuple[Site, ...] = ()


@remembered
def works(program: Program, step: Site) -> bool:
    """Whether some way down from a step gets to a model or a tool, with what the calls on that way give."""
    steps, seen = program.steps, set()

    def onward(hop: _Hop) -> Iterator[_Hop]:
        site = hop.site
        giver = site if any(program.calls.is_function(arg, site.scope) for arg in site.arguments) else hop.giver
        for function, through in _ways(program, hop):
            above = (*hop.above, site, *through)
            if any(_is_background(program, each, above[: above.index(each)]) for each in through):
                continue
            is_called = not through and function in program.calls.callees(site).functions
            known = literals_given(program, site, function, hop.known) if is_called else {}
            if (state := (function, giver, *known.items())) not in seen:
                seen.add(state)
                frame = hop.frame.enter(site, function)
                yield from (_Hop(each, frame, known, giver, above) for each in _nearest(program, function, known))

    waiting = [iter([_Hop(step, Frame(step.scope), {}, None)])]
    while waiting:
        if (hop := next(waiting[-1], None)) is None:
            waiting.pop()
        elif _unsubscribes(hop.site) or _is_background(program, hop.site, hop.above):
            continue
        elif not (_only_greets(program, hop.site) or _calls_hook(program, hop.site) or _is_own_request(program, hop)):
            if steps.direct(hop.site) or not steps.below(hop.site):
                return True
            waiting.append(onward(hop))
    return False


def _is_background(program: Program, site: Site, above: tuple[Site, ...]) -> bool:
    """Whether a call below the step leaves its work running, and none of those that lead to it comes back for that."""
    return bool(above) and is_left_running(program, site) and not any(comes_back(program, each) for each in above)


def _nearest(program: Program, function: Scope, known: Literals) -> list[Site]:
    first = program.steps.path_in(function)[0]
    return sorted(switched_on(function, program.steps.taken_in(function), known), key=lambda site: site is not first)


def _ways(program: Program, hop: _Hop) -> list[Way]:
    """A helper that keeps a function for later, in a field or a queue, runs for each caller what that one gave it."""
    site, ways = hop.site, program.steps.below(hop.site)
    held = program.values.local.of(site.call.callee, site.scope) if hop.giver else ()
    kept = (each for each in held if type(each) is Parameter and not each.is_own(site.scope))
    if not any(hop.frame.at(each.function).site for each in kept):
        return ways
    given = program.calls.callables(program.origins.settled(held, hop.frame), site)
    return [way for way in ways if way.through or way.function in given] if given else ways


def _only_greets(program: Program, site: Site) -> bool:
    """`send(key, [{"role": "user", "content": "Hi"}], 1)` tests a key through the project's own wrapper."""
    given = [part for arg in site.arguments for part in (arg.fields.values() if type(arg) is Record else [arg])]
    turns = [turn for each in given if type(each) is Items for turn in each.items]
    said = [turn.fields.get("content") if type(turn) is Record else None for turn in turns]
    if len(said) != 1 or type(said[0]) is not Const or " " in str(said[0].value) or program.steps.direct(site):
        return False
    return any(type(each) is Const and type(each.value) is int and 0 < each.value <= FEW_TOKENS for each in given)


def _unsubscribes(site: Site) -> bool:
    """`for (const off of stops) off()`, after `stops.push(bus.on("done", handler))`, does not run the handler."""
    scope, callee = site.scope, site.call.callee
    if site.arguments or type(callee) is not Name:
        return False
    lists = [bind.value for bind in scope.names.get(callee.id, ()) if bind.how == "loop"]
    if callee.id in scope.params:
        lists += (each.receiver for each in scope.module.sites_given.get(scope.index, ()))
    places = places_in(scope.module.facts, lists)
    homes = ((scope.owner if place[0] == "." else scope.declaring(place), place) for place in places)
    added = [each for home, place in homes if home for each in home.changes.get(place, ()) if each.how == "add"]
    return bool(added) and all(_is_subscription(each.values[-1], each.scope) for each in added if each.values)


def _is_subscription(expr: Expr, scope: Scope) -> bool:
    values = [bind.value for bind in scope.names.get(expr.id, ())] if type(expr) is Name else [expr]
    return any(type(each) is Result and named("subscribes", scope.module.sites[each.call].name) for each in values)


def _is_own_request(program: Program, hop: _Hop) -> bool:
    """`callTool(server, "list_files")`: a model has not chosen a tool whose name is written in the program."""
    site = hop.site
    if _is_picked_by_name(site) and _may_not_step(program, site):
        return True
    if snake(site.name) != "call_tool" or (program.calls.callees(site).is_listed and not hop.known):
        return False
    records = [site.call.keywords, *(each.fields for each in site.call.args[:1] if type(each) is Record)]
    # Before the name may come a server, and after it comes the input.
    position = 1 if len(site.call.args) > 2 else 0
    names = [*site.call.args[position : position + 1], *(each.get("name") for each in records)]
    values = (literal(each, site.scope, hop.known) for each in names)
    return any(type(each) is Const and type(each.value) is str for each in values)


def _is_picked_by_name(site: Site) -> bool:
    """`tool = registry.getTool("glob")`, and then `tool.execute()`."""
    scope = site.scope
    values = [each.value for each in scope.names.get(site.receiver.id, ())] if type(site.receiver) is Name else []
    calls = [scope.module.sites[each.call] for each in values or [site.receiver] if type(each) is Result]
    names = [each.call.args[0] for each in calls if snake(each.name) == "get_tool" and each.call.args]
    return bool(names) and all(type(each) is Const for each in names)


def _may_not_step(program: Program, site: Site) -> bool:
    """Whether the way down leads through a call of one among several functions, of which at most half take a step."""
    choices = (program.calls.callees(hop).functions for hop in program.steps.path(site)[:-1])
    return any(len(kinds) > 1 and 2 * sum(map(program.steps.steps_in, kinds)) <= len(kinds) for kinds in choices)


def _calls_hook(program: Program, site: Site) -> bool:
    """`for hook in self.hooks: hook.run(event)`, over hooks of several kinds, of which the most ask no model."""
    if not site.in_loop:
        return False
    scope, file = site.scope, site.scope.module.facts
    binds = [bind for bind in scope.facts.binds if bind.how == "loop"]
    around = list(scope.blocks_around(site.call.block))
    items = {last_name(bind.target): bind.value for bind in binds if file.blocks[bind.block] in around}
    if places_in(file, [site.call.callee]) & items.keys():
        kinds = program.calls.callees(site).functions or program.calls.callees(site).passed
        owners = (each for kind in kinds if kind.owner for each in program.calls.classes.lineage(kind.owner))
        words = [*labels_of(file, items.values()), *(each.name for each in owners)]
        is_rare = 2 * sum(map(program.steps.steps_in, kinds)) < len(kinds)
        return is_rare and any(named("plug-ins", word) for word in words)
    # for (const hook of hooks) if (hook.type === "prompt") run(hook), or where `run` makes that choice
    given = places_in(file, site.arguments) & items.keys()
    if any(named("plug-ins", word) for word in labels_of(file, (items[name] for name in given))):
        parts = scope.parts(*scope.tests_around(site.call.block))
        cases = (each.operands[0] for each in parts if type(each) is Op and each.op == "==")
        if places_in(file, cases) & given or _may_not_step(program, site):
            return True
    # if isinstance(hook, CommandHook): ... elif isinstance(hook, PromptHook): ...
    tests = (each for each in scope.sites_in(*scope.tests_around(site.call.block)) if each.name == "isinstance")
    classes = [last_name(each.call.args[-1]) for each in tests if places_in(file, each.call.args[:1]) & items.keys()]
    return bool(classes) and all(named("plug-ins", each) for each in classes)
