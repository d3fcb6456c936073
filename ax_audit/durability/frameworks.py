"""Judges a framework's run by its store: is it durable, is it written at each step, and is it continued from?"""

from ax_audit.durability.checkpoints import Evidence
from ax_audit.durability.clients import kept_for_reconnect
from ax_audit.durability.deciders import Deciders, deciders_of
from ax_audit.durability.flow import Flow
from ax_audit.durability.graphs import graph_of
from ax_audit.durability.hosts import is_hosted
from ax_audit.durability.lasting import keys_given, store_given
from ax_audit.durability.options import Options, values_at
from ax_audit.durability.resumes import judge_resume
from ax_audit.durability.run import Outcome, Run
from ax_audit.durability.setups import Setup
from ax_audit.durability.writes import Entry, loop_over, write_at_end
from ax_audit.program.expressions import spell, words_of
from ax_audit.program.keys import Template
from ax_audit.program.kinds import Data, Outside, foreign_in, functions_in
from ax_audit.program.origins import Frame
from ax_audit.syntax.facts import Record


def judge_framework(run: Run, setup: Setup) -> Outcome:
    """Any one mechanism passes a run. Failing that, what is unknown comes before what is wrong."""
    if is_hosted(setup):
        return Outcome("framework-store", subject="its host")
    if setup.runner.host.names:
        return Outcome("external-store", subject="the store that its launcher chooses")
    stored = _judge_store(setup)
    if stored.reason != "framework-store" and (state := _judge_state(run, setup)):
        stored = state if state.reason == "framework-store" or stored.reason == "no-checkpoint" else stored
    if stored.reason == "framework-store":
        return stored
    evidence = _own_evidence(run, setup)
    if (resumed := evidence.resumed()) and resumed.reason == "own-checkpoint":
        return resumed
    if kept := kept_for_reconnect(setup):
        return kept
    if stored.reason == "external-store":
        return stored
    own = _outside_hook(setup) or evidence.judge()
    if own.reason in ("external-store", "external-hook"):
        return own
    found = next((each for each in (stored, own) if each.reason != "no-checkpoint"), None)
    return found or _saved_at_end(setup) or stored


def _judge_store(setup: Setup) -> Outcome:
    store = setup.runner.store
    given = store_given(setup.program, store, setup.given(*store.options))
    kind = store.default if given.kind == "none" or store.default == "durable" else given.kind
    may_be_given = given.kind == "none" and store.default != "durable" and setup.options.is_open and store.options
    if kind == "outside" or may_be_given:
        return Outcome("external-store", subject=given.subject)
    if kind == "none" or setup.holds(store.off_if):
        return Outcome("no-checkpoint")
    if kind == "volatile":
        return Outcome("volatile-store", subject=given.subject, site=given.site)
    if _writes_at_end(setup):
        return Outcome("saved-only-at-end", subject=given.subject, site=given.site)
    return judge_resume(setup, given)


def _judge_state(run: Run, setup: Setup) -> Outcome | None:
    """Saved state with no position resumes a run only if its steps depend on a test of that state."""
    program, state = setup.program, setup.runner.state
    nodes = graph_of(setup).functions if state.decorators else []
    saving = (
        spell(scope.module.facts, decorator)
        for node in nodes
        for scope in node.enclosing()
        for decorator in scope.facts.decorators
        for value in foreign_in(program.values.of(decorator, scope.parent or scope))
        if value.known.fits(state.decorators)
    )
    if not (subject := next(saving, "")):
        return None
    tests = deciders_of(program, run, Flow(program, run)).tests
    is_tested = any(state.field in words_of(frame.scope.module.facts, [test]) for test, frame in tests)
    return Outcome("framework-store" if is_tested and _may_have_id(setup) else "no-resume", subject=subject)


def _may_have_id(setup: Setup) -> bool:
    state = setup.runner.state
    for value in setup.values(state.inputs):
        record = value.expr if isinstance(value, Data) else None
        if not isinstance(record, Record) or record.rest or any(name in record.fields for name in state.id):
            return True
    return bool(setup.given(*state.id))


def _writes_at_end(setup: Setup) -> bool:
    store = setup.runner.store
    return not setup.holds(store.each_step_if) and (store.writes == "at-end" or setup.holds(store.at_end_if))


def _own_evidence(run: Run, setup: Setup) -> Evidence:
    """The application's own writes: in a hook, in a node, or in a loop over the run's events."""
    program = setup.program
    nodes = graph_of(setup).functions
    entries = _hook_entries(setup, setup.runner.step_hooks)
    entries += [entry for site in setup.starts for entry in loop_over(program, site)]
    entries += [(site, Frame(node)) for node in nodes for site in node.sites]
    flow = Flow(program, run)
    deciders = deciders_of(program, run, flow) if nodes else Deciders()
    deciders.history = list(setup.arguments(setup.runner.history))
    return Evidence(program, run, flow, entries, deciders)


def _hook_entries(setup: Setup, names: tuple[str, ...]) -> list[Entry]:
    values = values_at(setup.program, setup.options.origins(*names) + setup.given_to_hosts(*names))
    hooks = functions_in(values + setup.program.values.elements(values))
    return [(site, Frame(hook)) for hook in dict.fromkeys(hooks) for site in hook.sites]


def _outside_hook(setup: Setup) -> Outcome | None:
    for expr, frame in setup.given(*setup.runner.step_hooks):
        if any(isinstance(value, Outside) for value in setup.program.values.of(expr, frame.scope)):
            return Outcome("external-hook", subject=spell(frame.scope.module.facts, expr))
    return None


def _saved_at_end(setup: Setup) -> Outcome | None:
    ending = _hook_entries(setup, setup.runner.end_hooks)
    for site in setup.starts or [setup.site]:
        if write := write_at_end(setup.program, site.scope, site.call.end, ending, 1):
            return Outcome("saved-only-at-end", write)
    return None


def location_keys(setup: Setup, options: Options) -> list[list[Template]]:
    return keys_given(setup.program, options)
