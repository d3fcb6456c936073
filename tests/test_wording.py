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
