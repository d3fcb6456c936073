"""Tells a loop that only tries which models, keys or providers answer."""

from collections.abc import Sequence

from ax_audit.catalog.lookup import expression, named
from ax_audit.database import closure
from ax_audit.effects.program import Program
from ax_audit.flow.code import Site
from ax_audit.flow.expressions import children, labels_of, last_name
from ax_audit.resolve.origins import Frame, Origin, frame_along
from ax_audit.rule.guards.shapes import is_plain, mentions
from ax_audit.runs.passes import Pass
from ax_audit.runs.run import Run
from ax_audit.syntax.facts import Const, Each, Expr, Items, Name, Record, Result

# Longer words than these set a task.
_GREETING = 100


def is_probe(program: Program, run: Run, each: Pass) -> bool:
    """Whether each item is sent the same few words, under a handler or with the answer dropped."""
    if (each.has_items and only_greets(program, run)) or _tries_keys(program, run, each):
        return True
    if not each.has_items or len(run.steps) > 1 or not is_plain(program, run.steps[0]):
        return False
    path = program.steps.path(run.steps[0])
    inside = (hop for hop in path if hop.scope in run.scopes())
    blocks = (block for hop in inside for block in hop.scope.blocks_around(hop.call.block))
    is_tried = any(block.kind == "try" and run.holds(block.start) for block in blocks)
    is_dropped = not each.results and not any(each.calls_step(*site.operands) for site in run.all_sites())
    if not (is_tried or is_dropped):
        return False
    # chat(text="Describe this", images=["cat.png"], model=model), with the answer only shown
    call = path[-1].call
    options = [call.keywords, *(arg.fields for arg in call.args if type(arg) is Record)]
    frame = frame_along(path, is_sealed=True)
    models = (root for each in options if "model" in each for root, _ in program.origins.roots(each["model"], frame))
    if Each in map(type, models) and not each.builds and not _is_passed_on(run, each):
        fixed = [arg for arg in path[0].arguments if type(arg) is not Name or arg.id not in each.loop_variables]
        if len(fixed) == len(path[0].arguments) - 1 and _is_greeting(program, fixed, Frame(run.scope)):
            return True
    prompts = [value for each in options for name, value in each.items() if named("prompts-given", name)]
    # A wrapper may recast the turns that it is given.
    turns = [arg for arg in path[0].arguments if type(arg) is Items and not any(type(it) is Const for it in arg.items)]
    return _is_greeting(program, prompts, frame) or (is_dropped and _is_greeting(program, turns, Frame(run.scope)))


def _tries_keys(program: Program, run: Run, each: Pass) -> bool:
    """`for key in settings.api_keys:`, with one model call to whose prompt the pass adds nothing."""
    scope, step = run.scope, run.steps[0]
    lists = [run.source, *(bind.value for name in each.reads(run.source) for bind in scope.names.get(name, ()))]
    given = [arg for site in scope.sites_in(*lists) for arg in site.arguments]
    if run.form != "for" or not mentions("api-keys", labels_of(scope.module.facts, [*lists, *given])):
        return False
    options = [step.call.keywords, *(arg.fields for arg in step.call.args if type(arg) is Record)]
    prompts = [value for it in options for name, value in it.items() if named("prompts-given", name)]
    is_same = each.reads(*(prompts or step.arguments)).isdisjoint(each.items | each.results)
    return is_same and len(run.steps) == 1 and is_plain(program, step)


def only_greets(program: Program, run: Run) -> bool:
    """Whether every way down from the run's steps says `Hello`, `ping` or their like, and nothing else."""
    steps = program.steps

    def onward(site: Site) -> list[Site]:
        return [] if _greets(site) else [each for way in steps.below(site) for each in steps.taken_in(way.function)]

    if not all(any(map(_greets, steps.path(site))) for site in run.steps):
        return False
    return all(_greets(site) or steps.below(site) for site in closure(run.steps, onward))


def _greets(site: Site) -> bool:
    scope = site.scope

    def held(expr: Expr) -> list[Expr]:
        home = scope.declaring(expr.id) if type(expr) is Name else None
        changes = home.changes_to(last_name(expr)) if home else []
        return [changes[0].values[-1]] if len(changes) == 1 and changes[0].how == "whole" else []

    parts = closure(site.arguments, lambda expr: [*held(expr), *scope.parts(expr)])
    calls = [site, *(scope.module.sites[each.call] for each in parts if type(each) is Result)]
    records = [*(each.call.keywords for each in calls), *(each.fields for each in parts if type(each) is Record)]
    said = [value for each in records for name, value in each.items() if named("said", name)]
    texts = [(held(each) or [each])[0] for each in said or site.call.args[-1:] if type(each) is not Items]
    is_short = (type(each) is Const and len(str(each.value)) < _GREETING for each in texts)
    return all(is_short) and any(expression("greetings").match(str(getattr(each, "value", ""))) for each in texts)


def _is_passed_on(run: Run, each: Pass) -> bool:
    shown = [site for site in run.sites if named("logs", site.name)]
    inside = run.scope.sites_in(*(arg for site in shown for arg in site.arguments))
    return any(each.has_result(*site.arguments) for site in run.sites if site not in shown and site not in inside)


def _is_greeting(program: Program, prompts: Sequence[Expr], frame: Frame) -> bool:
    def sources(origin: Origin) -> list[Origin]:
        expr, at = origin
        home = at.scope.declaring(expr.id) if type(expr) is Name else None
        if home and type(expr) is Name and any(change.members for change in home.changes_to(expr.id)):
            return []
        parts = children(expr) if isinstance(expr, Items | Record) else ()
        # Message(role=Role.USER, content="Hi")
        if type(expr) is Result and (made := at.scope.module.sites[expr.call]).name[:1].isupper():
            return [(made.call.keywords["content"], at)] if "content" in made.call.keywords else []
        return [*program.origins.of(expr, at), *((part, at) for part in parts)]

    ends = [origin[0] for origin in closure([(each, frame) for each in prompts], sources) if not sources(origin)]
    return bool(ends) and all(type(end) is Const and len(str(end.value)) < _GREETING for end in ends)
