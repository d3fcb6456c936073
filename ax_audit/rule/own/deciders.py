"""The reads on which it depends whether a step runs, or that supply its history."""

import itertools
from collections.abc import Callable, Iterable, Set
from enum import Enum, auto
from typing import NamedTuple

from msgspec import structs

from ax_audit.catalog.lookup import expression, named, snake
from ax_audit.effects.keys import text_of
from ax_audit.effects.program import Program, remembered
from ax_audit.effects.sources import Field, Path, Source
from ax_audit.effects.stores import table_name
from ax_audit.effects.suppliers import MOST_NEAR, MOST_SLOTS
from ax_audit.effects.touches import Touch
from ax_audit.flow.code import Scope, Site
from ax_audit.flow.expressions import labels_of
from ax_audit.flow.graph import Branch
from ax_audit.resolve.calls import Chain
from ax_audit.resolve.kinds import Parameter
from ax_audit.runs.passes import pass_of
from ax_audit.runs.run import Run
from ax_audit.syntax.facts import Expr, Name, Op, Record, Result


class Role(Enum):
    TEST = auto()
    WORK = auto()
    HISTORY = auto()


class Decider(NamedTuple):
    """A read, the members that are taken of what it gives, and what they are used as."""

    read: Touch
    path: Path
    role: Role


Uses = dict[Role, list[Source]]


def deciders(
    program: Program,
    uses: Uses,
    homes: frozenset[Scope],
    is_wanted: Callable[[Touch], object] = bool,
    is_inner: bool = False,
    stops: list[Scope] | None = None,
) -> list[Decider]:
    """The reads behind what a step is decided by. `stops` is given the functions at which a search gave up."""
    found = []
    for role, sources in uses.items():
        most = MOST_NEAR if is_inner and role is not Role.HISTORY else MOST_SLOTS
        settled, stop = program.suppliers.search(sources, homes, Touch, most)
        if stop and stops is not None:
            stops.append(stop)
        for each in settled if role is Role.WORK else (_with_relations(each, role) for each in settled):
            # A service's answer is context for a step far more often than it is the step's own past.
            if (
                isinstance(each.what, Touch)
                and is_wanted(each.what)
                and not (role is Role.HISTORY and (each.selects or each.what.access.kind == "service"))
            ):
                found.append(Decider(each.what, each.path, Role.TEST if role is Role.WORK and each.selects else role))
    return found


def _with_relations(source: Source, role: Role) -> Source:
    """`chat.messages`, on a row that an ORM gave, reads that table too, and so does a test of `page.digest`."""
    read = source.what
    if type(read) is not Touch or read.access.kind != "table" or read.access.statement or not read.tables:
        return source
    related = {table_name(each) for each in source.path[:1] if each.endswith("s") or role is Role.TEST}
    return structs.replace(source, what=read.also_of(related)) if related else source


def skips(program: Program, step: Site, run: Run | None = None) -> list[Branch]:
    """The forks with a way round a step. In a run, that way goes on with the run: to leave it is to stop."""
    scope, node = step.scope, step.node
    paths = scope.paths
    steps = [each.node for each in program.steps.taken_in(scope) if program.steps.on_model(each)]
    goal = run.loop.latch if run and run.loop else None
    found = []
    for branch, other in paths.deciding(node, run.first_node if run else 0):
        is_header = branch.block is not None and (branch.block.kind != "if" or _runs_dry(program, run, branch))
        if not is_header and not (paths.leads_to(other, goal) if goal else paths.completes(other)):
            continue
        # Another step in its place skips nothing.
        taken = branch.no if other == branch.yes else branch.yes
        rivals = [each for each in steps if paths.leads_to(other, each) and not paths.may_lead_to(taken, each)]
        end = goal or next((loop.latch for loop in paths.loops_around(branch.node)), scope.graph.end)
        is_replaced = (
            rivals
            and not is_header
            and not any(paths.passes_by(other, each, rivals) for each in (end, scope.graph.end))
        )
        if not is_replaced and not _is_precondition(program, scope, branch, other) and not _stops(scope, branch):
            found.append(branch)
    if run and run.form == "sequence":
        # One test around all the steps keeps none of them.
        found = [each for each in found if not all(_decides(each, site) for site in run.steps)]
    return found


