"""Which of a group's files have a word."""

from collections import defaultdict
from collections.abc import Sequence
from zlib import crc32

from ax_audit.cache import remembered
from ax_audit.model import SourceFile
from ax_audit.resolve.imports.outline import words_in

_FILES_IN_PART = 50
# A word, and the places in one part of the files that have it, each as a character.
_Part = dict[bytes, str]


class WordIndex:
    """A large index is cached in parts, so that an edit costs only one of them."""

    def __init__(self, files: Sequence[SourceFile], use_cache: bool) -> None:
        count = 2 ** (len(files) // _FILES_IN_PART).bit_length() if use_cache else 1
        members: defaultdict[int, list[int]] = defaultdict(list)
        for number, file in enumerate(files):
            members[crc32(file.path.encode(errors="replace")) % count].append(number)
        self._parts = [
            (numbers, _part([files[each].text for each in numbers], count > 1)) for numbers in members.values()
        ]

    def words(self) -> list[str]:
        return sorted(word.decode() for word in set().union(*(part for _, part in self._parts)))

    def having(self, word: bytes) -> list[int]:
        return sorted(numbers[ord(place)] for numbers, part in self._parts for place in part.get(word, ""))


def _part(texts: list[bytes], use_cache: bool) -> _Part:
    def index() -> _Part:
        found: _Part = {}
        for place, text in enumerate(texts):
            mark = chr(place)
            for word in words_in(text):
                found[word] = found.get(word, "") + mark
        return found

    return remembered([b"words", *texts], _Part, index) if use_cache else index()
