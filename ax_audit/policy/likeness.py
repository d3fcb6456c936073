"""What a formatter or a rename leaves of a run's header and of its code.

This works on text, since a baseline holds a header without the file that it came from.
"""

import hashlib
import keyword
import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cache

from ax_audit.syntax.builder import MAX_HEADER

_TOKEN = re.compile(
    r"""(?:\b[bfrtu]{1,2})?(?P<text>"(?:\\.|[^"\\])*"?|'(?:\\.|[^'\\])*'?|`(?:\\.|[^`\\])*`?)"""
    r"|(?P<number>(?<![\w.])\.?\d[\w.]*)"
    r"|(?P<member>(?<!\.)\.\s*[#\w$]+)"
    r"|(?P<name>[\w$]+)"
    r"|(?P<sign>[^\s(),])",
    re.IGNORECASE,
)
_KEYWORDS = frozenset(keyword.kwlist).union(
    ("case", "catch", "const", "false", "function", "let", "new", "null", "of", "self", "this", "throw", "true", "var")
)
_WORD = re.compile(r"[^\W\d]\w+")
_SAMPLE_SIZE, _DIGITS = 16, 3
ALIKE = 0.5


@dataclass(frozen=True, slots=True)
class Header:
    """`plain` has no layout, and no names for the loop's own variables. `skeleton` has no names for any variable.

    Both are empty for a run that is a whole function, and `is_cut` if they are only the start of a long header.
    """

    plain: str = ""
    skeleton: str = ""
    is_cut: bool = False

    def equals(self, other: "Header", *, renamed: bool = False) -> bool:
        mine, theirs = (self.skeleton, other.skeleton) if renamed else (self.plain, other.plain)
        return mine == theirs or (self.is_cut and theirs.startswith(mine)) or (other.is_cut and mine.startswith(theirs))


def is_function(text: str, surface: str) -> bool:
    """The header of a sequence or a recursion is its function's name."""
    return text in ("", surface.rpartition(".")[2])


@cache
def header_of(text: str, surface: str) -> Header:
    if is_function(text, surface):
        return Header()
    is_cut = len(text) >= MAX_HEADER - 1
    tokens = list(_TOKEN.finditer(text.replace('"""', '"').replace("'''", "'")))
    if is_cut:
        del tokens[-1:]
    names = [token[0] for token in tokens if token.lastgroup == "name" and token[0] not in _KEYWORDS]
    return Header(_spelled(tokens, _own_variables(tokens, names)), _spelled(tokens, names), is_cut)


def _own_variables(tokens: Sequence[re.Match[str]], names: list[str]) -> list[str]:
    """`a` and `b` in `for a, b in xs`, `i` in `for (let i = 0; ...)`, and the first name that a `while` tests."""
    words = [token[0] for token in tokens]
    if "while" in words[:2]:
        return names[:1]
    if "for" not in words[:2]:
        return []
    end = next((at for at, word in enumerate(words) if word in ("in", "of", ";")), len(words))
    counters = [words[at - 1] for at in range(end) if words[at] == "="] if ";" in words[end : end + 1] else words[:end]
    return [name for name in names if name in counters]


def _spelled(tokens: Sequence[re.Match[str]], unnamed: Collection[str]) -> str:
    def spelling(token: re.Match[str]) -> str:
        match token.lastgroup:
            case "text":  # a formatter changes quotes and escapes, joins neighbours, and lays out `{...}`
                return re.sub(r"""[\s"'`\\(),]""", "", token["text"]).lower()
            case "number":
                return re.sub(r"^0(?=\.)|\.0*$|(\.\d*[1-9])0+$", r"\1", token[0].lower())
        return "_" if token[0] in unnamed else token[0].replace(" ", "")

    # `{ id: key }` renames the variable of `{ id }`.
    return re.sub(r"_(:_)+", "_", "".join(map(spelling, tokens)).replace(";", ""))


def words_of(code: str, header: str) -> str:
    """A sample of the words in a run's code: the least of their digests, so that like runs sample the same words."""
    words = set(_WORD.findall(code)) - set(_WORD.findall(header)) - _KEYWORDS
    digests = {hashlib.sha256(word.encode()).hexdigest()[:_DIGITS] for word in words}
    return "".join(sorted(digests)[:_SAMPLE_SIZE])


def share(first: str, second: str) -> float:
    """How much of the larger of two runs' words the other has too, from 0 to 1."""
    samples = [{words[at : at + _DIGITS] for at in range(0, len(words), _DIGITS)} for words in (first, second)]
    # A full sample says nothing of the digests past its last.
    if ends := [max(sample) for sample in samples if len(sample) == _SAMPLE_SIZE]:
        samples = [{digest for digest in sample if digest <= min(ends)} for sample in samples]
    larger = max(map(len, samples))
    return len(samples[0] & samples[1]) / larger if larger else 1.0
