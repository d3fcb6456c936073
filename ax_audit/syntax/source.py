"""Positions and literal text in one file."""

import re
from bisect import bisect_left, bisect_right
from collections import Counter
from itertools import accumulate

MAX_STRING = 400
IN_WORDS = b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_$"
# Some white space is not ASCII, so a name that is not is never found, and counts as used.
_ASCII_WORDS = bytes(byte if byte in IN_WORDS else 32 for byte in range(256))

_CONTINUATION = re.compile(rb"[\x80-\xbf]")
_ESCAPE = re.compile(r"\\(?:x([0-9a-fA-F]{2})|u([0-9a-fA-F]{4})|([\n\\'\"`$nrt]))")
_ESCAPED = {"\n": "", "n": "\n", "r": "\r", "t": "\t"}
_DATA = re.compile(
    rb"""(?:[\s,:\[\]{}\d.+-]++|"(?:[^"\\\n]|\\.)*+"|'(?:[^'\\\n]|\\.)*+'|\w++:|[Tt]rue|[Ff]alse|None|null)*+"""
)
_DATA_ITEMS = 2000
# Most variables are next used within so many bytes.
_SOON = 1000


class Source:
    def __init__(self, text: bytes) -> None:
        self.text = text
        self.line_starts = [0, *accumulate(map(len, text.splitlines(keepends=True)))]
        if text and not text.endswith(b"\n"):
            self.line_starts.pop()
        self._continuations = [] if text.isascii() else [match.start() for match in _CONTINUATION.finditer(text)]
        self._words: dict[tuple[int, int], Counter[bytes]] = {}

    def line(self, at: int) -> int:
        return bisect_right(self.line_starts, at)

    def column(self, line: int, at: int) -> int:
        start = self.line_starts[line - 1]
        if self._continuations:
            at -= bisect_left(self._continuations, at) - bisect_left(self._continuations, start)
        return at - start + 1

    def string(self, start: int, end: int, raw: bool = False) -> str:
        """The value of the string contents that lie between two offsets."""
        value = self.text[start : min(end, start + 6 * MAX_STRING)].decode(errors="ignore")
        if not raw and "\\" in value:
            value = _ESCAPE.sub(_unescape, value)
        return value[:MAX_STRING]

    def is_spelt_once(self, name: str, at: int, start: int, end: int) -> bool:
        """Whether the name `at` an offset stands nowhere else between two others."""
        text, word = self.text, name.encode()
        if (later := text.find(word, at + 1, min(at + _SOON, end))) > 0:
            if text[later - 1 : later + len(word) + 1].translate(_ASCII_WORDS).strip() == word:
                return False
        if (words := self._words.get((start, end))) is None:
            words = self._words[start, end] = Counter(text[start:end].translate(_ASCII_WORDS).split())
        return words[word] == 1

    def is_bulk_data(self, start: int, end: int) -> bool:
        """Whether this is a table of thousands of literals, which says nothing about a run."""
        return (
            end - start > 2 * _DATA_ITEMS
            and self.text.count(b",", start, end) > _DATA_ITEMS
            and _DATA.fullmatch(self.text, start, end) is not None
        )


def _unescape(match: re.Match[str]) -> str:
    if match[3]:
        return _ESCAPED.get(match[3], match[3])
    code = int(match[1] or match[2], 16)
    return "\ufffd" if 0xD800 <= code <= 0xDFFF else chr(code)


def number(written: str) -> int | float | None:
    """The value of a numeric literal, or None where msgpack could not hold it."""
    try:
        value = int(written.removesuffix("n"), 0)
    except ValueError:
        try:
            return float(written)
        except ValueError:
            return None
    return value if value < 2**63 else None
