"""The sentences of a verdict: what the code does, what a crash costs, and what to do about it."""

from dataclasses import dataclass

from ax_audit.catalog import load_rule
from ax_audit.rule.outcome import Outcome
from ax_audit.runs.reasons import Reason
from ax_audit.runs.run import Run

_MOST_NAMES = 4


@dataclass(frozen=True, slots=True)
class Terms:
    """The run in its own code's words. Any of them may be empty."""

    run: Run
    name: str
    step: str
    items: str
    state: tuple[str, ...]
    write: str
    store: str
    title: str

    @property
    def kept(self) -> str:
        names = [f"`{name}`" for name in self.state[:_MOST_NAMES]]
        return " and ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))

    @property
    def does(self) -> str:
        owner = f"`{self.name}`" if self.name else "A function" if self.run.scope.parent else "The script"
        match self.run.form:
            case "sequence":
                return f"{owner} takes {len(self.run.steps)} steps in a row"
            case "recursion":
                return f"{owner} calls `{self.step}` and then itself"
            case "framework":
                return f"{owner} runs several {self.title} steps"
            case "client":
                return f"{owner} asks the server to resume a run"
        if self.run.form == "fan-out":
            return f"`{self.step}` is called for each " + (f"of `{self.items}`" if self.items else "item")
        return f"The loop calls `{self.step}` " + (f"for each of `{self.items}`" if self.items else "on each pass")


def observed(terms: Terms, outcome: Outcome) -> str:
    subject = _quoted(outcome.subject)
    writes = f"`{terms.write}` writes to {terms.store}" if terms.write else f"{subject or 'its store'} is written"
    outer = outcome.outer.place if outcome.outer else None
    endings = {
        Reason.NO_CHECKPOINT: "and saves nothing on the way",
        Reason.SAVED_ONLY_AT_END: f"and {writes} only when it ends",
        Reason.NO_RESUME: f"and {writes} as it goes, but nothing continues from that",
        Reason.VOLATILE_STORE: f"and keeps its checkpoints in {subject + ', which is ' if subject else ''}process memory",
        Reason.CLIENT_ONLY_RESUME: "but no route in this project keeps the run and serves it again",
        Reason.PARTIAL_SNAPSHOT: f"and restores its position, but not {subject}",
        Reason.UNSTABLE_RUN_ID: "and keeps its checkpoint under a key that is new at each start",
        Reason.CHECKPOINT_BEFORE_STEP: f"and `{terms.write}` marks the item as done before that",
        Reason.TORN_WRITE: f"and overwrites its only state, {terms.store}, in place",
        Reason.TEMP_DIR_STORE: "and keeps its checkpoint under the system's temporary folder",
        Reason.UNGUARDED_SIDE_EFFECT: f"and a replayed step calls {subject} again, with no idempotency key",
        Reason.RESUMES_CANCELLED: f"for runs that include those marked {subject}",
        Reason.OWN_CHECKPOINT: f"saves to {terms.store} as it goes, and reads that back to continue",
        Reason.FRAMEWORK_STORE: "and the server keeps the stream"
        if terms.run.form == "client"
        else f"and continues from {subject or 'a durable store'}",
        Reason.DURABLE_ENGINE: f"and {outcome.library.title if outcome.library else 'an engine'} records each step",
        Reason.COVERED: f"inside the passing run on line {outer.line} of {outer.file.rpartition('/')[2]}"
        if outer
        else "",
        Reason.EXTERNAL_STORE: f"and {subject or 'its store'} comes from outside the scanned code",
        Reason.INCOMPLETE: f"and hands each result to {subject}, whose module was not found",
        Reason.EXTERNAL_HOOK: f"and hands each result to {subject}, which comes from outside the scanned code",
    }
    if outcome.reason not in endings:
        summary = load_rule().reasons[outcome.reason].summary
        return f"Not judged: {summary}."
    return f"{terms.does}, {endings[outcome.reason]}."


