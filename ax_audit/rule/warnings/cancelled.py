"""`resumes-cancelled`: recovery restarts a run that its user cancelled."""

import re
from collections.abc import Iterable, Iterator

from ax_audit.catalog.lookup import expression, named, snake
from ax_audit.database import closure
from ax_audit.effects.program import Program, remembered
from ax_audit.effects.sources import is_end
from ax_audit.effects.touches import Touch
from ax_audit.flow.code import Scope, Site
from ax_audit.flow.expressions import labels_of
from ax_audit.resolve.origins import Frame
from ax_audit.rule.outcome import Outcome
from ax_audit.rule.own.deciders import tests_of
from ax_audit.rule.own.pairing import is_same_store
from ax_audit.rule.warnings.passing import precedes
from ax_audit.rule.warnings.statuses import Selection, conditions_on, selection_of
from ax_audit.runs.reasons import Reason
from ax_audit.runs.run import Run
from ax_audit.syntax.facts import Expr


def resumes_cancelled(program: Program, run: Run) -> Outcome | None:
    if run.form not in ("for", "fan-out") or not run.source or run.guard in (Reason.STREAM, Reason.RETRY):
        return None
    step = run.steps[0]
    reads = _work_lists(program, run) if step.scope is run.scope else []
    writes = [write for write, _ in program.writes.under(run.sites)] if reads else []
    kept = [read for read in reads if any(is_same_store(program, write, read) for write in writes)]
    if not kept or not _takes_unfinished(selection := _selection(program, run, run.source, reads)):
        return None
    for read in kept:
        status = _listed(selection) or _overlooked(program, selection, read)
        if status and not _is_settled_first(program, run, read) and not _is_turned_away(program, step, status):
            return Outcome(Reason.RESUMES_CANCELLED, subject=status, site=read.site)
    return None


def _work_lists(program: Program, run: Run) -> list[Touch]:
    """The reads that a loop's own function makes, or its caller for it, to find its work."""
    sources = [each for found in tests_of(program, run.steps[0], run).values() for each in found]
    given = (each for slot in sources if not is_end(slot) for each in program.suppliers.supplied(slot.what, slot.path))
    reads = (
        each.what
        for each in program.dependence.spelt_out((*sources, *given), only_ends=True)
        if isinstance(each.what, Touch)
    )
    return list(dict.fromkeys(map(program.touches.settled, reads)))


def _selection(program: Program, run: Run, source: Expr, reads: list[Touch]) -> Selection:
    """What the work list selects, with the conditions in the loop on the way to its first step."""
    terms = [(source, Frame(run.scope), False)]
    for hop in (each for each in program.steps.path(run.steps[0]) if each.scope in run.scopes()):
        terms += conditions_on(hop, run.first_node if hop.scope is run.scope else 0)

    def callers(function: Scope) -> list[Scope]:
        return [site.scope for site in program.calls.callers(function) if site.scope in below]

    def callees(function: Scope) -> list[Scope]:
        sites = (site for scope in function.family() for site in scope.sites if not program.steps.at(site))
        return [each for site in sites for each in program.calls.callees(site).functions]

    around = [*run.scopes(), *(site.scope for site in program.calls.callers(run.scope))]
    below = set(closure(around, callees))
    helpers = (each for scope in run.scopes() for site in scope.sites for each in program.calls.callees(site).functions)
    return selection_of(program, terms, {run.scope, *helpers, *closure((read.site.scope for read in reads), callers)})


def _having(topic: str, words: Iterable[str]) -> list[str]:
    return sorted(word for word in words if named(topic, word))


def _takes_unfinished(selection: Selection) -> bool:
    """What tells recovery from other work on cancelled things, such as a retry that the user asks for."""
    return bool(_having("active", selection.taken) or _having("finished", selection.refused))


def _listed(selection: Selection) -> str:
    """`status IN ('running', 'cancelling')`."""
    taken = selection.taken - selection.refused
    return next(iter(_having("cancelled", taken) + _having("cancel-flags", taken & selection.values)), "")


