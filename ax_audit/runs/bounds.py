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
            count, limit = _count(program, run, counter), number(program, test.operands[-1], Frame(run.scope))
            if count and limit is not None and abs(limit) < LARGEST:
                return len(range(0, int(limit - count[0]) + (test.op == "<="), count[1])) or None
    return None


def _count(program: Program, run: Run, counter: Name) -> tuple[float, int] | None:
    """Where a counter starts and the least that is added to it, if the loop only ever adds whole numbers."""
    frame, binds = Frame(run.scope), run.scope.names.get(counter.id, ())
    moves = [bind.value for bind in binds if bind.how == "update" and run.holds(bind.at)]
    added = [move.operands[-1] for move in moves if isinstance(move, Op) and move.op == "+"]
    strides = [getattr(root, "value", None) for each in added for root, _ in program.origins.roots(each, frame)]
    whole = [each for each in strides if type(each) is int and each > 0]
    starts = [bind.value for bind in binds if bind.how != "update" and bind.at <= counter.at]
    if not starts or not whole or whole != strides or len(added) < len(moves):
        return None
    first = number(program, starts[-1], frame)
    return (first, min(whole)) if first is not None and abs(first) < LARGEST else None
