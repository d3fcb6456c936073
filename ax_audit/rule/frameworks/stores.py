"""Judges a framework's run by its store: is it durable, is it written at each step, and is it continued from?"""

from ax_audit.flow.code import Scope
from ax_audit.flow.expressions import labels_of, spell
from ax_audit.resolve.kinds import Data, Parameter, functions_in
from ax_audit.resolve.links import TOOL
from ax_audit.rule.frameworks.clients import kept_for_reconnect
from ax_audit.rule.frameworks.engines import decorator_values
from ax_audit.rule.frameworks.hosts import host_of
from ax_audit.rule.frameworks.lasting import store_given
from ax_audit.rule.frameworks.resumes import judge_resume
from ax_audit.rule.outcome import Outcome
from ax_audit.rule.own.between import loop_over
from ax_audit.rule.own.checkpoints import Checkpoints
from ax_audit.rule.own.deciders import history_in, skips
from ax_audit.rule.own.written import unresumed, write_at_end
from ax_audit.runs.frameworks.conditions import holds
from ax_audit.runs.frameworks.graphs import graph_of
from ax_audit.runs.frameworks.options import values_at
from ax_audit.runs.frameworks.setups import Setup
from ax_audit.runs.reasons import Reason
from ax_audit.runs.run import Run
from ax_audit.syntax.facts import Record


def judge_framework(run: Run, setup: Setup) -> Outcome:
    outcome = _judge(run, setup)
    if outcome.result == "fail":
        earlier = (advice for release, advice in setup.runner.advice_before.items() if setup.is_before(release))
        advice = next(earlier, {})
        outcome.advice = advice.get(outcome.reason) or advice.get("default", "")
    return outcome


def _judge(run: Run, setup: Setup) -> Outcome:
    """Any one mechanism passes a run. Failing that, what is unknown comes before what is wrong."""
    if host := host_of(setup):
        return Outcome(Reason.FRAMEWORK_STORE, subject="its host", place=host)
    if setup.runner.host.names:
        return Outcome(Reason.EXTERNAL_STORE, subject="the store that its launcher chooses")
    if setup.runner.recorded:
        return Outcome(Reason.DURABLE_ENGINE, library=setup.library)
    stored = _judge_store(setup)
    if stored.reason != Reason.FRAMEWORK_STORE and (state := _judge_state(run, setup)):
        stored = state if state.reason == Reason.FRAMEWORK_STORE or stored.reason == Reason.NO_CHECKPOINT else stored
    if stored.reason == Reason.FRAMEWORK_STORE:
        return stored
    program = setup.program
    hooks = _hooks(setup, setup.runner.step_hooks) + graph_of(setup).functions
    hooks += (
        each for site in setup.calls_on(setup.runner.listeners, setup.made_by) for each in program.calls.given(site)
    )
    events = [site for start in setup.starts for call in setup.way_to(start) for site in loop_over(call)]
    tools = [link.function for site in setup.starts for link in program.links.of(site) if link.role == TOOL]
    writes = [*program.writes.inside(hooks), *program.writes.under(events), *program.writes.inside(tools, in_tool=True)]
    checkpoints = Checkpoints(program, run, writes)
    given = setup.arguments(setup.runner.history)
    transcripts = (history_in(program, [expr], frame.scope) for expr, frame in given)
    if (resumed := checkpoints.resumed(transcripts)) and resumed.reason == Reason.OWN_CHECKPOINT:
        return resumed
    if kept := kept_for_reconnect(setup):
        return kept
    if stored.reason == Reason.EXTERNAL_STORE:
        return stored
    own = _outside_hook(setup) or unresumed(
        program, run, checkpoints, events + [site for hook in hooks for site in hook.sites]
    )
    if own and own.result == "unknown":
        return own
    found = next((each for each in (stored, own) if each and each.reason != Reason.NO_CHECKPOINT), None)
    return found or _saved_at_end(run, setup) or stored


def _judge_store(setup: Setup) -> Outcome:
    store = setup.runner.store
    given = store_given(setup.program, store, setup.given(*store.options))
    kind = store.default if given.kind == "none" or store.default == "durable" else given.kind
    may_be_given = given.kind == "none" and store.default != "durable" and setup.options.is_open and store.options
    if kind == "outside" or may_be_given:
        return Outcome(Reason.EXTERNAL_STORE, subject=given.subject)
    if kind == "none" or holds(setup, store.off_if):
        return Outcome(Reason.NO_CHECKPOINT)
    if kind == "volatile":
        return Outcome(Reason.VOLATILE_STORE, subject=given.subject, site=given.site)
    if _writes_at_end(setup):
        return Outcome(Reason.SAVED_ONLY_AT_END, subject=given.subject, site=given.site)
    return judge_resume(setup, given)


def _judge_state(run: Run, setup: Setup) -> Outcome | None:
    """Saved state with no position resumes a run only if its steps depend on a test of that state."""
    program, state = setup.program, setup.runner.state
    nodes = graph_of(setup).functions if state.decorators else []
    saving = (
        spell(scope.module.facts, decorator)
        for node in nodes
        for scope in node.enclosing
        for decorator in scope.facts.decorators
        for value in decorator_values(program, scope, decorator)
        if value.known.fits(state.decorators)
    )
    if not (subject := next(saving, "")):
        return None
    tests = ((branch.test, site.scope) for site in run.steps for branch in skips(program, site))
    is_tested = any(state.field in labels_of(scope.module.facts, [test]) for test, scope in tests)
    return Outcome(Reason.FRAMEWORK_STORE if is_tested and _may_have_id(setup) else Reason.NO_RESUME, subject=subject)


def _may_have_id(setup: Setup) -> bool:
    state = setup.runner.state
    for value in setup.values(state.inputs):
        record = value.expr if isinstance(value, Data) else None
        if not isinstance(record, Record) or record.rest or any(name in record.fields for name in state.id):
            return True
    return bool(setup.given(*state.id))


def _writes_at_end(setup: Setup) -> bool:
    store = setup.runner.store
    return not holds(setup, store.each_step_if) and (store.writes == "at-end" or holds(setup, store.at_end_if))


def _hooks(setup: Setup, names: tuple[str, ...]) -> list[Scope]:
    values = values_at(setup.program, setup.options.origins(*names) + setup.given_to_hosts(*names))
    return list(dict.fromkeys(functions_in(values + setup.program.values.elements(values))))


def _outside_hook(setup: Setup) -> Outcome | None:
    for expr, frame in setup.given(*setup.runner.step_hooks):
        if any(isinstance(value, Parameter) for value in setup.program.origins.values(expr, frame)):
            return Outcome(Reason.EXTERNAL_HOOK, subject=spell(frame.scope.module.facts, expr))
    return None


def _saved_at_end(run: Run, setup: Setup) -> Outcome | None:
    ending = _hooks(setup, setup.runner.end_hooks)
    calls = (setup.way_to(site)[-1] for site in setup.starts or [setup.site])
    writes = (write_at_end(setup.program, run, [site], [], ending) for site in calls)
    return Outcome(Reason.SAVED_ONLY_AT_END, write) if (write := next(filter(None, writes), None)) else None
