"""Anthropic's messages."""

from ax_audit.drill.endpoint.wire import Json, Reply, Request, event_reply, json_reply
from ax_audit.drill.standin.exchange import Answer, Question, Turn, callable_now


def read(body: Json) -> Question:
    tools = {tool["name"]: tool["input_schema"] for tool in body.get("tools") or [] if "input_schema" in tool}
    choice = body.get("tool_choice") or {}
    form = (body.get("output_config") or {}).get("format") or body.get("output_format") or {}
    return Question(
        turns=[_turn(message) for message in body["messages"]],
        tools=callable_now(tools, none=choice.get("type") == "none", only=[choice.get("name")]),
        must_call=choice.get("type") in ("any", "tool"),
        schema=form.get("schema"),
    )


def _turn(message: Json) -> Turn:
    blocks = message["content"] if isinstance(message["content"], list) else []
    return Turn(
        calls=[block["id"] for block in blocks if block["type"] == "tool_use"],
        results=[block["tool_use_id"] for block in blocks if block["type"] == "tool_result"],
    )


def write(answer: Answer, request: Request) -> Reply:
    block: Json
    opening: Json
    if answer.tool:
        block = {"type": "tool_use", "id": answer.call_id, "name": answer.tool, "input": answer.arguments}
        opening, delta = block | {"input": {}}, {"type": "input_json_delta", "partial_json": answer.text}
    else:
        block = {"type": "text", "text": answer.text}
        opening, delta = block | {"text": ""}, {"type": "text_delta", "text": answer.text}
    ending = {"stop_reason": "tool_use" if answer.tool else "end_turn", "stop_sequence": None}
    usage = {"input_tokens": answer.input_tokens, "output_tokens": answer.output_tokens}
    model = request.json.get("model", "stand-in")
    head = {"id": f"msg_{answer.id}", "type": "message", "role": "assistant", "model": model, "usage": usage}
    if not request.json.get("stream"):
        return json_reply(head | ending | {"content": [block]})
    return event_reply(
        [
            {"type": "message_start", "message": head | dict.fromkeys(ending) | {"content": []}},
            {"type": "content_block_start", "index": 0, "content_block": opening},
            {"type": "content_block_delta", "index": 0, "delta": delta},
            {"type": "content_block_stop", "index": 0},
            {"type": "message_delta", "delta": ending, "usage": usage},
            {"type": "message_stop"},
        ]
    )
