"""A question to the stand-in and its answer, in no provider's terms."""

import json
import re
from dataclasses import dataclass, field
from typing import Any
from uuid import uuid4

from ax_audit.drill.endpoint.wire import Json

ANY_OBJECT: Json = {"type": "object", "properties": {"answer": {"type": "string"}}}


@dataclass(frozen=True, slots=True)
class Turn:
    """One message of a conversation: the ids of the tool calls that it makes, and of those that it answers."""

    calls: list[str] = field(default_factory=list)
    results: list[str] = field(default_factory=list)


@dataclass(frozen=True, slots=True, kw_only=True)
class Question:
    """`tools` has the schema of each that may be called now. `follows` is the id of an answer that this continues."""

    turns: list[Turn]
    tools: dict[str, Json]
    must_call: bool
    schema: Json | None
    follows: str | None = None


@dataclass(frozen=True, slots=True, kw_only=True)
class Answer:
    """With a `tool`, `text` is the call's arguments in JSON."""

    text: str
    tool: str | None
    input_tokens: int
    id: str = field(default_factory=lambda: uuid4().hex)

    @property
    def call_id(self) -> str:
        return f"call_{self.id}"

    @property
    def arguments(self) -> object:
        return json.loads(self.text)

    @property
    def output_tokens(self) -> int:
        return estimated_tokens(len(self.text))

    @property
    def total_tokens(self) -> int:
        return self.input_tokens + self.output_tokens


def estimated_tokens(characters: int) -> int:
    return characters // 4 + 1


def callable_now(tools: dict[str, Json], *, none: bool, only: list[str | None]) -> dict[str, Json]:
    """What a request's choice of tool leaves of those that it offers. An empty `only` leaves all."""
    names = set(filter(None, only))
    return {} if none else {name: schema for name, schema in tools.items() if not names or name in names}


def field_of(holder: Json | None, name: str, default: Any = None) -> Any:
    """Gemini takes each name in camel case or in snake case, and its clients send both."""
    holder = holder or {}
    return holder.get(name, holder.get(re.sub("([A-Z])", r"_\1", name).lower(), default))
