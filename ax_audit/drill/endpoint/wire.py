"""A request and a reply as they cross the endpoint, and what can be read from them whoever the provider is."""

import json
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import Any

Json = dict[str, Any]
Headers = list[tuple[str, str]]

_MODEL_CALL = re.compile(
    r"(/(completions|responses|embeddings|api/chat|api/generate)|^(?!.*/threads/).*/messages"
    r"|:(generateContent|streamGenerateContent|embedContent|batchEmbedContents))$"
)
_TOTALS = ("total_tokens", "totalTokenCount")
_PARTS = ("input_tokens", "output_tokens", "cache_creation_input_tokens", "cache_read_input_tokens")


@dataclass(frozen=True)
class Request:
    """`target` and `headers` may hold a key, so neither is ever shown or kept."""

    method: str
    target: str
    headers: Headers
    body: bytes

    @property
    def path(self) -> str:
        return self.target.partition("?")[0]

    @cached_property
    def json(self) -> Any:
        """None if the body is not JSON."""
        with suppress(ValueError, RecursionError):
            return json.loads(self.body)
        return None

    @property
    def calls_a_model(self) -> bool:
        """Polls, uploads and token counts do not, and must never be answered from an earlier reply."""
        return self.method == "POST" and bool(_MODEL_CALL.search(self.path))


@dataclass(frozen=True, slots=True)
class Reply:
    status: int
    headers: Headers
    chunks: Iterable[bytes]


def json_reply(document: object, status: int = 200) -> Reply:
    return Reply(status, [("Content-Type", "application/json")], [json.dumps(document).encode()])


def error_reply(status: int, message: str) -> Reply:
    """In a shape that the clients of all three providers read."""
    error = {"type": "invalid_request_error", "code": status, "message": f"ax-audit drill: {message}"}
    return json_reply({"type": "error", "error": error}, status)


def event_reply(events: Iterable[Json], last: str = "") -> Reply:
    """Server-sent events. One that has a `type` is named after it."""
    lines = [(f"event: {each['type']}\n" if "type" in each else "") + f"data: {json.dumps(each)}" for each in events]
    text = "".join(f"{line}\n\n" for line in [*lines, last] if line)
    return Reply(200, [("Content-Type", "text/event-stream")], [text.encode()])


def is_answer(reply: Reply) -> bool:
    """A stream can report an error long after its status of 200."""
    return 200 <= reply.status < 300 and not any(document.get("error") for document in _documents(reply))


def tokens(reply: Reply) -> int | None:
    """Input and output together, by the reply's own account. A stream spreads that over several events."""
    counts: dict[str, int] = {}
    for document in _documents(reply):
        if isinstance(usage := document.get("usage") or document.get("usageMetadata"), dict):
            counts |= {name: usage[name] for name in (*_TOTALS, *_PARTS) if isinstance(usage.get(name), int)}
    return next((counts[name] for name in _TOTALS if name in counts), sum(counts.values())) if counts else None


def _documents(reply: Reply) -> Iterator[Json]:
    """The reply's JSON, or that of each of its events, with the `response` or `message` that an event wraps."""
    body = b"".join(reply.chunks)
    for document in _parsed(body) or [each for line in body.splitlines() for each in _parsed(line)]:
        for part in (document, document.get("response"), document.get("message")):
            if isinstance(part, dict):
                yield part


def _parsed(text: bytes) -> list[Json]:
    try:
        value = json.loads(text.removeprefix(b"data:"))
    except (ValueError, RecursionError):
        return []
    return [each for each in (value if isinstance(value, list) else [value]) if isinstance(each, dict)]
