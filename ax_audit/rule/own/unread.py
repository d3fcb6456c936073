"""Resumes whose read is no call in sight: a column of a row that was loaded elsewhere, or a library's decorator."""

from collections.abc import Iterator

from ax_audit.catalog.lookup import named, snake
from ax_audit.effects.program import Program
from ax_audit.effects.touches import Touch
from ax_audit.effects.writes import Write
from ax_audit.flow.code import Scope, Site
from ax_audit.flow.expressions import labels_of, places_in, spell
from ax_audit.model import Place
from ax_audit.resolve.kinds import foreign_in
from ax_audit.rule.outcome import Outcome
from ax_audit.rule.own.contents import follows_step
from ax_audit.rule.own.deciders import skips, tested
from ax_audit.rule.own.pairing import columns_set
from ax_audit.runs.passes import pass_of
from ax_audit.runs.reasons import Reason
from ax_audit.runs.run import Run
from ax_audit.syntax.facts import Collected, Expr, Name


def memoised(program: Program, steps: list[Site]) -> Outcome | None:
    """Each step lies in a function under `@cache.memoize()`, of a cache that is on disk."""
    found = [next(_caches(program, step), None) for step in steps]
    return found[0] if all(found) else None


def _caches(program: Program, step: Site) -> Iterator[Outcome]:
    for scope in (site.scope for site in program.steps.path(step)[1:]):
        for decorator in scope.facts.decorators:
            if any(each.known.access for each in foreign_in(program.values.of(decorator, scope.parent or scope))):
                subject, place = spell(scope.module.facts, decorator), Place(scope.module.path, scope.body.line)
                yield Outcome(Reason.FRAMEWORK_STORE, subject=subject, place=place)


def marked_rows(program: Program, run: Run, steps: list[Site], writes: list[Write]) -> Outcome | None:
    """`if not row.summary:` around most steps, and `row.summary = ...` saved after them. A row comes from its table."""
    if run.form != "sequence" and not pass_of(program, run).has_items:
        return None
    rows = (each for each, _ in writes if each.access.kind == "table" and follows_step(program, each.sites))
    saving = {
        snake(column): write
        for write in reversed([each for each in rows if run.form == "sequence" or _is_for_item(program, run, each)])
        for column in columns_set(program, write) or ()
        if not named("row-plumbing", column)
    }
    kept = {step: test for step in steps if saving and (test := next(_tests(program, run, step, set(saving)), None))}
    if 2 * len(kept) <= len(steps):
        return None
    column, place = next(iter(kept.values()))
    write, unkept = saving[column], {*steps} - kept.keys()
    return Outcome(Reason.OWN_CHECKPOINT, write, writes=[write], place=place, by_name=True, unkept=unkept)


def _is_for_item(program: Program, run: Run, write: Touch) -> bool:
    each = pass_of(program, run)
    given = each.reads(*(at for site in write.sites if site.scope in run.scopes() for at in site.operands))
    return not each.items.isdisjoint(given.union(change.place for change in each.changes if change.members))


def _tests(program: Program, run: Run, step: Site, columns: set[str]) -> Iterator[tuple[str, Place]]:
    """The tests of these columns on the way to a step. One that the step is given is its input, and no mark."""
    for site in program.steps.path(step):
        scope, own = site.scope, run if site.scope is run.scope else None
        marks = columns - _labels(scope, *site.arguments)
        forks = (each for each in skips(program, site, own) if each.block and each.block.kind == "if")
        tests = [(_line_of(program, site, each.test), _labels(scope, each.test)) for each in forks]
        tests += [(run.line, _filtered_by(scope, run.source))] if own else []
        for line, labels in tests:
            seen = (each for each in tested(program, site, own) if each.read.access.kind != "table")
            if marks & labels and not any(marks.intersection(map(snake, each.path)) for each in seen):
                yield min(marks & labels), Place(scope.module.path, line)


def _line_of(program: Program, step: Site, test: Expr) -> int:
    at = min((each.at for each in step.scope.parts(test) if type(each) is Name), default=step.call.start)
    return program.project.files[step.scope.module.path].line_at(at)


def _filtered_by(scope: Scope, listed: Expr | None) -> set[str]:
    """`summary`, for `book.chapters.filter(summary__isnull=True)` and `rows.filter((row) => !row.summary)`."""
    file = scope.module.facts
    values = [listed, *(bind.value for name in places_in(file, [listed]) for bind in scope.names.get(name, ()))]
    loops = [scope.graph.loops.get(file.blocks[each.loop]) for each in values if type(each) is Collected]
    tests = (each.test for each in scope.graph.branches if any(loop and loop.holds(each.node) for loop in loops))
    calls = [each for each in scope.sites_in(*values) if named("row-filters", each.name)]
    given = (each for each in scope.children if any(at in calls for at in scope.module.sites_given.get(each.index, ())))
    returned = (at.value for each in given for at in each.facts.exits)
    keywords = {key.partition("__")[0] for each in calls for key in each.call.keywords}
    return keywords | _labels(scope, *tests, *returned, *(arg for each in calls for arg in each.arguments))


def _labels(scope: Scope, *exprs: Expr | None) -> set[str]:
    return set(map(snake, labels_of(scope.module.facts, exprs)))
