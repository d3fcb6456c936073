"""The parts of `drill --model` that need no process: repeats, usage, the environment and the stand-in's choices."""

import json
import os
from urllib.parse import urlsplit

import jsonschema
import pytest

from ax_audit.drill.endpoint.environment import pointed_at
from ax_audit.drill.endpoint.ledger import Ledger
from ax_audit.drill.endpoint.likeness import likeness
from ax_audit.drill.endpoint.wire import Request, event_reply, is_answer, json_reply, tokens
from ax_audit.drill.plan import Model
from ax_audit.drill.standin.answers import Refusal, StandIn
from ax_audit.drill.standin.samples import Sampler

A, B, C = (f"{digit * 8}-aaaa-4bbb-8ccc-0123456789ab" for digit in "123")


def request(body, path="/v1/chat/completions"):
    return Request("POST", path, [], json.dumps(body).encode())


def second_run(first, second):
    """The steps that the prompts of `second` count as. A prompt can be marked as "unanswered"."""
    ledger = Ledger(None)
    for prompts in (first, second):
        for prompt in prompts:
            ticket = ledger.admit(likeness(request({"input": prompt.removeprefix("unanswered ")})), lambda: False)
            ledger.settle(ticket, None if prompt.startswith("unanswered") else json_reply({}))
        steps = ledger.end_run()
    return "".join(step.id for step in steps)


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("2026-03-01T09:30:00.250Z", "2026-03-01T09:30:07.913Z"),
        ("Sun Mar  1 09:30:59 2026", "Sun Mar  1 09:31:04 2026"),
        ("1772357400.25", "1772357407.9131"),
        ("1772357400250", "1772357407913"),
        ("out_20260301_093000.md", "out_20260301_093007.md"),
        (f"run:\n{A}", f"run:\n{B}"),
        ("job_9f86d081", "job_20394857"),
        ("V1StGXR8_Z5jdHi6B-myT", "kQwErTyUiOpAsDfGhJkLz"),
        ("/tmp/tmpab_cdefg/a.txt", "/tmp/tmp4k2x9q1z/a.txt"),
    ],
)
def test_timestamps_and_random_ids_do_not_hide_a_repeat(before, after):
    assert second_run([f"a {before}", f"b {before}"], [f"b {after}", f"c {after}"]) == "23"


@pytest.mark.parametrize(
    ("one", "other"),
    [("item 17", "item 18"), ("2024-01-05", "2024-01-06"), ("calculateTotalPrice", "normalizeUserInput")],
)
def test_other_differences_make_a_request_new(one, other):
    assert second_run([one], [other]) == "2"


def test_an_id_that_turns_up_in_both_runs_is_data():
    first = [f"{A} at 09:30:01", f"unanswered {B} at 09:30:02"]
    assert second_run(first, [f"{B} at 09:30:07", f"{C} at 09:30:08"]) == "23"
    assert second_run(first, [f"{A} at 09:30:07", f"{B} at 09:30:08"]) == "12"


def test_a_clock_without_seconds_is_never_data():
    assert second_run(["a 09:29", "b 09:30"], ["a 09:30", "b 09:31"]) == "12"


def test_identical_requests_are_paired_one_to_one():
    assert second_run(["a", "a"], ["a", "a", "a"]) == "123"


@pytest.mark.parametrize(
    ("reply", "count"),
    [
        (json_reply({"usage": {"input_tokens": 3, "output_tokens": 4, "total_tokens": 7}}), 7),
        (json_reply([{"usageMetadata": {"totalTokenCount": 2}}, {"usageMetadata": {"totalTokenCount": 7}}]), 7),
        (event_reply([{"type": "response.completed", "response": {"usage": {"total_tokens": 7}}}]), 7),
        (
            event_reply(
                [
                    {"message": {"usage": {"input_tokens": 1, "cache_read_input_tokens": 2, "output_tokens": 1}}},
                    {"usage": {"input_tokens": None, "output_tokens": 4}},
                ]
            ),
            7,
        ),
        (event_reply([{"usage": None}], last="data: [DONE]"), None),
    ],
)
def test_tokens_are_the_replys_own(reply, count):
    assert tokens(reply) == count


def test_a_stream_that_ends_in_an_error_is_no_answer():
    assert is_answer(event_reply([{"type": "response.completed", "response": {"error": None}}]))
    assert not is_answer(event_reply([{"type": "message_start"}, {"type": "error", "error": {"type": "overloaded"}}]))


@pytest.mark.parametrize("path", ["/v1/messages/count_tokens", "/v1/threads/t/messages", "/v1/files"])
def test_what_is_no_model_call(path):
    assert not request({}, path).calls_a_model


