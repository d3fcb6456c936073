"""The numbers, and the sizes of collections, that the source settles."""

from ax_audit.catalog.lookup import named
from ax_audit.effects.program import Program
from ax_audit.resolve.origins import Frame
from ax_audit.syntax.facts import Attr, Const, Expr, Index, Items, Name, Op, Record, Result, Spread

LARGEST = 10**9
# The expressions on the way. One that comes back to itself, as in `count = count + 1`, is not settled.
_Seen = tuple[Expr | None, ...]


def number(program: Program, expr: Expr | None, frame: Frame, seen: _Seen = ()) -> float | None:
    """The greatest value of a number, if the source settles all of its values."""
    found = []
    for root, at in program.origins.roots(expr, frame) if expr and expr not in seen else ():
        if isinstance(root, Const) and isinstance(root.value, int | float):
            found.append(float(root.value))
        elif isinstance(root, Op) and root.op in ("+", "*", "-") and len(root.operands) == 2:
            left, right = (number(program, operand, at, (*seen, expr)) for operand in root.operands)
            if left is None or right is None:
                return None
            found.append(left + right if root.op == "+" else left * right if root.op == "*" else left - right)
        elif isinstance(root, Attr) and root.name == "length":
            if (length := size(program, root.of, at, (*seen, expr))) is None:
                return None
            found.append(length)
        elif not (isinstance(root, Const) and root.value is None and len(found)):
            return None
    return max(found, default=None)


def size(program: Program, expr: Expr | None, frame: Frame, seen: _Seen = ()) -> int | None:
    """The most items that a collection can have, if the source settles that."""
    if isinstance(expr, Name) and (declaring := frame.scope.declaring(expr.id)):
        if any(change.members for change in declaring.changes_to(expr.id)):
            return None
    if expr and (cut := slice_length(program, expr, frame)):
        return cut
    sizes = [
        _size_of(program, *root, (*seen, expr))
        for root in (program.origins.roots(expr, frame) if expr and expr not in seen else ())
    ]
    return None if not sizes or not all(sizes) else max(each or 0 for each in sizes)


def slice_length(program: Program, expr: Expr, frame: Frame, seen: _Seen = ()) -> int | None:
    """`items[:2]` and `items.slice(0, 2)`, whatever `items` holds."""
    ends: tuple[Expr, ...] = ()
    if isinstance(expr, Index) and isinstance(expr.key, Op) and expr.key.op == "slice":
        ends = expr.key.operands
    elif isinstance(expr, Result) and (site := frame.scope.module.sites[expr.call]).name == "slice":
        ends = site.call.args
    elif isinstance(expr, Name) and expr not in seen and len(earlier := program.origins.of(expr, frame)) == 1:
        return slice_length(program, *earlier[0], (*seen, expr))
    if len(ends) == 2 and isinstance(ends[0], Const) and ends[0].value == 0 and isinstance(ends[1], Const):
        return ends[1].value if isinstance(ends[1].value, int) and 0 < ends[1].value < LARGEST else None
    return None


def _size_of(program: Program, expr: Expr, frame: Frame, seen: _Seen) -> int | None:
    match expr:
        case Items(items=items) if not any(isinstance(item, Spread) for item in items):
            return len(items)
        case Record(fields=fields, rest=()):
            return len(fields)
        case Result():
            site = frame.scope.module.sites[expr.call]
            if named("same-items", site.name):
                return size(program, site.call.args[0] if site.call.args else site.receiver, frame, (*seen, expr))
            ends = [number(program, arg, frame, (*seen, expr)) for arg in site.call.args]
            known = [int(end) for end in ends if end is not None]
            if known == ends and site.name == "range" and 0 < len(known) < 3:
                return max(len(range(*known)), 0) if abs(known[-1]) < LARGEST else None
    return None