def loses(terms: Terms, outcome: Outcome) -> str:
    bound = f", up to {terms.run.bound}" if terms.run.bound and terms.run.form != "sequence" else ""
    with_state = f", and with them {terms.kept}" if terms.kept else ""
    subject = f"`{outcome.subject}`"
    return {
        Reason.NO_RESUME: f"A restart runs every finished step again{bound}.",
        Reason.CLIENT_ONLY_RESUME: "A reload gets nothing back, and the answer in progress is lost to the user.",
        Reason.PARTIAL_SNAPSHOT: f"A resumed run skips the finished steps, so their part of {subject} is missing.",
        Reason.UNSTABLE_RUN_ID: "A restart looks under a new key, finds nothing, and runs every step again.",
        Reason.CHECKPOINT_BEFORE_STEP: "The item in progress at a crash is skipped for good.",
        Reason.TORN_WRITE: "A crash during the write leaves a file that the resume cannot parse, and all progress with it.",
        Reason.TEMP_DIR_STORE: "A reboot or a new container empties that folder, and every step runs again.",
        Reason.UNGUARDED_SIDE_EFFECT: f"A resume repeats {subject}, so its recipient gets it twice.",
        Reason.RESUMES_CANCELLED: "A restart brings back runs that their users stopped.",
    }.get(outcome.reason, f"A crash loses every finished step{bound}{with_state}.")


def advice(terms: Terms, outcome: Outcome) -> str:
    run, reason = terms.run, outcome.reason
    given = outcome.advice
    if not given and run.setup and load_rule().reasons[reason].result == "fail":
        given = run.setup.runner.advice.get(reason) or run.setup.runner.advice["default"]
    if given:
        return given.replace("{name}", f"`{terms.name}`")
    subject = _quoted(outcome.subject) or "memory"
    state = terms.kept or "each result"
    after = "after each step" if run.form == "sequence" else f"after each `{terms.step}` call"
    resume = _how_to_resume(terms)
    rename = "`os.replace`" if run.scope.module.language == "python" else "`rename`"
    return {
        Reason.NO_CHECKPOINT: f"Write {state} to a file or database {after}. At the start, load that and {resume}.",
        Reason.SAVED_ONLY_AT_END: f"Save {state} {after}, not only in `{terms.write}`. At the start, load it and {resume}.",
        Reason.NO_RESUME: f"At the start, read what `{terms.write}` wrote and {resume}.",
        Reason.VOLATILE_STORE: f"Keep what goes into {subject} in a file or database, and load it at the start.",
        Reason.PARTIAL_SNAPSHOT: f"Save {subject} in the same `{terms.write}` call as the position, and restore both.",
        Reason.UNSTABLE_RUN_ID: f"Derive the key from the input in place of {subject}, or print it and accept it back.",
        Reason.CHECKPOINT_BEFORE_STEP: f"Move `{terms.write}` below `{terms.step}`, after its result is stored.",
        Reason.TORN_WRITE: f"Write to a temporary file beside {terms.store}, then move it into place with {rename}.",
        Reason.TEMP_DIR_STORE: "Keep the checkpoint beside the output, or in the user's state folder.",
        Reason.UNGUARDED_SIDE_EFFECT: f"Give {subject} an idempotency key made from the run and the item, "
        "or record a receipt and test it first.",
        Reason.RESUMES_CANCELLED: f"Leave {subject} out of the selection, and finish those cancellations at start-up.",
    }[reason]


def _how_to_resume(terms: Terms) -> str:
    if terms.run.form == "sequence":
        return "skip each step whose result is already there"
    if terms.items:
        return f"skip the items of `{terms.items}` that are done"
    has_items = terms.run.form in ("for", "fan-out") and not terms.state
    return "skip the items that are done" if has_items else "continue from there"


def _quoted(subject: str) -> str:
    """A subject is a name from the code, or else a phrase."""
    return f"`{subject}`" if subject and " " not in subject else subject
