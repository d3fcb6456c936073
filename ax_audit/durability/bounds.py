"""How many passes, and how many seconds, the source allows a run."""

from collections.abc import Iterator

from ax_audit.catalog.lookup import named
from ax_audit.catalog.patterns import matches
from ax_audit.durability.run import Run
from ax_audit.program.code import Scope, Site
from ax_audit.program.expressions import places_in
from ax_audit.program.origins import Frame
from ax_audit.program.program import Program
from ax_audit.syntax.facts import Attr, Choice, Const, Expr, Index, Items, Name, Op, Record, Result, Spread

SHORT_SECONDS = 10
_LARGEST = 10**9


def number(program: Program, expr: Expr | None, frame: Frame, depth: int = 0) -> float | None:
    """The greatest value of a number, if the source settles all of its values."""
    found = []
    for root, at in program.origins.roots(expr, frame) if expr and depth < 4 else ():
        if isinstance(root, Const) and isinstance(root.value, int | float):
            found.append(float(root.value))
        elif isinstance(root, Op) and root.op in ("+", "*", "-") and len(root.operands) == 2:
            left, right = (number(program, operand, at, depth + 1) for operand in root.operands)
            if left is None or right is None:
                return None
            found.append(left + right if root.op == "+" else left * right if root.op == "*" else left - right)
        elif isinstance(root, Attr) and root.name == "length":
            if (length := size(program, root.of, at, depth + 1)) is None:
                return None
            found.append(length)
        elif not (isinstance(root, Const) and root.value is None and len(found)):
            return None
    return max(found, default=None)


def size(program: Program, expr: Expr | None, frame: Frame, depth: int = 0) -> int | None:
    """The most items that a collection can have, if the source settles that."""
    if isinstance(expr, Name) and (declaring := frame.scope.declaring(expr.id)):
        if any(change.depth for change in declaring.module.changes_to(expr.id, declaring)):
            return None
    if expr and (cut := slice_length(program, expr, frame)):
        return cut
    sizes = [
        _size_of(program, *root, depth) for root in (program.origins.roots(expr, frame) if expr and depth < 4 else ())
    ]
    return None if not sizes or not all(sizes) else max(each or 0 for each in sizes)


def slice_length(program: Program, expr: Expr, frame: Frame, depth: int = 0) -> int | None:
    """`items[:2]` and `items.slice(0, 2)`, whatever `items` holds."""
    ends: tuple[Expr, ...] = ()
    if isinstance(expr, Index) and isinstance(expr.key, Op) and expr.key.op == "slice":
        ends = expr.key.operands
    elif isinstance(expr, Result) and (site := frame.scope.module.sites[expr.call]).name == "slice":
        ends = site.call.args
    elif isinstance(expr, Name) and depth < 2 and len(earlier := program.origins.of(expr, frame)) == 1:
        return slice_length(program, *earlier[0], depth + 1)
    if len(ends) == 2 and isinstance(ends[0], Const) and ends[0].value == 0 and isinstance(ends[1], Const):
        return ends[1].value if isinstance(ends[1].value, int) and 0 < ends[1].value < _LARGEST else None
    return None


def _size_of(program: Program, expr: Expr, frame: Frame, depth: int) -> int | None:
    match expr:
        case Items(items=items) if not any(isinstance(item, Spread) for item in items):
            return len(items)
        case Record(fields=fields, rest=()):
            return len(fields)
        case Result():
            site = frame.scope.module.sites[expr.call]
            if named("same-items", site.name):
                return size(program, site.call.args[0] if site.call.args else site.receiver, frame, depth + 1)
            ends = [number(program, arg, frame) for arg in site.call.args]
            known = [int(end) for end in ends if end is not None]
            if known == ends and site.name == "range" and 0 < len(known) < 3:
                return max(len(range(*known)), 0) if abs(known[-1]) < _LARGEST else None
    return None


def passes(program: Program, run: Run) -> int | None:
    if run.form != "while":
        return size(program, run.source, Frame(run.scope))
    for test in run.source.options if isinstance(run.source, Choice) else [run.source]:
        if isinstance(test, Op) and test.op in ("<", "<=") and isinstance(counter := test.operands[0], Name):
            first, limit = _first_value(program, run, counter), number(program, test.operands[-1], Frame(run.scope))
            if first is not None and limit is not None and abs(limit) < _LARGEST:
                return max(int(limit - first) + (test.op == "<="), 0) or None
    return None


def _first_value(program: Program, run: Run, counter: Name) -> float | None:
    """Where a counter starts, if the loop only ever adds one to it."""
    frame, binds = Frame(run.scope), run.scope.names.get(counter.id, ())
    moves = [bind.value for bind in binds if bind.how == "update" and run.holds(bind.at)]
    by_one = (
        isinstance(move, Op) and move.op == "+" and number(program, move.operands[-1], frame) == 1 for move in moves
    )
    starts = [bind.value for bind in binds if bind.how != "update" and bind.at <= counter.at]
    return number(program, starts[-1], frame) if starts and moves and all(by_one) else None


def has_short_deadline(program: Program, run: Run) -> bool:
    """Whether a deadline of a few seconds bounds the whole run. One that each pass sets anew does not."""
    scope = run.scope
    for name, binds in scope.module.top.names.items():
        if (
            named("deadlines", name)
            and 0 < (number(program, binds[-1].value, Frame(scope.module.top)) or 0) < SHORT_SECONDS
        ):
            return True
    if any(_is_short(program, site) for site in _bounding(run)):
        return True
    callers = program.calls.callers(scope) if scope.parent else []
    return bool(callers) and all(any(_is_short(program, each) for each in _around(site)) for site in callers)


def _bounding(run: Run) -> Iterator[Site]:
    scope = run.scope
    blocks = scope.module.facts.blocks
    anchors = run.steps if run.form in ("sequence", "framework") else []
    for index in scope.facts.blocks:
        block = blocks[index]
        starts = [site.call.start for site in anchors] or [run.start]
        if block.kind == "with" and all(block.start <= start <= block.end for start in starts):
            yield from scope.sites_in(block.test)
    if run.form in ("fan-out", "framework", "for"):
        yield from (site for site in scope.sites if site.call.start < run.start and run.end <= site.call.end)
    # const signal = AbortSignal.timeout(5000), made once and used by every pass
    used = places_in(scope.module.facts, (arg for site in run.all_sites() for arg in (*site.arguments, site.receiver)))
    for name in used:
        for bind in scope.names.get(name, ()):
            yield from scope.sites_in(bind.value) if not run.holds(bind.at) or run.form == "sequence" else ()
    if run.form == "framework":
        yield from (inner for site in run.sites for arg in site.arguments for inner in scope.sites_in(arg))


def _around(site: Site) -> Iterator[Site]:
    scope: Scope = site.scope
    yield from (
        each
        for block in scope.blocks_around(site.call.block)
        if block.kind == "with"
        for each in scope.sites_in(block.test)
    )
    yield from (each for each in scope.sites if each.call.start <= site.call.start and site.call.end < each.call.end)
    yield from (each for arg in site.arguments for each in scope.sites_in(arg))


def _is_short(program: Program, site: Site) -> bool:
    for known in program.calls.callees(site).known:
        for library, length in known.libraries:
            for pattern, unit in library.deadlines.items():
                if matches([pattern], known.path, length) and site.arguments:
                    return 0 < (number(program, site.arguments[-1], Frame(site.scope)) or 0) * unit < SHORT_SECONDS
    return False
