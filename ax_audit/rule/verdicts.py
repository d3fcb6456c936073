"""Puts a judged run into words, in the names of its own code."""

import re
from collections.abc import Iterator
from dataclasses import replace

from ax_audit.catalog.lookup import named
from ax_audit.catalog.schema import Library
from ax_audit.effects.climbing import is_optional
from ax_audit.effects.keys import text_of
from ax_audit.effects.program import Program, remembered
from ax_audit.effects.touches import Touch
from ax_audit.flow.code import Site
from ax_audit.flow.expressions import last_name, spell
from ax_audit.model import Hop, Role, Verdict
from ax_audit.rule.impact import impact_of
from ax_audit.rule.outcome import Outcome
from ax_audit.rule.wording import Terms, advice, loses, observed
from ax_audit.runs.passes import pass_of
from ax_audit.runs.reasons import Reason
from ax_audit.runs.run import Run
from ax_audit.syntax.facts import Expr, Result

_RUN_NOTES = {
    "sequence": "takes {steps} steps in a row",
    "recursion": "calls itself after a step",
    "framework": "the framework's loop is set up here",
    "client": "the client asks to resume",
}
_STEP_NOTES = {"model": "calls the model", "agent": "runs an agent", "tool": "runs a tool"}
_SITE_NOTES: dict[Reason, tuple[Role, str]] = {
    Reason.VOLATILE_STORE: ("write", "keeps checkpoints in memory"),
    Reason.UNGUARDED_SIDE_EFFECT: ("call", "happens again on a replay"),
    Reason.UNSTABLE_RUN_ID: ("call", "gives a new value at each start"),
    Reason.RESUMES_CANCELLED: ("read", "selects cancelled runs too"),
    Reason.INCOMPLETE: ("call", "leads into a module that was not found"),
    Reason.EXTERNAL_HOOK: ("write", "is up to the caller"),
}


def verdict_of(program: Program, run: Run, outcome: Outcome, included: list[Run]) -> Verdict:
    result = outcome.result
    first = next((site for site in run.steps if program.steps.on_model(site)), run.steps[0])
    path = program.steps.path(first)
    library = run.setup.library if run.setup else outcome.library or _library_of(program, path)
    is_finding = result in ("fail", "warn")
    terms = Terms(
        run=run,
        name=_name_of(run),
        step=_step_name(program, path),
        items=spell(run.scope.module.facts, _collection(run)) if run.form != "while" else "",
        state=pass_of(program, run).state()
        if run.kind in ("loop", "sequence") and outcome.reason is not Reason.TEST_FILE
        else (),
        write=_callee(_writer(program, outcome.write)) if outcome.write else "",
        store=_store(outcome.write) if outcome.write else "",
        title=library.title if library else "",
    )
    impact = impact_of(program, run, outcome, included) if is_finding else None
    is_guessed = outcome.by_name or (not run.setup and _is_doubtful(program, path, is_finding))
    verdict = Verdict(
        file=run.scope.module.path,
        line=run.line,
        column=run.column,
        end_line=max(run.end_line, run.line),
        kind=run.kind,
        surface=run.scope.surface,
        header=run.header,
        result=result,
        reason=outcome.reason.value,
        observed=observed(terms, outcome),
        loses=loses(terms, outcome) if is_finding else "",
        fix=advice(terms, outcome) if is_finding else "",
        survives=outcome.survives if result == "pass" else None,
        confidence="medium" if is_guessed else "high",
        framework=library.name if library else None,
        trace=tuple(_trace(program, run, path, outcome)),
        includes=tuple(sorted({each.place for each in included}, key=lambda place: (place.file, place.line))),
        state=terms.state,
        max_steps=run.bound,
        covered_by=outcome.outer.place if outcome.outer else None,
    )
    return (
        replace(verdict, impact=impact.level, impact_reason=impact.reason, weight=impact.weight) if impact else verdict
    )


def _is_doubtful(program: Program, path: list[Site], is_finding: bool) -> bool:
    """A name is a guess. So is that a run reaches a step which lies behind one `if` after another."""
    step = program.steps.direct(path[-1])
    if (step is not None and step.by_name) or any(program.calls.callees(site).is_guessed for site in path):
        return True
    return is_finding and sum(map(is_optional, path)) > 1


def _library_of(program: Program, path: list[Site]) -> Library | None:
    """A loop over a project's own agents is not LangGraph's because one of their classes wraps a graph."""
    step = program.steps.direct(path[-1])
    picks = (_picks_library(program, site, path[0].scope in site.scope.enclosing) for site in path[:-1])
    return step.library if step and not any(picks) else None


