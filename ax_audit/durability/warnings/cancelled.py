"""`resumes-cancelled`: recovery restarts a run that its user cancelled."""

import re

from ax_audit.catalog.lookup import expression
from ax_audit.durability.checkpoints import writes_from
from ax_audit.durability.run import Outcome, Run
from ax_audit.program.code import Site
from ax_audit.program.expressions import words_of
from ax_audit.program.origins import Frame
from ax_audit.program.program import Program
from ax_audit.program.slices import skips_before, tests_around
from ax_audit.program.stores import Touch
from ax_audit.syntax.facts import Collected, Defined, Expr, Name, Op, Result

_SHORT_WALK = 100
_NEGATION = re.compile(r"!=|<>|\bnot\b|\b(not_?in_?|neq?|nin|exclude)\b", re.IGNORECASE)


def resumes_cancelled(program: Program, run: Run) -> Outcome | None:
    if run.form not in ("for", "fan-out") or not run.source or run.guard not in ("", "worker"):
        return None
    frame = Frame(run.scope)
    reads = program.slicer.back_from([(run.source, frame)], False, _SHORT_WALK).reads
    writes = list(writes_from(program, [(site, frame) for site in run.steps])) if reads else []
    for read in reads:
        if not any(write.is_same_store(read) for write in writes):
            continue
        skips = [
            test for site in run.steps for test in skips_before(site.scope, site.call.start, run.start, ("continue",))
        ]
        keeps = [test for site in run.steps for test in tests_around(site.scope, site.call.block, run.start)]
        selection = " ".join(
            [_selection(program, read), *(_text(program, each, frame) for each in [*keeps, run.source])]
        )
        excluded = " ".join(_text(program, test, frame) for test in skips)
        if _NEGATION.search(excluded) and not expression("cancelled").search(selection):
            selection, excluded = excluded, ""
            selection = _NEGATION.sub("", selection)
        if expression("cancelled").search(excluded):
            continue
        found = expression("cancelled").search(selection)
        before = selection[: found.start()] if found else ""
        if found and not _NEGATION.search(re.split(r"\b(?:and|where)\b", before, flags=re.IGNORECASE)[-1]):
            return Outcome("resumes-cancelled", subject=found[0], site=read.site)
        is_all_unfinished = not found and _NEGATION.search(selection) and expression("finished").search(selection)
        if is_all_unfinished and (status := _cancelled_status(program, read)) and not _is_checked(program, run):
            return Outcome("resumes-cancelled", subject=status, site=read.site)
    return None


def _text(program: Program, expr: Expr, frame: Frame) -> str:
    """An expression's operators, names and strings, with those of the constants that it names."""
    facts = frame.scope.module.facts
    exprs = [expr, *(root for root, at in program.origins.roots(expr, frame) if at.scope is frame.scope)]
    for part in list(frame.scope.parts(*exprs)):
        if isinstance(part, Collected):
            loop = facts.blocks[part.loop]
            exprs += [block.test for block in facts.blocks if block.test and loop.start <= block.start <= loop.end]
        elif isinstance(part, Defined):
            exprs += [each.value for each in facts.scopes[part.scope].exits if each.value]
    parts = list(frame.scope.parts(*exprs))
    operators = [part.op for part in parts if isinstance(part, Op)]
    named = [
        (root, at)
        for part in parts
        if isinstance(part, Name)
        for root, at in program.origins.roots(part, frame)
        if not isinstance(root, Result)
    ]
    words = [word for root, at in named for word in words_of(at.scope.module.facts, [root])]
    return " ".join([*operators, *(word for word in [*words_of(facts, exprs), *words] if " " not in word)])


def _selection(program: Program, read: Touch) -> str:
    chain = max(
        (each for each in read.site.scope.sites if each.call.start == read.site.call.start),
        key=lambda each: each.call.end,
    )
    condition = read.access.statement.condition if read.access.statement else ""
    return f"{condition} {_text(program, Result(chain.index), read.frame)}"


def _cancelled_status(program: Program, read: Touch) -> str:
    """The status that a write to the same store, in the same file, gives to a cancelled run."""
    for site in read.site.scope.module.sites:
        if (
            (access := program.stores.access(site))
            and access.writes
            and program.stores.touch(access, Frame(site.scope)).is_same_store(read)
        ):
            if found := expression("cancelled").search(" ".join(words_of(site.scope.module.facts, site.arguments))):
                return found[0]
    return ""


def _is_checked(program: Program, run: Run) -> bool:
    """Whether the resumed function turns a cancelled run away before its first step."""
    hops: list[Site] = [hop for site in run.steps for hop in program.steps.path(site)[1:3]]
    tests = [
        (test, hop) for hop in hops for test in skips_before(hop.scope, hop.call.start, 0, ("return", "break", "raise"))
    ]
    return any(expression("cancelled").search(_text(program, test, Frame(hop.scope))) for test, hop in tests)
