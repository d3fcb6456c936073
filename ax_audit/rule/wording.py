"""The sentences of a verdict: what the code does, what a crash costs, and what to do about it."""

from dataclasses import dataclass

from ax_audit.catalog import load_rule
from ax_audit.catalog.lookup import named
from ax_audit.flow.expressions import labels_of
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
    def save(self) -> str:
        """A store's name says more than `os.replace` or `db.query` does."""
        return f"the write to {self.store}" if "`" in self.store else f"the `{self.write}` call"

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
    place = f", {terms.store}," if terms.store.startswith("`") else ""
    holder = f"{subject}, which is " if subject else ""
    outer = outcome.outer.place if outcome.outer else None
    lost = (
        f"{subject or 'a route'} hands that to a client, which may send it back"
        if outcome.read
        else f"the search for a read of that stopped at {subject or 'a module'}"
    )
    endings = {
        Reason.NO_CHECKPOINT: "and saves nothing on the way",
        Reason.SAVED_ONLY_AT_END: f"and {writes} only when it ends",
        Reason.NO_RESUME: f"and {writes} as it goes, but nothing continues from that",
        Reason.VOLATILE_STORE: f"and keeps its checkpoints in {holder}process memory",
        Reason.CLIENT_ONLY_RESUME: "but no route in this project keeps the run and serves it again",
        Reason.PARTIAL_SNAPSHOT: f"and restores its position, but not {subject}",
        Reason.UNSTABLE_RUN_ID: f"and keeps its checkpoint under a key that is new at each start, {subject}",
        Reason.CHECKPOINT_BEFORE_STEP: f"and {terms.save} marks the item as done before that",
        Reason.FAILED_MARKED_DONE: f"and when that fails, {terms.save} still records the item as done",
        Reason.DANGLING_TOOL_CALL: f"and {terms.save} stores a reply's tool calls before their results are added",
        Reason.TORN_WRITE: f"and `{terms.write}` overwrites its only state{place} in place",
        Reason.TEMP_DIR_STORE: "and keeps its checkpoint under the system's temporary folder",
        Reason.UNGUARDED_SIDE_EFFECT: f"and a replayed step calls {subject} again, with no idempotency key",
        Reason.RESUMES_CANCELLED: f"for runs that include those marked {subject}",
        Reason.OWN_CHECKPOINT: f"saves to {terms.store} as it goes, and reads that back to continue",
        Reason.FRAMEWORK_STORE: "and the server keeps the stream"
        if terms.run.form == "client"
        else f"and continues from {subject or 'a durable store'}",
        Reason.DURABLE_ENGINE: f"and {outcome.library.title if outcome.library else 'an engine'} records each step",
        Reason.COVERED: f"inside the passing run on {outer.spelt}" if outer else "",
        Reason.EXTERNAL_STORE: f"and {subject or 'its store'} comes from outside the scanned code",
        Reason.INCOMPLETE: f"and {writes} as it goes; {lost}"
        if outcome.write
        else f"and hands each result to {subject}, whose module was not found",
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
        Reason.FAILED_MARKED_DONE: "After an outage or a rate limit, no restart tries the failed items again.",
        Reason.DANGLING_TOOL_CALL: "After a crash in a tool, each resume sends a tool call with no result, "
        "which the provider refuses.",
        Reason.TORN_WRITE: "A crash during the write leaves a file that the resume cannot parse, and no progress.",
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
    after = _when_to_save(terms)
    file = terms.store if terms.store.startswith("`") else "the state file"
    resume = _how_to_resume(terms)
    rename = "`os.replace`" if run.scope.module.language == "python" else "`rename`"
    return {
        Reason.NO_CHECKPOINT: f"Write {state} to a file or database {after}. At the start, load that and {resume}.",
        Reason.SAVED_ONLY_AT_END: f"Save {state} {after}, not only at the end. At the start, load it and {resume}.",
        Reason.NO_RESUME: f"At the start, read what `{terms.write}` wrote and {resume}.",
        Reason.VOLATILE_STORE: f"Keep what goes into {subject} in a file or database, and load it at the start.",
        Reason.PARTIAL_SNAPSHOT: f"Save {subject} on each pass, before or with {terms.save}, and restore both.",
        Reason.UNSTABLE_RUN_ID: f"Derive the key from the input in place of {subject}, or print it and accept it back.",
        Reason.CHECKPOINT_BEFORE_STEP: f"Move {terms.save} below `{terms.step}`, after its result is stored.",
        Reason.FAILED_MARKED_DONE: f"When `{terms.step}` fails, leave the item out of {terms.save}, "
        "or store the failure under a status that the resume retries.",
        Reason.DANGLING_TOOL_CALL: f"Make {terms.save} only at the end of each pass, after the tool results are "
        "added. Or, when the transcript is loaded, drop or answer the calls that have no result.",
        Reason.TORN_WRITE: f"Write to a temporary file beside {file}, then move it into place with {rename}.",
        Reason.TEMP_DIR_STORE: "Keep the checkpoint beside the output, or in the user's state folder.",
        Reason.UNGUARDED_SIDE_EFFECT: f"Give {subject} an idempotency key made from the run and the item, "
        "or record a receipt and test it first.",
        Reason.RESUMES_CANCELLED: f"Leave {subject} out of the selection, and finish those cancellations at start-up.",
    }[reason]


def _when_to_save(terms: Terms) -> str:
    """A transcript that is saved straight after the model's reply holds tool calls with no results."""
    run = terms.run
    if run.form == "sequence":
        return "after each step"
    if _answers_tools(run):
        return "at the end of each pass, after the tool results are added"
    return "at the end of each pass" if len(run.steps) > 1 else f"after each `{terms.step}` call"


def _answers_tools(run: Run) -> bool:
    scope, sites = run.scope, run.all_sites()
    exprs = [each.test for each in scope.graph.branches if run.first_node <= each.node <= run.last_node]
    exprs += (value for each in scope.own_changes if run.holds(each.at) for value in each.values)
    words = [*labels_of(scope.module.facts, [*exprs, *(arg for site in sites for arg in site.arguments)])]
    return any(named("tool-dispatch", site.name) for site in sites) or any(
        named("tool-requests", word) or named("tool-results", word) for word in words
    )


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
