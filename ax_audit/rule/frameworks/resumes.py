"""Whether anything continues a framework's run from its durable store."""

from collections.abc import Iterator

from ax_audit.catalog.lookup import named
from ax_audit.effects.program import Program
from ax_audit.effects.touches import Touch
from ax_audit.flow.code import Scope, Site
from ax_audit.flow.expressions import last_name, spell, words_of
from ax_audit.resolve.kinds import Parameter, foreign_in
from ax_audit.resolve.origins import Frame, Origin
from ax_audit.rule.frameworks.lasting import GivenStore
from ax_audit.rule.outcome import Outcome
from ax_audit.runs.frameworks.conditions import holds
from ax_audit.runs.frameworks.matching import calls_in_project, calls_matching
from ax_audit.runs.frameworks.options import values_at
from ax_audit.runs.frameworks.setups import Setup
from ax_audit.runs.reasons import Reason
from ax_audit.syntax.facts import Block, Const, Expr, Name, Op


def judge_resume(setup: Setup, given: GivenStore) -> Outcome:
    store = setup.runner.store
    passed = Outcome(Reason.FRAMEWORK_STORE, subject=given.subject, site=given.site)
    failed = Outcome(Reason.NO_RESUME, subject=given.subject, site=given.site)
    if _resumes_unasked(setup):
        return passed
    if holds(setup, store.resume):
        ids = setup.given(*(each.option for each in store.resume if each.option))
        if ids and all(_is_only_in_memory(setup.program, *origin) for origin in ids):
            expr, frame = ids[0]
            return Outcome(Reason.VOLATILE_STORE, subject=spell(frame.scope.module.facts, expr))
        return failed if _learns_id_at_end(setup) else passed
    if _is_resumed_by_another(setup):
        return passed
    return Outcome(Reason.EXTERNAL_STORE, subject="the call that continues it") if _may_be_resumed(setup) else failed


def _resumes_unasked(setup: Setup) -> bool:
    store = setup.runner.store
    if not store.resume or (store.resume_if and not holds(setup, store.resume_if)):
        return True
    return setup.runner.host.resumes and bool(setup.hosts)


def _is_resumed_by_another(setup: Setup) -> bool:
    """Where all runs share one store, a call in the same file may pick this one up; after a pause, one in any file."""
    program, store = setup.program, setup.runner.store
    if store.default != "durable":
        return False
    if holds(setup, store.pauses_if):
        peers = calls_in_project(program, setup.library, setup.runner.call)
    else:
        nearby = calls_matching(program, setup.site, setup.runner.call)
        peers = [each for each in nearby if each.scope.module is setup.site.scope.module]
    return any(holds(Setup(program, each, setup.library, setup.runner), store.resume) for each in peers)


def _may_be_resumed(setup: Setup) -> bool:
    """Whether code that was not scanned starts the run, or gives what would resume it."""
    store = setup.runner.store
    if not setup.starts and store.default != "durable":
        return True
    if any(each.input for each in store.resume):
        deciding = [(arg, Frame(site.scope)) for site in setup.starts for arg in site.arguments[:1]]
    elif setup.options.is_open:
        return True
    else:
        call = setup.site.call
        given = [*((last_name(arg), arg) for arg in call.args), *call.keywords.items()]
        deciding = [(arg, Frame(setup.site.scope)) for name, arg in given if named("option-bags", name)]
    return any(isinstance(value, Parameter) for value in values_at(setup.program, deciding))


def _is_only_in_memory(program: Program, expr: Expr, frame: Frame) -> bool:
    """Whether a run's id is only ever learnt from an earlier run in this process."""
    if any(
        isinstance(each.what, Touch) for each in program.suppliers.settled(program.dependence.of(expr, frame.scope))
    ):
        return False
    roots = [root for source in _assigned(expr, frame) for root in program.origins.roots(*source)]
    roots = [(root, at) for root, at in roots if not isinstance(root, Const) or root.value]
    return bool(roots) and all(_comes_from_run(program, root) for root in roots)


def _assigned(expr: Expr, frame: Frame) -> list[Origin]:
    """Everything that a variable is given, also after this use of it."""
    if isinstance(expr, Name) and expr.id not in frame.scope.params and (home := frame.scope.declaring(expr.id)):
        changes = [each for each in home.changes_to(expr.id) if each.how == "whole"]
        return [(each.values[-1], frame.at(each.scope)) for each in changes] or [(expr, frame)]
    return [(expr, frame)]


def _comes_from_run(program: Program, origin: Origin) -> bool:
    makers = (site for value in foreign_in(values_at(program, [origin])) for site in value.sites)
    return any(known.builds or known.starts for site in makers for known in program.calls.callees(site).known)


def _learns_id_at_end(setup: Setup) -> bool:
    """Whether the run's id is taken only from its last message, which a crashed run never sends."""
    store = setup.runner.store
    if not store.last_message or holds(setup, store.id_known_if):
        return False
    scope = (setup.starts or [setup.site])[0].scope
    is_last = [
        any(_picks(scope, each, store.last_message) for each in scope.blocks_around(block))
        for block, exprs in _uses_of_messages(setup, scope)
        if store.id_field in words_of(scope.module.facts, exprs) or _hands_on(setup, scope, exprs)
    ]
    return bool(is_last) and all(is_last)


def _uses_of_messages(setup: Setup, scope: Scope) -> Iterator[tuple[int, tuple[Expr, ...]]]:
    """What is assigned, returned or given to a call inside a loop, and reads a message of the run; with its block."""
    uses = [(each.block, (each.value,)) for each in scope.facts.binds if each.value and each.how != "loop"]
    uses += [(each.block, (each.value,)) for each in scope.facts.exits if each.value]
    for block, exprs in [*uses, *((site.call.block, site.arguments) for site in scope.sites if _may_keep(site))]:
        is_in_loop = any(each.kind == "for" for each in scope.blocks_around(block))
        if is_in_loop and any(_is_message(setup, scope, part) for part in scope.parts(*exprs)):
            yield block, exprs


def _may_keep(site: Site) -> bool:
    return not named("logs", site.name) and not named("type-tests", site.name)


def _is_message(setup: Setup, scope: Scope, expr: Expr) -> bool:
    values = setup.program.values.of(expr, scope) if isinstance(expr, Name) else ()
    return any(setup.site in value.sites for value in foreign_in(values))


def _hands_on(setup: Setup, scope: Scope, exprs: tuple[Expr, ...]) -> bool:
    return any(_is_message(setup, scope, expr) for expr in exprs)


def _picks(scope: Scope, block: Block, words: tuple[str, ...]) -> bool:
    """Whether a block runs only for a message that is called by one of these words."""
    if block.kind != "if" or not set(words) & set(words_of(scope.module.facts, [block.test])):
        return False
    return not any(isinstance(part, Op) and part.op in ("!=", "not", "not in") for part in scope.parts(block.test))
