"""Flaws in a checkpoint that would otherwise pass. Each is reported on positive evidence only."""

from ax_audit.durability.run import Outcome, Run
from ax_audit.durability.warnings.early_mark import checkpoint_before_step
from ax_audit.durability.warnings.fresh_key import unstable_run_id
from ax_audit.durability.warnings.partial import partial_snapshot
from ax_audit.durability.warnings.passing import Passing
from ax_audit.durability.warnings.side_effects import unguarded_side_effect
from ax_audit.durability.warnings.temp_dir import temp_dir_store
from ax_audit.durability.warnings.torn import torn_write
from ax_audit.program.program import Program

# From the flaw that loses the most to the one that loses the least.
_CHECKS = (unstable_run_id, partial_snapshot, checkpoint_before_step, temp_dir_store, unguarded_side_effect, torn_write)


def warning_for(program: Program, run: Run, passed: Outcome) -> Outcome | None:
    passing = Passing(program, run, passed)
    return next(filter(None, (check(passing) for check in _CHECKS)), None)
