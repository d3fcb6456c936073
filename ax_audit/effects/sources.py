"""What a value may come from: a read, a step, or a slot that is filled elsewhere."""

from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import NamedTuple

from msgspec import Struct

from ax_audit.database import closure, lazy
from ax_audit.effects.touches import Touch
from ax_audit.flow.code import Scope, Site
from ax_audit.resolve.kinds import Parameter

Path = tuple[str, ...]
MOST_PATHS, _MOST_OPTIONS, _MEMBERS_KEPT = 4, 20, 2
# The step of a path that calls a function.
CALLED = "()"


class Field(Struct, frozen=True, gc=False):
    """A field of a class, or a variable of a module. With no name, it is every field."""

    home: Scope
    name: str


@dataclass(eq=False)
class Bundle:
    """A name for many sources: reads and steps, or else slots. Look into it only after its query is solved."""

    has_ends: bool
    find: Callable[[], list["Source"]]

    @lazy
    def contents(self) -> list["Source"]:
        return self.find()

    @lazy
    def leaves(self) -> list["Source"]:
        """What it holds, through the bundles inside it."""
        found = closure([Source(self)], lambda at: at.what.contents if type(at.what) is Bundle else ())
        return [each for each in found if type(each.what) is not Bundle]


class Returned(NamedTuple):
    """The result of a function below which so much lies that it is looked into only on request."""

    function: Scope


class Source(Struct, frozen=True, cache_hash=True):
    """A read, a step or a slot, with the members taken of it. One that `selects` is tested, or gives a position.

    A bundle refers back to the queries that hold its sources, so the garbage collector must see these.
    """

    what: Touch | Site | Parameter | Field | Bundle | Returned
    path: Path = ()
    selects: bool = False


Sources = Iterable[Source]


def below(name: str, path: Path) -> Path:
    return (name, *path)[:_MEMBERS_KEPT]


def is_end(source: Source) -> bool:
    """Whether a source is a read or a step, or stands for some."""
    return source.what.has_ends if type(source.what) is Bundle else type(source.what) in (Touch, Site)


def selecting(sources: Sources) -> list[Source]:
    return [each if each.selects else Source(each.what, each.path, True) for each in sources]


def choosing(sources: Sources) -> list[Source]:
    """`selecting`, from afar. The slots that chose the things which are tested are not what the test asks about."""
    return selecting(each for each in sources if not each.selects or is_end(each))


def root_of(source: Source) -> object:
    return source.what.site if type(source.what) is Touch else source.what, source.selects


_MOST: dict[type, int] = {Field: MOST_PATHS, Touch: MOST_PATHS, Parameter: _MOST_OPTIONS}


def widened(sources: Sources) -> list[Source]:
    """What depends on many members of one field or read, or on very many of a parameter, depends on the whole of it."""
    found = list(dict.fromkeys(sources))
    if len(found) <= MOST_PATHS:
        return found
    parts = [(each.what, each.selects) for each in found if each.path and type(each.what) in _MOST]
    if len(parts) < len(set(parts)) + MOST_PATHS:
        return found
    counts = Counter(parts)
    if not (wide := {key for key, count in counts.items() if count > _MOST[type(key[0])]}):
        return found
    whole = (Source(each.what, (), each.selects) if (each.what, each.selects) in wide else each for each in found)
    return list(dict.fromkeys(whole))
