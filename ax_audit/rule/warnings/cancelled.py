"""`resumes-cancelled`: recovery restarts a run that its user cancelled."""

import re
from collections.abc import Iterable, Iterator

from ax_audit.catalog.lookup import expression, named, snake
from ax_audit.durability.writes import writes_from
from ax_audit.effects.program import Program
from ax_audit.effects.stores import Touch
from ax_audit.flow.code import Module, Scope, Site
from ax_audit.flow.expressions import words_of
from ax_audit.resolve.origins import Frame
from ax_audit.rule.outcome import Outcome
from ax_audit.rule.warnings.statuses import QUOTED, Selection, Term, conditions_on, selection_of
from ax_audit.runs.run import Run
from ax_audit.syntax.facts import Expr

_MOST_STEPS, _MOST_FILES = 4, 40
_WHERE = re.compile(r"\bwhere\b.*", re.IGNORECASE | re.DOTALL)


def resumes_cancelled(program: Program, run: Run) -> Outcome | None:
    if run.form not in ("for", "fan-out") or not run.source or run.guard in ("stream", "retry"):
        return None
    selection = selection_of(program, _terms(program, run, run.source))
    if not _takes_unfinished(selection):
        return None
    frame = Frame(run.scope)
    writes = list(writes_from(program, [(site, frame) for site in run.sites]))
    for read in selection.reads:
        if any(write.is_same_store(read) for write in writes):
            status = _listed(selection) or _overlooked(program, selection, read)
            if status and not _is_settled_first(program, run, read) and not _is_turned_away(program, run, status):
                return Outcome("resumes-cancelled", subject=status, site=read.site)
    return None


def _terms(program: Program, run: Run, source: Expr) -> Iterator[Term]:
    """The work list, and the conditions in the loop on the way to its first step."""
    yield source, Frame(run.scope), False
    inline = set(run.scopes())
    for hop in program.steps.path(run.steps[0]):
        if hop.scope in inline:
            yield from conditions_on(Frame(hop.scope), hop.call.block, hop.call.start, run.start)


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
    is_open = not _having("active", selection.taken)
    marks = list(dict.fromkeys(_cancel_marks(program, read)))
    if any(expression("cancelling").search(word) for word in (selection.taken | selection.refused) - set(marks)):
        return ""
    unasked = [mark for mark in marks if mark not in selection.taken | selection.refused]
    # A cancellation that sets both a flag and a status is left out by either.
    statuses = QUOTED.findall(" ".join(words_of(read.site.scope.module.facts, _all_arguments(read))))
    if flags := _having("cancel-flags", set(unasked) - set(statuses)):
        return flags[0] if marks == unasked and (is_open or marks == flags) else ""
    return unasked[0] if unasked and is_open else ""


def _all_arguments(read: Touch) -> Iterator[Expr]:
    return (arg for site in read.site.scope.module.sites for arg in site.call.args[:1])


def _cancel_marks(program: Program, read: Touch) -> Iterator[str]:
    """The statuses and flags that the project writes to this store when it cancels."""
    for module in _modules_that_cancel(program, read.site.scope.module):
        for scope in module.scopes:
            for mark, sites in _marks_in(scope):
                writes = writes_from(program, [(site, Frame(scope)) for site in sites])
                if any((write.tables or write.keys) and write.is_same_store(read) for write in writes):
                    yield mark


def _modules_that_cancel(program: Program, near: Module) -> list[Module]:
    files = [file for file in program.project.files.values() if not file.source.is_test and file.path != near.path]
    mention = re.compile(expression("cancelling").pattern.encode())
    found = [file for file in files if mention.search(file.source.text)]
    return [near, *(file.module for file in found[:_MOST_FILES] if file.module.language == near.language)]


def _marks_in(scope: Scope) -> Iterator[tuple[str, list[Site]]]:
    """`update(status="cancelled")`, or `run.status = "cancelled"`, with the calls that may write it."""
    given = [(site.arguments, list(site.call.keywords), [site]) for site in scope.sites]
    given += [
        ((bind.target, bind.value), [], scope.sites)
        for bind in scope.facts.binds
        if bind.value and bind.how == "assign"
    ]
    for exprs, keywords, sites in given:
        words = _words(scope, exprs) + [snake(keyword) for keyword in keywords]
        for mark in _having("cancelled", words) + _having("cancel-flags", words):
            # A crash or a shutdown may also leave a run "stopped".
            if "cancel" in mark or expression("cancelling").search(scope.name):
                yield mark, sites


def _words(scope: Scope, exprs: Iterable[Expr | None]) -> list[str]:
    """The words of some expressions, without those of a statement's condition."""
    texts = (_WHERE.sub("", text) for text in words_of(scope.module.facts, exprs))
    return [snake(word) for text in texts for word in re.findall(r"\w+", text)]


def _is_settled_first(program: Program, run: Run, read: Touch) -> bool:
    """Whether the same function finishes the cancellations before it selects."""
    frame = Frame(run.scope)
    selecting = read.site_in(run.scope)
    before = selecting.call.start if selecting else run.start
    writes = writes_from(program, [(site, frame) for site in run.scope.sites if site.call.end <= before])
    return any(
        write.is_same_store(read) and _having("cancelled", _words(write.site.scope, write.site.arguments))
        for write in writes
    )


def _is_turned_away(program: Program, run: Run, status: str) -> bool:
    """Whether the resumed function looks for a cancellation before its step, while the mark is still there."""
    inline = set(run.scopes())
    for hop in (hop for step in run.steps[:_MOST_STEPS] for hop in program.steps.path(step)):
        earlier = [site for site in hop.scope.sites if site.index < hop.index and hop.scope not in inline]
        if named("cancelled", status) and any(_sets_running(program, site) for site in earlier):
            return False
        if hop.scope not in inline and _asks_about_cancelling(program, hop, earlier):
            return True
    return False


def _sets_running(program: Program, site: Site) -> bool:
    """`UPDATE runs SET status = 'running' WHERE id = ?`, whatever the status was, and with no test before it."""
    access = program.stores.access(site)
    if not access or not access.statement or any(conditions_on(Frame(site.scope), site.call.block, site.call.start, 0)):
        return False
    asked = re.findall(r"\w+", access.statement.condition)
    return (
        bool(_having("active", _words(site.scope, site.arguments)))
        and access.statement.sets.isdisjoint(asked)
        and access.writes
    )


def _asks_about_cancelling(program: Program, hop: Site, earlier: list[Site]) -> bool:
    frame = Frame(hop.scope)
    loops = [(block.test, frame, False) for block in hop.scope.blocks_around(hop.call.block) if block.test]
    asked = selection_of(program, [*conditions_on(frame, hop.call.block, hop.call.start, 0), *loops])
    words = [*asked.taken, *asked.refused, *(site.name for site in earlier)]
    return bool(_having("active", asked.taken)) or any(expression("cancelling").search(word) for word in words)