def _runs_dry(program: Program, run: Run | None, branch: Branch) -> bool:
    """`task = next_task()` and `if not task: break` are the header of a loop that has none."""
    if not run or not run.loop or any(each.node < branch.node for each in run.steps):
        return False
    each, file = pass_of(program, run), run.scope.module.facts
    taken = {change.place for change in each.changes if change.how == "whole"} & each.reads(branch.test)
    is_bare = all(named("sizes", label) for label in labels_of(file, [branch.test]))
    return is_bare and not each.has_items and bool(taken & each.step_inputs - set(each.carried))


def _decides(branch: Branch, step: Site) -> bool:
    return any(each is branch for each, _ in step.scope.paths.deciding(step.node, branch.node))


def _is_precondition(program: Program, scope: Scope, branch: Branch, other: int) -> bool:
    """Steps that run only if a file exists are not skipped by writing it."""
    test, skips_if = branch.test, other == branch.yes
    while isinstance(test, Op) and test.op == "not":
        test, skips_if = test.operands[0], not skips_if
    site = scope.module.sites[test.call] if isinstance(test, Result) else None
    access = program.stores.access(site) if site else None
    return bool(
        site
        and access
        and access.kind == "file"
        and "exists" in snake(site.name).split("_")
        and not skips_if
        and not _may_move(program, scope)
    )


def _may_move(program: Program, scope: Scope) -> bool:
    return any((access := program.stores.access(site)) and access.moves for site in scope.sites)


def _stops(scope: Scope, branch: Branch) -> bool:
    """`if job.status == "cancelled":` asks what a person wants, not what is done."""
    labels = [each for each in labels_of(scope.module.facts, [branch.test]) if " " not in each]
    is_cancel = (
        branch.block is not None and branch.block.kind == "if" and any(map(expression("cancelling").search, labels))
    )
    return is_cancel and not any(named("finished", each) or named("active", each) for each in labels)


def tests_at(program: Program, step: Site, run: Run | None) -> dict[Role, list[Expr]]:
    """What lets a function, or the run in it, go on without one of its steps."""
    found: dict[Role, list[Expr]] = {Role.TEST: [], Role.WORK: []}
    for branch in skips(program, step, run):
        found[Role.WORK if branch.block and branch.block.kind == "for" else Role.TEST].append(branch.test)
    is_once = named("submits", step.name) or named("in-thread", step.name)
    if program.calls.handed(step) and not program.calls.callees(step).functions and not is_once:
        # items.map((item) => ...), and pool.map(work, items)
        found[Role.WORK] += step.operands
    elif run and run.form == "fan-out" and run.source:
        # The project's own pool may take the items off a queue, where no header shows them.
        found[Role.WORK].append(run.source)
    return found


@remembered
def tests_of(program: Program, step: Site, run: Run | None) -> Uses:
    routing = _routing(program, run) if run else ()
    return {
        role: [each for each in program.dependence.all(exprs, step.scope) if (each.what, each.path) not in routing]
        for role, exprs in tests_at(program, step, run).items()
    }


def _routing(program: Program, run: Run) -> Set[tuple[object, Path]]:
    """What only moves a position on through a list, and has no say in where it starts."""
    scope = run.scope
    binds = [bind for name in pass_of(program, run).positions for bind in scope.names[name]]
    first = [bind for bind in binds if scope.graph.node_of[bind] < run.first_node]
    later, start = (
        {(each.what, each.path) for bind in among for each in program.dependence.bound(bind, scope, ())}
        for among in (binds, first)
    )
    size = {(each.what, each.path) for each in program.dependence.all(_others(program, run), scope)}
    return later - start - size


def _others(program: Program, run: Run) -> list[Expr]:
    positions = pass_of(program, run).positions
    return [each for each in run.scope.parts(run.source) if type(each) is Name and each.id not in positions]


def tested(program: Program, step: Site, run: Run | None) -> list[Decider]:
    return deciders(program, tests_of(program, step, run), program.suppliers.homes([step.scope]))


def history(program: Program, step: Site) -> list[Decider]:
    return deciders(program, history_in(program, step.arguments, step.scope), program.suppliers.homes([step.scope]))


def history_in(program: Program, exprs: Iterable[Expr], scope: Scope) -> Uses:
    return {Role.HISTORY: program.dependence.all(exprs, scope)}


