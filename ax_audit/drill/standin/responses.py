"""OpenAI's responses."""

from collections.abc import Iterator

from ax_audit.drill.endpoint.wire import Json, Reply, Request, event_reply, json_reply
from ax_audit.drill.standin.exchange import ANY_OBJECT, Answer, Question, Turn, callable_now


def read(body: Json) -> Question:
    functions = [tool for tool in body.get("tools") or [] if tool["type"] == "function"]
    tools = {function["name"]: function.get("parameters") or {} for function in functions}
    choice = body.get("tool_choice")
    named = choice.get("name") if isinstance(choice, dict) else None
    form = (body.get("text") or {}).get("format") or {}
    items = body.get("input")
    return Question(
        turns=[_turn(item) for item in items] if isinstance(items, list) else [],
        tools=callable_now(tools, none=choice == "none", only=[named]),
        must_call=bool(named) or choice == "required",
        schema=form.get("schema", ANY_OBJECT) if "json" in form.get("type", "") else None,
        follows=(body.get("previous_response_id") or "").removeprefix("resp_"),
    )


def _turn(item: Json) -> Turn:
    if item.get("type") == "function_call_output":
        return Turn(results=[item["call_id"]])
    return Turn(calls=[item["call_id"]] if item.get("type") == "function_call" else [])


def write(answer: Answer, request: Request) -> Reply:
    item: Json
    if answer.tool:
        item = {"type": "function_call", "id": f"fc_{answer.id}", "call_id": answer.call_id, "name": answer.tool}
        item["arguments"] = answer.text
    else:
        item = {"type": "message", "id": f"msg_{answer.id}", "role": "assistant"}
        item["content"] = [{"type": "output_text", "text": answer.text, "annotations": []}]
    item["status"] = "completed"
    response = {
        "id": f"resp_{answer.id}",
        "object": "response",
        "created_at": 1,
        "model": request.json.get("model", "stand-in"),
        "status": "completed",
        "output": [item],
        "parallel_tool_calls": False,
        "tool_choice": "auto",
        "tools": [],
        "usage": {
            "input_tokens": answer.input_tokens,
            "input_tokens_details": {"cached_tokens": 0, "cache_write_tokens": 0},
            "output_tokens": answer.output_tokens,
            "output_tokens_details": {"reasoning_tokens": 0},
            "total_tokens": answer.total_tokens,
        },
    }
    if not request.json.get("stream"):
        return json_reply(response)
    return event_reply(
        {"type": f"response.{name}", "sequence_number": number} | fields
        for number, (name, fields) in enumerate(_events(answer, item, response))
    )


def _events(answer: Answer, item: Json, response: Json) -> Iterator[tuple[str, Json]]:
    place = {"item_id": item["id"], "output_index": 0}
    empty: Json = {"arguments": ""} if answer.tool else {"content": []}
    yield "created", {"response": response | {"status": "in_progress", "output": [], "usage": None}}
    yield "output_item.added", {"output_index": 0, "item": item | empty | {"status": "in_progress"}}
    if answer.tool:
        yield "function_call_arguments.delta", place | {"delta": answer.text}
        yield "function_call_arguments.done", place | {"name": answer.tool, "arguments": answer.text}
    else:
        place["content_index"], part = 0, item["content"][0]
        yield "content_part.added", place | {"part": part | {"text": ""}}
        yield "output_text.delta", place | {"delta": answer.text, "logprobs": []}
        yield "output_text.done", place | {"text": answer.text, "logprobs": []}
        yield "content_part.done", place | {"part": part}
    yield "output_item.done", {"output_index": 0, "item": item}
    yield "completed", {"response": response}