@pytest.mark.parametrize(
    ("url", "present", "expected"),
    [
        ("http://localhost:8000/llm/v1", {}, ("ours/llm/v1", "ours/llm")),
        ("https://api.openai.com/v1", {}, ("ours/v1", None)),
        ("https://api.anthropic.com", {}, (None, "ours")),
        ("https://openrouter.ai/api/v1", {"OPENAI_BASE_URL": "https://openrouter.ai/api/v1"}, ("ours/api/v1", None)),
    ],
)
def test_a_known_provider_gets_only_its_own_clients(monkeypatch, url, present, expected):
    monkeypatch.setattr(os, "environ", present | {"NO_PROXY": "intranet"})
    environment = pointed_at("ours", urlsplit(url))
    assert (environment.get("OPENAI_BASE_URL"), environment.get("ANTHROPIC_BASE_URL")) == expected
    assert (environment["no_proxy"], environment.get("OPENAI_API_KEY")) == ("intranet,127.0.0.1", None)


@pytest.mark.parametrize(
    ("path", "body"),
    [
        ("/v1/chat/completions", {"messages": [{"role": "assistant", "tool_calls": [{"id": "1"}]}, {"role": "user"}]}),
        ("/v1/responses", {"input": [{"type": "function_call", "call_id": "1"}]}),
        ("/messages", {"messages": [{"content": [{"type": "tool_use", "id": "1"}]}, {"content": "Go on."}]}),
        ("/v1beta/models/m:generateContent", {"contents": [{"parts": [{"functionCall": {"name": "read"}}]}]}),
    ],
)
def test_each_api_refuses_a_tool_call_with_no_result(path, body):
    with pytest.raises(Refusal, match="a tool call with no result"):
        StandIn(Model()).answer(request(body, path))


@pytest.mark.parametrize("body", [None, [], {}, {"messages": [1]}, {"messages": [], "tools": 3}])
def test_a_malformed_body_is_refused(body):
    with pytest.raises(Refusal, match="does not fit"):
        StandIn(Model()).answer(request(body))


@pytest.mark.parametrize(
    ("choice", "called"),
    [
        ("auto", ["a", "b", "result", None]),
        ("required", ["a", "b", "a", "result"]),
        ("none", [None]),
        ({"type": "function", "function": {"name": "b"}}, ["b"] * 4),
    ],
)
def test_the_choice_of_tool_is_obeyed(choice, called):
    stand_in, messages = StandIn(Model(turns=3, any_tool=True)), []
    tools = [{"function": {"name": name}} for name in ("a", "b", "result")]
    for name in called:
        reply = stand_in.answer(request({"messages": messages, "tools": tools, "tool_choice": choice}))
        message = json.loads(b"".join(reply.chunks))["choices"][0]["message"]
        (call,) = message.get("tool_calls", [{"id": "", "function": {"name": None}}])
        assert call["function"]["name"] == name
        messages += [message, {"role": "tool", "tool_call_id": call["id"]}]


def holding(**properties):
    return {"type": "object", "properties": properties, "required": list(properties)}


@pytest.mark.parametrize(
    "schema",
    [
        {"type": "integer", "exclusiveMinimum": 100, "multipleOf": 7},
        {"type": "integer", "minimum": -5, "exclusiveMaximum": 0},
        {"type": "number", "exclusiveMinimum": 0, "exclusiveMaximum": 1},
        {"type": "string", "minLength": 30},
        {"type": "string", "maxLength": 2},
        {"type": "string", "pattern": r"^(INV|PO)-[A-Z]{3}\d{4,}\.\w+$"},
        {"type": "string", "format": "date"},
        {"type": "array", "items": {"enum": ["a", "b", "c"]}, "minItems": 3, "uniqueItems": True},
        {"type": "array", "prefixItems": [{"type": "boolean"}, {"const": 4}], "items": False},
        {"allOf": [holding(a={"type": "null"}), holding(b={"type": ["null", "integer"]})]},
        holding(next={"anyOf": [{"$ref": "#"}, {"type": "null"}]}, all={"type": "array", "items": {"$ref": "#"}}),
        holding(a={"$ref": "#/$defs/A"}) | {"$defs": {"A": {"oneOf": [holding(kind={"const": "x"})]}}},
    ],
    ids=json.dumps,
)
def test_made_up_values_fit_their_schema(schema):
    for number in (1, 2, 40):
        jsonschema.validate(
            Sampler(schema, number, "mark", False).value(), schema, format_checker=jsonschema.FormatChecker()
        )
