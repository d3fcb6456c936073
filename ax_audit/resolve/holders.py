"""Sets of values, kept as bits, and which of them can lead anywhere by a given member.

A bag of options may hold thousands of records, of which a handful have the member that is asked for.
"""

from collections import defaultdict
from collections.abc import Hashable, Iterator
from typing import Any

from ax_audit.catalog.lookup import is_mentioned, is_model_module, libraries_of
from ax_audit.database import Reachable, memo
from ax_audit.flow.code import Site
from ax_audit.resolve.kinds import ELEMENT, ITEM, WIDEST, Data, Foreign, Parameter, Part, Value
from ax_audit.syntax.facts import Collected, Items, Record, Spread

_OBJECTS, _COLLECTIONS, _RECORDS, _FOREIGN, _OTHER_MODELS, _PARTS, _OUTSIDE = range(7)
_Head = tuple[str, tuple[str, ...]]


def is_holder(value: Value) -> bool:
    return type(value) is not Data or type(value.expr) in (Record, Items, Collected)


class Holders:
    def __init__(self, numbered: Reachable[Any, Value]) -> None:
        self._numbered = numbered
        self._count = 0
        self._bits: defaultdict[Hashable, int] = defaultdict(int)
        # One head for each set of libraries that values are from.
        self._heads: dict[Hashable, _Head] = {}
        self._mentioning = memo(self._find_mentioning)

    def own(self, bits: int, step: str | Site) -> int:
        """The project's values that a member, an element or a call can be taken of."""
        key = _RECORDS if isinstance(step, Site) else _COLLECTIONS if step in (ITEM, ELEMENT) else step
        return self._among(bits, _OBJECTS) | self._among(bits, key)

    def foreign(self, bits: int, name: str) -> tuple[int, bool]:
        """The values of libraries to which a name means something, and whether there are others."""
        if not (bits := self._among(bits, _FOREIGN)):
            return 0, False
        known = 0
        for key in self._mentioning(name, len(self._heads)):
            known |= bits & self._bits[key]
        return known, known != bits

    def _find_mentioning(self, name: str, _: int) -> list[Hashable]:
        return [_OTHER_MODELS, *(key for key, head in self._heads.items() if is_mentioned(*head, name))]

    def is_data(self, bits: int) -> bool:
        """Whether the values include many plain lists and records."""
        return self._among(bits, _COLLECTIONS).bit_count() > WIDEST

    def parts(self, bits: int) -> int:
        """The members of other parameters."""
        return self._among(bits, _PARTS)

    def has_outside(self, bits: int) -> bool:
        """Whether a parameter that no scanned code gives is among the values."""
        return bool(self._among(bits, _OUTSIDE))

    def _among(self, bits: int, key: Hashable) -> int:
        for value in self._numbered.since(self._count) if bits.bit_length() > self._count else ():
            for each in self._keys(value):
                self._bits[each] |= 1 << self._count
            self._count += 1
        return bits & self._bits.get(key, 0)

    def _keys(self, value: Value) -> Iterator[Hashable]:
        if type(value) is Parameter:
            yield _PARTS if value.path else _OUTSIDE
        elif type(value) is Foreign:
            yield _FOREIGN
            if libraries := libraries_of(*(head := (value.language, value.path[:3]))):
                self._heads.setdefault(key := (value.language, *(each.name for each, _ in libraries)), head)
                yield key
            elif is_model_module(value.path[0]):
                yield _OTHER_MODELS
        elif type(value) is Part:
            yield from (_COLLECTIONS, value.member)
        elif type(value) is not Data or (type(value.expr) is Record and Spread in map(type, value.expr.rest)):
            yield _OBJECTS
        else:
            yield _COLLECTIONS
            yield from (_RECORDS, *value.expr.fields) if type(value.expr) is Record else ()
