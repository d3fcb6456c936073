"""`dangling-tool-call`: a transcript is stored between a tool call and its result, and is sent on as it is."""

from collections.abc import Iterable, Iterator

from ax_audit.catalog.lookup import named
from ax_audit.database import closure
from ax_audit.effects.touches import Touch
from ax_audit.flow.code import Scope, Site
from ax_audit.flow.expressions import labels_of
from ax_audit.rule.outcome import Outcome
from ax_audit.rule.own.contents import holds_result
from ax_audit.rule.own.deciders import history
from ax_audit.rule.warnings.passing import Passing, is_certain, precedes
from ax_audit.runs.reasons import Reason
from ax_audit.syntax.facts import Expr


def dangling_tool_call(passing: Passing) -> Outcome | None:
    program, run, read = passing.program, passing.run, passing.outcome.read
    step = next((site for site in run.steps if program.steps.on_model(site) and site.scope is run.scope), None)
    if not (run.loop and read and step) or all(each.read != read for each in history(program, step)):
        return None
    later = [site for site in run.sites if precedes(step, site)]
    answers = [site for site in later if _answers(passing, site)]
    for save in later if answers else ():
        if not (answer := next((each for each in answers if _comes_first(passing, save, each)), None)):
            continue
        writes = (each for each in passing.saves(save) if is_certain(each.sites[1:]) and holds_result(program, each))
        write = next(writes, None) if _has_reply(passing, step, save) else None
        if write and not passing.awaits_commit(save, answer):
            is_mended = any(map(_is_about_tools, _labels_on_resume(passing, read, step)))
            return None if is_mended else passing.warn(Reason.DANGLING_TOOL_CALL, write=write)
    return None


def _answers(passing: Passing, site: Site) -> bool:
    """Whether a call makes a tool's result into a message: itself, or in the function that it calls."""
    labels = [*site.call.keywords, *_labels(site.scope, site.arguments)]
    for function in passing.program.calls.callees(site).functions:
        made = [each.value for each in function.facts.exits]
        labels += _labels(function, [*made, *(value for each in function.own_changes for value in each.values)])
    return any(named("tool-results", label) for label in labels) and not passing.saves(site)


def _comes_first(passing: Passing, save: Site, answer: Site) -> bool:
    """A save after one call's result, in the loop over a reply's calls, still lacks the others'."""
    inner = save.scope.paths.loops_around(save.node)[0]
    return precedes(save, answer) or (inner is not passing.run.loop and inner.holds(answer.node))


def _has_reply(passing: Passing, step: Site, save: Site) -> bool:
    """Whether a save is given this pass's reply, or follows its entry into the transcript."""
    each, paths = passing.each, step.scope.paths
    added = [change.node for changes in each.accumulated.values() for change in changes if change.scope is step.scope]
    added += (site.node for site in each.handed_over if site.scope is step.scope)
    is_given = bool((each.reads(*save.arguments) - set(each.carried)) & each.results)
    return is_given or any(paths.leads_to(step.node, node) and paths.leads_to(node, save.node) for node in added)


def _labels_on_resume(passing: Passing, read: Touch, step: Site) -> Iterator[str]:
    """What the code mentions that may see a loaded transcript before the model does."""
    calls, scope = passing.program.calls, step.scope

    def callers(function: Scope) -> list[Scope]:
        return [site.scope for site in calls.callers(function)] if function.parent else []

    def callees(function: Scope) -> list[Scope]:
        return [] if function is scope else [each for site in function.sites for each in calls.runs(site)]

    earlier = [site for site in scope.sites if precedes(site, step)]
    yield from _labels(scope, [each.test for each in scope.graph.branches if each.node < step.node])
    yield from _labels(scope, [each for site in earlier for each in site.operands])
    starts = [
        *closure([read.site.scope, scope], callers),
        *(each for at in (*earlier, step) for each in calls.runs(at)),
    ]
    for function in closure(starts, callees):
        if function is not scope:
            yield from _labels(function, [each.test for each in function.graph.branches])
            yield from _labels(function, [each.value for each in function.facts.exits if function.is_inline])


def _labels(scope: Scope, exprs: Iterable[Expr | None]) -> Iterator[str]:
    return labels_of(scope.module.facts, exprs)


def _is_about_tools(label: str) -> bool:
    return named("tool-requests", label) or named("tool-results", label) or named("reply-roles", label)
