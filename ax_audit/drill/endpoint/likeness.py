"""Tells whether a request of the second run is one of the first, timestamps and random ids aside."""

import hashlib
import json
import re
from collections import defaultdict
from dataclasses import dataclass

from ax_audit.drill.endpoint.wire import Request

_VARYING = re.compile(
    r"""(?<!\d) (?: \d{4}-\d\d-\d\d [T\ ] )? \d\d?:\d\d (?: :\d\d (?: [.,]\d+ )? )?  # 2026-03-01T09:30:00.25
      | (?<![a-zA-Z\d])
        (?: (?<=/) tmp\w{8}                                                          # from Python's tempfile
          | (?i: [\da-f]{8} (?: -[\da-f]{4} ){3} -[\da-f]{12} )                      # a UUID
          | (?= [\w-]{0,24} [a-z] ) (?= [\w-]{0,24} [A-Z] )
            (?= [\w-]{0,24} \d | (?: [a-z_-]{0,24} [A-Z] ){5} ) [\w-]{16,}           # V1StGXR8_Z5jdHi6B-myT
          | (?: \d\. )? [\da-f]{8,} (?: \.\d+ | [T_-]\d{6} )?                        # hex, 1772357400.25
          | (?= [a-zA-Z]*\d ) [a-zA-Z\d]{10,}                                        # k2x9q1zt4b, a ULID
        ) (?![a-zA-Z\d])
    """,
    re.VERBOSE | re.ASCII,
)
_TO_THE_MINUTE = re.compile(r"[^:]*:\d\d")
_ESCAPED_SPACE = re.compile(r"(\\[nrt])")


@dataclass(frozen=True, slots=True)
class Likeness:
    """`values` are whatever looks like a timestamp or a random id, in order, and `shape` is a digest of the rest."""

    shape: str
    values: tuple[str, ...]


def likeness(request: Request) -> Likeness:
    body = request.body.decode("latin-1")
    if request.json is not None:
        body = json.dumps(request.json, sort_keys=True, ensure_ascii=False)
    # Without the space, the `n` of an escaped line end would join the id that follows it.
    text = _ESCAPED_SPACE.sub(r"\1 ", body)
    rest = f"{request.path} {_VARYING.sub('*', text)}".encode(errors="backslashreplace")
    return Likeness(hashlib.sha256(rest).hexdigest(), tuple(_VARYING.findall(text)))


class Comparison:
    """A value that turns up in both runs is data, such as a ticket's UUID, and then its place must match too."""

    def __init__(self) -> None:
        self._first: defaultdict[str, list[Likeness]] = defaultdict(list)
        self._second: set[str] = set()

    def see_in_first(self, request: Likeness) -> None:
        self._first[request.shape].append(request)

    def see_in_second(self, request: Likeness) -> None:
        # A clock that shows no seconds reads the same on both sides of the kill.
        self._second.update(value for value in request.values if not _TO_THE_MINUTE.fullmatch(value))

    def find(self, request: Likeness, candidates: dict[str, Likeness]) -> str | None:
        """The name of the first candidate that `request` repeats."""
        alike = self._first.get(request.shape, [])
        data = {place for each in alike for place, value in enumerate(each.values) if value in self._second}
        wanted = _cut(request, data)
        return next(
            (name for name, each in candidates.items() if each.shape == request.shape and _cut(each, data) == wanted),
            None,
        )


def _cut(request: Likeness, places: set[int]) -> list[str]:
    return [value for place, value in enumerate(request.values) if place in places]
