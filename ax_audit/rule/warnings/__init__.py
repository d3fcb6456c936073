"""The flaws of a run that would pass. Each is one question, and is reported only on positive evidence."""

from ax_audit.effects.program import Program
from ax_audit.rule.outcome import Outcome
from ax_audit.rule.warnings.cancelled import resumes_cancelled
from ax_audit.rule.warnings.dangling import dangling_tool_call
from ax_audit.rule.warnings.fresh_key import unstable_run_id
from ax_audit.rule.warnings.partial import partial_snapshot
from ax_audit.rule.warnings.passing import Passing
from ax_audit.rule.warnings.side_effects import unguarded_side_effect
from ax_audit.rule.warnings.temp_dir import temp_dir_store
from ax_audit.rule.warnings.torn import torn_write
from ax_audit.rule.warnings.wrong_marks import checkpoint_before_step, failed_marked_done
from ax_audit.runs.run import Run

__all__ = ["resumes_cancelled", "warning_for"]

# A run gets one warning, so those that cost the most come first.
_QUESTIONS = (
    unstable_run_id,
    checkpoint_before_step,
    partial_snapshot,
    dangling_tool_call,
    failed_marked_done,
    unguarded_side_effect,
    temp_dir_store,
    torn_write,
)


def warning_for(program: Program, run: Run, outcome: Outcome) -> Outcome | None:
    passing = Passing(program, run, outcome)
    return next(filter(None, (question(passing) for question in _QUESTIONS)), None)
