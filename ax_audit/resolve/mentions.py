"""All that the analysis learns from a file's bytes and not from its facts."""

import re
from functools import cache

from ax_audit.catalog import load_rule
from ax_audit.catalog.lookup import expression, named, names_command
from ax_audit.database import lazy
from ax_audit.model import SourceFile
from ax_audit.resolve.imports import python, scripts
from ax_audit.resolve.imports.outline import imports_in, names_taken, takes_whole, words_in
from ax_audit.resolve.routes import route_marks, serves_routes

# Patterns that each start with a literal are searched far faster than their union.
_STATEMENTS = [
    re.compile(verb + rb"\s")
    for verb in (b"SELECT", b"INSERT", b"UPDATE", b"select", b"insert", rb"update\s+\S+\s+set")
]
_CYPHER = (b"MATCH (", b"MERGE (")
_METHOD_CALL = re.compile(rb"[\s)\]!?]*\.\s*#?(\w+)\s*[(<]")


class Mentions:
    """Each `lazy` here is one of `all`, on which two texts must agree if one is to stand in for the other."""

    def __init__(self, source: SourceFile, steps: tuple[str, ...]) -> None:
        self._source, self._steps = source, steps

    def all(self) -> list[object]:
        return [getattr(self, name) for name, each in vars(Mentions).items() if isinstance(each, lazy)]

    @lazy
    def imports(self) -> list[tuple[str, list[str]]]:
        return imports_in(self._source.language, self._source.text)

    @lazy
    def taken(self) -> list[tuple[set[bytes], bool]]:
        """These tell a library from a module of its name."""
        language, text = self._source.language, self._source.text
        is_library = (python if language == "python" else scripts).has_library_name
        modules = dict.fromkeys(module for module, _ in self.imports if is_library(module))
        return [(names_taken(language, text, module), takes_whole(text, module)) for module in modules]

    @lazy
    def routes(self) -> object:
        return route_marks(self._source.path, self._source.text)

    @lazy
    def serves_routes(self) -> bool:
        return serves_routes(self._source.text)

    @lazy
    def model_request(self) -> bool:
        return any(mark.encode() in self._source.text for mark in load_rule().vocabulary["model-request"])

    @lazy
    def model_address(self) -> bool:
        return expression("model-addresses").search(self._source.text.decode("latin-1")) is not None

    @lazy
    def command(self) -> bool:
        return names_command(self._source.text)

    @lazy
    def step(self) -> bool:
        """Whether anything in it could be a step."""
        return self.model_request or _names_step(self._source.text, self._steps) or self.command

    @lazy
    def statement(self) -> bool:
        text = self._source.text
        return any(each.search(text) for each in _STATEMENTS) or any(each in text for each in _CYPHER)

    @lazy
    def cancelling(self) -> bool:
        return re.search(expression("cancelling").pattern.encode(), self._source.text) is not None


@cache
def _hints_at_step(word: bytes) -> bool:
    return expression("step-hints").search(word.decode().lower()) is not None


def _names_step(text: bytes, declared: tuple[str, ...]) -> bool:
    words = words_in(text)
    if any(re.split(r"[.:/#]", name)[-1].encode() in words for name in declared):
        return True
    return any(_is_used_as_step(text, word.decode()) for word in words if _hints_at_step(word))


def _is_used_as_step(text: bytes, word: str) -> bool:
    if named("tool-dispatch", word) or named("model-calls", word):
        return True
    if word[:1].isupper() and named("agent-classes", word):
        return re.search(re.escape(word).encode() + rb"\s*[(<.]", text) is not None
    is_agent = named("agents", word)
    return (is_agent or named("models", word)) and any(
        (method := _METHOD_CALL.match(text, found.end()))
        and (named("generates", method[1].decode()) or (is_agent and not named("housekeeping", method[1].decode())))
        for found in re.finditer(re.escape(word.encode()), text)
    )
