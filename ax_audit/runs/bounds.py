"""How many passes the source allows a loop."""

from ax_audit.effects.program import Program
from ax_audit.resolve.origins import Frame
from ax_audit.runs.amounts import LARGEST, number, size
from ax_audit.runs.run import Run
from ax_audit.syntax.facts import Choice, Name, Op


def passes(program: Program, run: Run) -> int | None:
    if run.form != "while":
        return size(program, run.source, Frame(run.scope))
    for test in run.source.options if isinstance(run.source, Choice) else [run.source]:
        if isinstance(test, Op) and test.op in ("<", "<=") and isinstance(counter := test.operands[0], Name):
            first, limit = _first_value(program, run, counter), number(program, test.operands[-1], Frame(run.scope))
            if first is not None and limit is not None and abs(limit) < LARGEST:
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
