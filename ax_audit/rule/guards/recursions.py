"""Tells a function that calls itself only to try its one step again."""

from http import HTTPStatus

from ax_audit.effects.program import Program
from ax_audit.flow.code import Scope, Site
from ax_audit.flow.expressions import conjuncts, places_in
from ax_audit.resolve.origins import Frame
from ax_audit.rule.guards.retries import FEW_ATTEMPTS
from ax_audit.rule.guards.shapes import is_blank, is_plain, runs_tools
from ax_audit.runs import amounts
from ax_audit.runs.passes import Pass
from ax_audit.runs.reasons import Reason
from ax_audit.runs.run import Run
from ax_audit.runs.switches import literals_given, switched_on
from ax_audit.syntax.facts import Attr, Choice, Const, Expr, Name, Op, Result


def recursion_guard(program: Program, run: Run, each: Pass) -> Reason | None:
    scope = run.scope
    calls = [site for site in run.all_sites() if scope in program.calls.callees(site).functions] or run.again
    has_tools = runs_tools(program, run)
    if all(_is_second_try(site, scope) or _mends_below(program, scope, site) for site in calls):
        return Reason.RETRY
    if all(
        _is_second_try(site, scope) or _follows_refusal(run, site) or _is_last_try(program, run, site) for site in calls
    ):
        return Reason.RETRY
    if not has_tools and all(is_blank(each, scope, scope.module.facts.blocks[site.call.block].test) for site in calls):
        return Reason.RETRY
    steps = [site for site in run.steps if site not in run.again]
    fans_out = len(run.longest_path(calls)) > 1 or any(
        site.scope is not scope or (site.in_loop and not _is_returned(site)) for site in calls
    )
    pairs = (
        (one.node, other.node) for step in steps for each in run.again for one, other in ((step, each), (each, step))
    )
    if steps and not any(scope.paths.may_lead_to(*pair) for pair in pairs):
        # It steps or it calls itself: once to take a lock or put its arguments in order, or to divide the work.
        return None if fans_out else Reason.SINGLE_STEP
    if has_tools or fans_out or each.accumulated or each.handed_over or len(run.longest_path(steps)) > 1:
        return None
    if steps and all(_follows_rejection(program, each, site) for site in calls) and is_plain(program, steps[0]):
        return Reason.RETRY
    # The same question again, or with only a count of attempts changed.
    given = [arg for site in calls for arg in site.arguments]
    changed = [arg for arg in given if not isinstance(arg, Name | Const) and not _counts(arg)]
    # A request that is put in order on each attempt is the same request.
    is_counted = any(map(_counts, given))
    moved = (
        place
        for place, changes in each.carried.items()
        if not is_counted or place in each.results or any(it.how != "set" for it in changes)
    )
    is_same = not changed and places_in(scope.module.facts, given) <= set(scope.params).difference(moved)
    asked = each.made_from(each.reads(*(expr for site in steps for expr in site.operands)))
    return Reason.RETRY if steps and is_same and asked.isdisjoint(each.reads(*filter(_counts, given))) else None


def _is_returned(site: Site) -> bool:
    return any(type(way.value) is Result and way.value.call == site.index for way in site.scope.facts.exits)


def _counts(expr: Expr) -> bool:
    return isinstance(expr, Op) and expr.op in ("+", "-") and getattr(expr.operands[-1], "value", None) == 1


def _follows_rejection(program: Program, each: Pass, site: Site) -> bool:
    """`if not reply: return ask(models[1:])`, or `if not is_valid(reply) and left: return ask(left - 1)` for a few."""
    scope = site.scope
    tests = [part for test in scope.tests_around(site.call.block) for part in conjuncts(test) if each.has_result(part)]
    if not _is_returned(site) or not tests:
        return False
    left = (arg.operands[0] for arg in site.arguments if type(arg) is Op and arg.op == "-" and _counts(arg))
    limits = [scope.facts.params[scope.params[name]].default for name in each.reads(*left) & set(scope.params)]
    is_few = any(0 < (amounts.number(program, limit, Frame(scope)) or 0) <= FEW_ATTEMPTS for limit in limits)
    return is_few or any(type(test) is Op and test.op == "not" and type(test.operands[0]) is Name for test in tests)


def _is_last_try(program: Program, run: Run, site: Site) -> bool:
    """`if may_retry and not reply: return ask(may_retry=False)`, which cannot come round a second time."""
    scope = run.scope
    if site.scope is not scope or len(run.longest_path(run.steps)) > 1 or not _is_returned(site):
        return False
    if not any(scope.paths.leads_to(step.node, site.node) for step in run.steps if step is not site):
        return False
    if not all(type(arg) is Const or (type(arg) is Name and arg.id in scope.params) for arg in site.arguments):
        return False
    return not switched_on(scope, [site], literals_given(program, site, scope, {}))


def _follows_refusal(run: Run, site: Site) -> bool:
    """Whether a call is made only where the server has turned the run's one request down."""
    scope = site.scope
    if scope is not run.scope or len(run.steps) > 1:
        return False
    responses = {each.id for each in run.steps[0].targets if type(each) is Name}
    forks = scope.paths.deciding(site.node)
    return any(_says_refused(branch.test, other == branch.no, responses) for branch, other in forks)


def _says_refused(test: Expr, holds: bool, responses: set[str]) -> bool:
    match test:
        case Op(op="not", operands=(inner,)):
            return _says_refused(inner, not holds, responses)
        case Choice(test=None):
            parts = (_says_refused(each, holds, responses) for each in test.options)
            return any(parts) if test.is_and == holds else all(parts)
        case Attr(of=Name(id=name), name="ok"):
            return name in responses and not holds
        case Op(operands=(Attr(of=Name(id=name), name="status" | "status_code"), Const(value=int(code)))):
            is_error = code >= HTTPStatus.BAD_REQUEST and holds and test.op in ("==", ">=", ">")
            return name in responses and (is_error or (code == HTTPStatus.OK and test.op == ("!=" if holds else "==")))
    return False


def _mends_below(program: Program, scope: Scope, site: Site) -> bool:
    """Whether a helper calls back into `scope` from its error handlers alone."""
    inner = (each for helper in program.calls.runs(site) if helper is not scope for each in helper.sites)
    back = [each for each in inner if scope in program.calls.callees(each).functions]
    return bool(back) and all(_is_second_try(each, each.scope) for each in back)


def _is_second_try(site: Site, function: Scope) -> bool:
    """Whether only an error leads to a call, which may wait in a callback: `catch { setTimeout(() => ask()) }`."""
    scope = site.scope
    inner = [each for each in scope.enclosing if each is scope or function in each.enclosing[1:]]
    in_callback = any(given.name == "catch" for each in inner for given in scope.module.sites_given.get(each.index, ()))
    around = (block for each in inner if each is not function for block in scope.blocks_around(each.facts.site))
    return in_callback or any(block.kind == "catch" for block in around) or not scope.paths.leads_to(0, site.node)