def _overlooked(program: Program, selection: Selection, read: Touch) -> str:
    """A status that `status != 'done'` lets through, or a flag that the selection never asks about."""
    asked, is_open = selection.taken | selection.refused, not _having("active", selection.taken)
    if any(map(expression("cancelling").search, asked)):
        return ""
    found = _cancellations(program, read.site.scope.module.language)
    writes = [(mark, write) for mark, write in found if is_same_store(program, write, read)]
    marks = list(dict.fromkeys(mark for mark, _ in writes))
    # A cancellation that also sets a status is left out by a selection of the active ones.
    sets_status = any(write.access.statement and write.access.statement.sets & asked for _, write in writes)
    return marks[0] if marks and (is_open or (marks == _having("cancel-flags", marks) and not sets_status)) else ""


@remembered
def _cancellations(program: Program, language: str) -> list[tuple[str, Touch]]:
    """The statuses and flags that the project writes when it cancels, each with its write."""
    files = (each for each in program.project.files.values() if not each.source.is_test and each.mentions.cancelling)
    scopes = (scope for file in files if file.module.language == language for scope in file.module.scopes)
    return [
        (mark, write)
        for scope in scopes
        for mark, sites in _marks_in(scope)
        for write, _ in program.writes.under(sites)
        if write.tables or write.keys
    ]


def _marks_in(scope: Scope) -> Iterator[tuple[str, list[Site]]]:
    """`update(status="cancelled")`, or `run.status = "cancelled"`, with the calls that may write it."""
    given = [([*_words(scope, site.arguments), *map(snake, site.call.keywords)], [site]) for site in scope.sites]
    given += [
        (_words(scope, [each.target, *each.values]), scope.sites) for each in scope.own_changes if each.how == "set"
    ]
    for words, sites in given:
        for mark in _having("cancelled", words) + _having("cancel-flags", words):
            # A crash or a shutdown may also leave a run "stopped".
            if "cancel" in mark or expression("cancelling").search(scope.name):
                yield mark, sites


def _words(scope: Scope, exprs: Iterable[Expr | None]) -> list[str]:
    """The words of some expressions, without those of a statement's condition."""
    texts = (expression("conditions").sub("", text) for text in labels_of(scope.module.facts, exprs))
    return [snake(word) for text in texts for word in re.findall(r"\w+", text)]


def _is_settled_first(program: Program, run: Run, read: Touch) -> bool:
    """Whether the same function finishes the cancellations before it selects."""
    selecting = read.site_in(run.scope)
    earlier = [site for site in run.scope.sites if site.node < (selecting.node if selecting else run.first_node)]
    return any(
        is_same_store(program, write, read) and _having("cancelled", _words(write.site.scope, write.site.arguments))
        for write, _ in program.writes.under(earlier)
    )


def _is_turned_away(program: Program, step: Site, status: str) -> bool:
    """Whether the resumed function looks for a cancellation before its step, while the mark is still there."""
    for hop in program.steps.path(step)[1:]:
        earlier = [site for site in hop.scope.sites if precedes(site, hop)]
        if named("cancelled", status) and any(_sets_running(program, site) for site in earlier):
            return False
        asked = selection_of(program, conditions_on(hop), {hop.scope})
        words = [*asked.taken, *asked.refused, *(site.name for site in earlier)]
        if not hop.scope.is_inline and (
            _having("active", asked.taken) or any(map(expression("cancelling").search, words))
        ):
            return True
    return False


def _sets_running(program: Program, site: Site) -> bool:
    """`UPDATE runs SET status = 'running' WHERE id = ?`, whatever the status was, and with no test before it."""
    access = program.stores.access(site)
    if not access or not access.writes or not access.statement or any(conditions_on(site)):
        return False
    is_blind = access.statement.sets.isdisjoint(re.findall(r"\w+", access.statement.condition))
    return is_blind and bool(_having("active", _words(site.scope, site.arguments)))
