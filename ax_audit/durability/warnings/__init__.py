"""Flaws in a checkpoint that would otherwise pass. Each is reported on positive evidence only."""

from ax_audit.durability.flow import Flow
from ax_audit.durability.run import Outcome, Run
from ax_audit.durability.warnings.early_mark import checkpoint_before_step
from ax_audit.durability.warnings.partial import partial_snapshot
from ax_audit.durability.warnings.places import temp_dir_store, torn_write, unstable_run_id
from ax_audit.durability.warnings.side_effects import unguarded_side_effect
from ax_audit.program.program import Program

# From the flaw that loses the most to the one that loses the least.
_CHECKS = (unstable_run_id, partial_snapshot, checkpoint_before_step, temp_dir_store, unguarded_side_effect, torn_write)


def warning_for(program: Program, run: Run, passed: Outcome) -> Outcome | None:
    flow = Flow(program, run)
    return next(filter(None, (check(program, run, flow, passed) for check in _CHECKS)), None)
