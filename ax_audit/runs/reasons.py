"""Why a run fails, passes or is skipped. The rule's file has the words for each."""

from enum import StrEnum

from ax_audit.catalog import load_rule
from ax_audit.model import Result


class Reason(StrEnum):
    NO_CHECKPOINT = "no-checkpoint"
    SAVED_ONLY_AT_END = "saved-only-at-end"
    NO_RESUME = "no-resume"
    VOLATILE_STORE = "volatile-store"
    CLIENT_ONLY_RESUME = "client-only-resume"
    PARTIAL_SNAPSHOT = "partial-snapshot"
    UNSTABLE_RUN_ID = "unstable-run-id"
    CHECKPOINT_BEFORE_STEP = "checkpoint-before-step"
    TORN_WRITE = "torn-write"
    TEMP_DIR_STORE = "temp-dir-store"
    UNGUARDED_SIDE_EFFECT = "unguarded-side-effect"
    RESUMES_CANCELLED = "resumes-cancelled"
    DANGLING_TOOL_CALL = "dangling-tool-call"
    FAILED_MARKED_DONE = "failed-marked-done"
    OWN_CHECKPOINT = "own-checkpoint"
    FRAMEWORK_STORE = "framework-store"
    DURABLE_ENGINE = "durable-engine"
    COVERED = "covered"
    EXTERNAL_STORE = "external-store"
    EXTERNAL_HOOK = "external-hook"
    INCOMPLETE = "incomplete"
    SINGLE_STEP = "single-step"
    SHORT = "short"
    RETRY = "retry"
    STREAM = "stream"
    POLL = "poll"
    INTERACTIVE = "interactive"
    WORKER = "worker"
    TEST_FILE = "test-file"

    @property
    def result(self) -> Result:
        return load_rule().reasons[self].result