@remembered
def _picks_library(program: Program, site: Site, with_passed: bool) -> bool:
    steps = program.steps
    choices = (way.function for way in program.calls.ways(site, with_passed))
    ends = (steps.direct(steps.path_in(each)[-1]) for each in choices if steps.steps_in(each))
    return len({step.library.name for step in ends if step and step.library}) > 1


def _collection(run: Run) -> Expr | None:
    """`items`, for `enumerate(items)` and `items.entries()`."""
    source = run.source
    while isinstance(source, Result):
        site = run.scope.module.sites[source.call]
        if site.receiver and named("same-receiver", site.name):
            source = site.receiver
        elif named("same-items", site.name):
            source = site.call.args[0] if site.call.args else site.receiver
        else:
            return None
    return source


def _callee(site: Site) -> str:
    return (
        spell(site.scope.module.facts, site.call.callee, 5).removeprefix("....").replace("()", "(...)")
        or "the callback"
    )


def _writer(program: Program, write: Touch) -> Site:
    """The outermost call on the way to a write that is there for the write alone."""
    sites = (site for site in write.sites if not program.steps.at(site) and not program.calls.handed(site))
    return next(sites, write.site)


def _step_name(program: Program, path: list[Site]) -> str:
    """For `pool.submit(work, item)` it is `work`, and for `items.map((item) => ask(item))` it is `ask`."""
    handed = program.calls.handed(path[0])
    if at := next((at for at, site in enumerate(path) if at and site.scope in handed), 0):
        return _step_name(program, path[at:]) if path[at].scope.is_inline else path[at].scope.name
    return _callee(path[0])


def _name_of(run: Run) -> str:
    """The variable that holds a framework's object, or else its call."""
    site = run.sites[0] if run.sites else None
    if site and run.setup and run.setup.runner.start:
        for bind in run.scope.facts.binds:
            if site in run.scope.sites_in(bind.value) and last_name(bind.target) not in ("", "default"):
                return spell(run.scope.module.facts, bind.target)
    return run.header.removeprefix("....") if run.kind in ("framework", "client") else run.scope.name


def _store(write: Touch) -> str:
    if write.access.statement:
        return f"the table `{write.access.statement.tables[0]}`"
    texts = [text for text in map(text_of, write.keys) if any(map(str.isalnum, text)) and len(text) < 60]
    if texts:
        return f"`{max(texts, key=_known_letters)}`"
    return {"file": "a file", "table": "the database", "backend": "a backend", "browser": "browser storage"}.get(
        write.access.kind, "a store"
    )


def _known_letters(path: str) -> bool:
    """Whether a spelling shows what its file is called."""
    return bool(re.search(r"[^\W\d_]{2}", path.rpartition("/")[2]))


def _hop(site: Site, role: Role, note: str) -> Hop:
    return Hop(site.scope.module.path, site.call.name_line, role, note)


def _trace(program: Program, run: Run, path: list[Site], outcome: Outcome) -> Iterator[Hop]:
    note = _RUN_NOTES.get(run.form, "takes a step on each pass").format(steps=len(run.steps))
    yield Hop(run.scope.module.path, run.line, "run", note)
    if run.form == "client":
        return
    calls = path[1:-1] if run.form == "fan-out" else path[:-1]
    yield from (_hop(site, "call", f"calls `{_callee(site)}`") for site in calls)
    step = program.steps.direct(path[-1])
    does = _STEP_NOTES[step.does if step else "agent"] + (", going by its name" if step and step.by_name else "")
    yield _hop(path[-1], "step", f"`{_callee(path[-1])}` {does}")
    if outcome.write:
        when = "only after the run" if outcome.reason == Reason.SAVED_ONLY_AT_END else "as the run goes"
        yield _hop(outcome.write.site, "write", f"writes to {_store(outcome.write)} {when}")
    if outcome.site:
        role, note = _SITE_NOTES.get(outcome.reason, ("write", "is the store"))
        yield _hop(outcome.site, role, f"`{_callee(outcome.site)}` {note}")
    if outcome.place and outcome.reason is Reason.INCOMPLETE:
        note = "returns what was stored to a client" if outcome.read else "the search for a read stopped here"
        yield Hop(outcome.place.file, outcome.place.line, "call", note)
    elif outcome.place and outcome.write:
        yield Hop(outcome.place.file, outcome.place.line, "read", "tests that column to decide what runs")
    elif outcome.place:
        yield Hop(outcome.place.file, outcome.place.line, "write", "has each step recorded")
    if outcome.read and outcome.result != "unknown":
        yield _hop(outcome.read.site, "read", "reads it back to decide what runs")
