"""OpenAI's chat completions, which most other providers speak too."""

from ax_audit.drill.endpoint.wire import Json, Reply, Request, event_reply, json_reply
from ax_audit.drill.standin.exchange import ANY_OBJECT, Answer, Question, Turn, callable_now


def read(body: Json) -> Question:
    functions = [tool["function"] for tool in body.get("tools") or [] if "function" in tool]
    tools = {function["name"]: function.get("parameters") or {} for function in functions}
    choice = body.get("tool_choice")
    named = choice.get("function", {}).get("name") if isinstance(choice, dict) else None
    form = body.get("response_format") or {}
    return Question(
        turns=[_turn(message) for message in body["messages"]],
        tools=callable_now(tools, none=choice == "none", only=[named]),
        must_call=bool(named) or choice in ("required", "any"),
        schema=form.get("json_schema", {}).get("schema", ANY_OBJECT) if "json" in form.get("type", "") else None,
    )


def _turn(message: Json) -> Turn:
    if message["role"] == "tool":
        return Turn(results=[message["tool_call_id"]])
    return Turn(calls=[call["id"] for call in message.get("tool_calls") or []])


def write(answer: Answer, request: Request) -> Reply:
    body = request.json
    head = {"id": f"chatcmpl-{answer.id}", "created": 1, "model": body.get("model", "stand-in")}
    usage = {
        "prompt_tokens": answer.input_tokens,
        "completion_tokens": answer.output_tokens,
        "total_tokens": answer.total_tokens,
    }
    message: Json = {"role": "assistant", "content": None if answer.tool else answer.text}
    if answer.tool:
        call = {"id": answer.call_id, "type": "function", "function": {"name": answer.tool, "arguments": answer.text}}
        message["tool_calls"] = [call | {"index": 0} if body.get("stream") else call]
    ending = {"index": 0, "finish_reason": "tool_calls" if answer.tool else "stop"}
    if not body.get("stream"):
        choices = [ending | {"index": index, "message": message} for index in range(body.get("n") or 1)]
        return json_reply(head | {"object": "chat.completion", "choices": choices, "usage": usage})
    chunks: list[Json] = [
        {"choices": [{"index": 0, "finish_reason": None, "delta": message}]},
        {"choices": [ending | {"delta": {}}]},
    ]
    # Unasked, a chunk with no choices would break the usual `chunk.choices[0]`.
    if (body.get("stream_options") or {}).get("include_usage"):
        chunks.append({"choices": [], "usage": usage})
    return event_reply([head | {"object": "chat.completion.chunk"} | chunk for chunk in chunks], last="data: [DONE]")
