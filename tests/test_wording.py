"""Messages name the code's own step, state and store, and their advice is safe to follow to the letter."""

import pytest
from expectations import FIXTURES, judge, read

TOOL_LOOP = """\
from openai import OpenAI

client = OpenAI()


def run(messages, tools):
    while True:
        reply = client.chat.completions.create(model="m", messages=messages, tools=tools).choices[0].message
        messages.append(reply)
        if not reply.tool_calls:
            break
        for call in reply.tool_calls:
            messages.append({"role": "tool", "tool_call_id": call.id, "content": tools[call.function.name]()})
"""
SAVES_AT_END = '    open("chat.json", "w").write(str(messages))\n'
BATCH = """\
from openai import OpenAI

client = OpenAI()


def run(pages):
    texts = []
    for page in pages:
        texts.append(client.responses.create(model="m", input=page).output_text)
    return texts
"""


def finding(texts):
    (found,) = [each for each in judge(texts).verdicts if each.result in ("fail", "warn")]
    return found


@pytest.mark.parametrize(("ending", "reason"), [("", "no-checkpoint"), (SAVES_AT_END, "saved-only-at-end")])
def test_a_tool_loop_is_told_to_save_after_the_tool_results(ending, reason):
    found = finding({"agent.py": TOOL_LOOP + ending})
    assert found.reason == reason
    assert "`messages`" in found.fix
    assert "at the end of each pass, after the tool results are added" in found.fix


def test_a_tool_loop_is_known_by_its_calls_alone():
    found = finding({"agent.py": TOOL_LOOP.replace('"role": "tool", "tool_call_id": call.id', '"role": "user"')})
    assert "after the tool results are added" in found.fix


def test_a_batch_is_told_to_save_after_its_step():
    assert "`texts` to a file or database after each `client.responses.create` call" in finding({"a.py": BATCH}).fix


@pytest.mark.parametrize(
    ("case", "names"),
    [
        ("empty-lesson", ["`client.responses.create`", "`lessons.json`"]),
        ("parcel-desk", ["`tickets/*.json`", "after the tool results are added"]),
        ("gallery-bookmark", ["`labels`", "`*.bookmark`"]),
        ("moderation-sweep", ["the table `sweeps`", "`generateText`"]),
    ],
)
def test_a_warning_s_advice_names_the_step_state_and_store(case, names):
    fix = finding(read(FIXTURES / "cases" / case / "bad")).fix
    assert [name for name in names if name not in fix] == []


def verdict(name):
    """`GROUP/TOPIC/FIXTURE:FUNCTION`, or the fixture's first run."""
    fixture, _, surface = name.partition(":")
    return next(each for each in judge(read(FIXTURES / fixture)).verdicts if surface in ("", each.surface))


OBSERVED = {
    "core/loops/executor.py:mapped": "`ask` is called for each of `chapters`, and saves nothing on the way.",
    "core/loops/executor.py:submitted": "The loop calls `ask` for each of `chapters`, and saves nothing",
    "core/loops/array_methods.ts:each": "`ask` is called for each of `chapters`",
    "core/loops/tool_loop.ts": "The loop calls `client.chat.completions.create` on each pass, and",
    "core/loops/recursion.py": "`research` calls `ask` and then itself",
    "core/sequences/three_steps.py": "`write_article` takes 3 steps in a row",
    "core/no-resume/position_is_never_read.py": "`pages`, and `Path(...).write_text` writes to `position.txt` as it",
    "core/no-resume/position_is_never_read.py:migrate": "`save_checkpoint` writes to a store as it goes",
    "core/no-resume/only_the_first_stage_saves.py": "and `Path(...).write_text` writes to `outline.md` as it goes",
    "core/no-resume/results_taken_as_they_come.py:first_come": "writes to a file as it goes",
    "core/worker/what_counts_as_a_job.py:sends_elsewhere": "The loop calls `ask` on each pass",
    "core/stores/component_state.tsx": "keeps its checkpoints in component state, which is process memory.",
    "core/stores/dict_named_checkpoints.py": "keeps its checkpoints in `checkpoints`, which is process memory.",
    "core/volatile-store/table_in_memory_never_read.py": "keeps its checkpoints in process memory.",
    "core/folding/covered.py": "inside the passing run on line 17 of covered.py.",
    "core/folding/covered.py:translate_shelf": "saves to `out/*.txt` as it goes, and reads that back to continue.",
    "core/external-store/injected_store.py": "and `store.put` comes from outside the scanned code.",
    "core/retry/attempt_iterator.py": "Not judged: ",
    "warnings/torn-write/position_in_a_json_file.py": "overwrites its only state, `position.json`, in place.",
    "warnings/checkpoint-before-step/row_inserted_first.py": "the write to the table `seen` marks the item as done",
    "warnings/partial-snapshot/field_beside_position_file_py": "restores its position, but not `self.sections`.",
    "warnings/partial-snapshot/dict_of_lists.py": "restores its position, but not `topics`.",
    "warnings/resumes-cancelled/stopped_by_the_user.py": "for runs that include those marked `stopped`.",
    "libraries/python-langgraph/volatile.py": "`graph` runs several LangGraph steps, and keeps its checkpoints in `InM",
    "libraries/python-langgraph/durability_exit.py": "is written only when it ends.",
    "libraries/python-prefect/persistence_left_to_the_flow.py:kept": "and Prefect records each step.",
    "libraries/python-openai-agents/path_of_the_session.py": "`Runner.run_sync(...)` runs several OpenAI Agents SDK "
    "steps, and continues from `session`.",
    "libraries/python-openai-agents/path_of_the_session.py:with_options_from_outside": "and its store comes from",
    "libraries/typescript-ai-sdk/resume_agent:POST": "`streamText(...)` runs several Vercel AI SDK steps, and "
    "continues from a resumable stream.",
    "libraries/typescript-ai-sdk/resume_served": "`resumeStream(...)` asks the server to resume a run, and the server",
}
LOSES = {
    "core/loops/recursion.py": "A crash loses every finished step.",
    "core/sequences/three_steps.py": "A crash loses every finished step, and with them `outline` and `draft`.",
    "core/loops/for_and_while.py:counted": "A crash loses every finished step, up to 40, and with them `topic`.",
    "core/no-resume/position_is_never_read.py": "A restart runs every finished step again.",
}
ADVICE = {
    "core/loops/executor.py": "Write each result to a file or database after each `ask` call. At the start, load that "
    "and skip the items of `chapters` that are done.",
    "core/loops/module_level.py": "load that and skip the items that are done.",
    "core/loops/recursion.py": "load that and continue from there.",
    "core/loops/for_and_while.py:counted": "load that and continue from there.",
    "core/short/two_passes_with_more_inside.py:revise": "to a file or database at the end of each pass. ",
    "core/sequences/three_steps.py": "after each step. At the start, load that and skip each step whose result is",
    "core/stores/dict_named_checkpoints.py": "Keep what goes into `checkpoints` in a file or database",
    "warnings/torn-write/position_in_a_json_file.py": "beside `position.json`, then move it into place with `os.repl",
    "warnings/torn-write/one_file_in_fan_out.ts": "move it into place with `rename`.",
    "libraries/python-langgraph/volatile.py": "Replace the in-memory saver of `graph` with",
    "libraries/python-langgraph/failing.py": "`checkpointer=SqliteSaver(",
    "libraries/python-prefect/persistence_left_to_the_flow.py": "Make each pass a `@task(persist_result=True",
    "libraries/typescript-ai-sdk/resume_client_only": "Hand the stream to `createNewResumableStream`",
}