def is_sent_in(program: Program, expr: Expr, scope: Scope) -> bool:
    """Whether a value is made from a transcript that no scanned code supplies: `body.messages`."""
    waiting = program.dependence.all([expr], scope)
    seen = set(waiting)
    for each in itertools.islice(waiting, MOST_NEAR):
        if isinstance(each.what, Parameter) and not program.values.givers.get(each.what.function):
            if any(named("transcripts", word) for word in (each.what.name, *each.path)):
                return True
        elif not isinstance(each.what, Touch | Site):
            supplied = program.suppliers.supplied(each.what, each.path)
            waiting += (at for at in supplied if not at.selects and at not in seen)
            seen.update(supplied)
    return False


def loaded_instead(program: Program, run: Run, places: Iterable[str]) -> Uses:
    """`if exists(path): text = load(path)`, with the loop that makes `text` under `else`."""
    scope = run.scope
    binds = (bind for place in places for bind in scope.names.get(place, ()) if bind.value and bind.at < run.start)
    apart = [bind.value for bind in binds if not scope.paths.may_lead_to(scope.graph.node_of[bind], run.first_node)]
    return {Role.TEST: program.dependence.all(apart, scope)}


@remembered
def loaded_for(program: Program, step: Site) -> list[Source]:
    """`if redo: text = ask()`, and where that is passed over, `text = load(path)`."""
    scope = step.scope
    names = [name for name, binds in scope.names.items() if step in scope.sites_in(*(each.value for each in binds))]
    binds = (bind for name in names for bind in scope.names[name] if step not in scope.sites_in(bind.value))
    binds = (bind for bind in binds if _reads(program, [bind.value], scope))
    paths, loop = scope.paths, next(iter(scope.paths.loops_around(step.node)), None)
    start, end = (loop.head, loop.latch) if loop else (0, scope.graph.end)
    apart = [
        bind.value
        for bind in binds
        if (node := scope.graph.node_of[bind]) < end and paths.passes_by(start, node, [step.node])
        if paths.passes_by(start, step.node, [node]) and paths.passes_by(step.node, end, [node])
    ]
    return _reads(program, apart, scope)


@remembered
def left_out(program: Program, step: Site) -> list[Source]:
    """`ask({key: text for key in source if key not in done})`: a read that only says what the step is spared."""
    found = []
    for arg in step.arguments:
        for part in arg.fields.values() if type(arg) is Record else [arg]:
            reads = _reads(program, [part], step.scope)
            content = {each.what for each in reads if not each.selects}
            found += [each for each in reads if each.what not in content]
    return found


def refused_by(program: Program, step: Site, call: Site, run: Run) -> list[Source]:
    """`if row.status != "new": raise`, before a step, where the run catches the error of its `call` and goes on."""
    scope = step.scope
    if not any(each.kind == "try" and run.holds(each.start) for each in call.scope.blocks_around(call.call.block)):
        return []
    forks = (each for each, other in scope.paths.deciding(step.node) if each.block and not scope.paths.completes(other))
    sources = program.dependence.all([each.test for each in forks if not _stops(scope, each)], scope)
    return [each for each in sources if any(named("status-fields", member) for member in each.path)]


def _reads(program: Program, exprs: Iterable[Expr | None], scope: Scope) -> list[Source]:
    """The contents of stores that a function loads for itself."""
    sources = program.dependence.spelt_out(program.dependence.all(exprs, scope), only_ends=True)
    return [each for each in sources if type(each.what) is Touch and named("content-reads", each.what.site.name)]


def is_one_off(program: Program, uses: Uses, chain: Chain) -> bool:
    """Whether tests are given nothing that could say which item is at hand: `if not exists("style-guide.md")`."""

    def may_vary(source: Source) -> bool:
        match source.what:
            case Parameter():
                return bool(program.suppliers.along([source], chain))
            case Touch():
                return source.what.is_open or not _is_one_file(source.what)
        return not isinstance(source.what, Field) or source.what.home.is_class

    return not any(may_vary(each) for sources in uses.values() for each in program.dependence.spelt_out(sources))


def _is_one_file(touch: Touch) -> bool:
    """Whether all of a path is known, or its folder comes from nothing that its function is given."""
    is_alone = not any(site.scope.params or site.scope.owner for site in touch.sites)
    texts = (text_of(key).removeprefix("*/" if is_alone else "") for key in touch.keys)
    return bool(touch.keys) and not any("*" in text for text in texts)
