"""Gemini's generateContent."""

from ax_audit.drill.endpoint.wire import Json, Reply, Request, event_reply, json_reply
from ax_audit.drill.standin.exchange import ANY_OBJECT, Answer, Question, Turn, callable_now, field_of


def read(body: Json) -> Question:
    functions = [each for tool in body.get("tools") or [] for each in field_of(tool, "functionDeclarations") or []]
    tools = {each["name"]: field_of(each, "parametersJsonSchema") or each.get("parameters") or {} for each in functions}
    choice = field_of(field_of(body, "toolConfig"), "functionCallingConfig") or {}
    config = field_of(body, "generationConfig")
    schema = field_of(config, "responseJsonSchema") or field_of(config, "responseSchema")
    return Question(
        turns=[_turn(content) for content in body["contents"]],
        tools=callable_now(
            tools, none=choice.get("mode") == "NONE", only=field_of(choice, "allowedFunctionNames") or []
        ),
        must_call=choice.get("mode") == "ANY",
        schema=schema or (ANY_OBJECT if field_of(config, "responseMimeType") == "application/json" else None),
    )


def _turn(content: Json) -> Turn:
    def names(kind: str) -> list[str]:
        return [found["name"] for part in content.get("parts") or [] if (found := field_of(part, kind))]

    return Turn(calls=names("functionCall"), results=names("functionResponse"))


def write(answer: Answer, request: Request) -> Reply:
    part = {"functionCall": {"name": answer.tool, "args": answer.arguments}} if answer.tool else {"text": answer.text}
    response = {
        "responseId": answer.id,
        "modelVersion": "stand-in",
        "candidates": [{"index": 0, "finishReason": "STOP", "content": {"role": "model", "parts": [part]}}],
        "usageMetadata": {
            "promptTokenCount": answer.input_tokens,
            "candidatesTokenCount": answer.output_tokens,
            "totalTokenCount": answer.total_tokens,
        },
    }
    if request.path.endswith(":generateContent"):
        return json_reply(response)
    return event_reply([response]) if "alt=sse" in request.target else json_reply([response])