@pytest.mark.parametrize("name", OBSERVED)
def test_a_verdict_says_what_the_code_does(name):
    assert OBSERVED[name] in verdict(name).observed


@pytest.mark.parametrize("name", LOSES)
def test_a_finding_says_what_a_crash_costs(name):
    assert verdict(name).loses == LOSES[name]


@pytest.mark.parametrize("name", ADVICE)
def test_the_advice_fits_the_run(name):
    assert ADVICE[name] in verdict(name).fix


NOTES = {
    "core/loops/executor.py:mapped": ["takes a step on each pass", "`OpenAI(...).responses.create` calls the model"],
    "core/vocabulary/agent_call.py": ["takes a step on each pass", "`agent.execute` runs an agent, going by its name"],
    "core/saved-only-at-end/exit_method_of_a_class.py": [
        "takes a step on each pass",
        "calls `ask`",
        "`client.responses.create` calls the model",
        "writes to `book.json` only after the run",
    ],
    "warnings/checkpoint-before-step/row_inserted_first.py": [
        "takes a step on each pass",
        "calls `ask`",
        "`client.responses.create` calls the model",
        "writes to the table `seen` as the run goes",
        "reads it back to decide what runs",
    ],
    "libraries/python-openai-agents/path_of_the_session.py": [
        "the framework's loop is set up here",
        "`Runner.run_sync` runs an agent",
        "`SQLiteSession` is the store",
    ],
    "libraries/typescript-ai-sdk/resume_client_only": ["the client asks to resume"],
}


@pytest.mark.parametrize("name", NOTES)
def test_a_trace_says_what_each_line_does(name):
    assert [hop.note for hop in verdict(name).trace] == NOTES[name]


@pytest.mark.parametrize(
    ("name", "framework", "survives", "max_steps", "confidence"),
    [
        ("core/vocabulary/agent_call.py", None, None, None, "medium"),
        ("core/no-resume/position_is_never_read.py:migrate", "openai", None, None, "medium"),
        ("core/folding/covered.py:translate_shelf", "openai", "crash", None, "high"),
        ("warnings/unguarded-side-effect/send_known_by_its_name.py", "openai", None, None, "medium"),
        ("warnings/unguarded-side-effect/charge_before_the_step.py", "openai", None, None, "high"),
        ("libraries/python-prefect/persistence_left_to_the_flow.py:kept", "prefect", "crash", None, "high"),
        ("libraries/python-openai-agents/path_of_the_session.py", "openai-agents", "crash", 10, "high"),
        (
            "libraries/python-openai-agents/path_of_the_session.py:with_no_real_limit",
            "openai-agents",
            None,
            None,
            "high",
        ),
        ("libraries/typescript-ai-sdk/resume_agent:POST", "ai-sdk", "disconnect", 12, "high"),
    ],
)
def test_the_facts_beside_the_sentences(name, framework, survives, max_steps, confidence):
    found = verdict(name)
    facts = (found.framework, found.survives, found.max_steps, found.confidence)
    assert facts == (framework, survives, max_steps, confidence)


@pytest.mark.parametrize("name", ["core/folding/covered.py:translate_shelf", "core/retry/attempt_iterator.py"])
def test_what_is_no_finding_gets_no_advice(name):
    assert (verdict(name).loses, verdict(name).fix) == ("", "")
