"""Memoised queries. Those that refer to each other are solved together, to a fixed point.

No answer depends on which question came first. That is what gives a file the same verdicts alone as in a whole scan.
"""

import re
from collections.abc import Callable, Hashable, Iterable, Iterator
from functools import cache
from typing import Any, Generic, NamedTuple, TypeVar, TypeVarTuple, cast

from msgspec import Struct

_Item = TypeVar("_Item", bound=Hashable)
_Node = TypeVar("_Node", bound=Hashable)
_Value = TypeVar("_Value")
_Arguments = TypeVarTuple("_Arguments")
_NO_CYCLE = 1 << 30
# Up to here, taking bits off one by one is faster than spelling the number out.
_FEW_BITS = 100


class lazy(Generic[_Value]):
    """`functools.cached_property`, without the lock that makes it slow in Python 3.11."""

    def __init__(self, compute: Callable[[Any], _Value]) -> None:
        self._compute = compute

    def __get__(self, owner: Any, _: object = None) -> _Value:
        value = owner.__dict__[self._compute.__name__] = self._compute(owner)
        return value


def memo(compute: Callable[[*_Arguments], _Value]) -> Callable[[*_Arguments], _Value]:
    """A query that never comes back to itself. Unlike `functools.cache`, it keeps the types of the arguments."""
    return cast(Callable[[*_Arguments], _Value], cache(compute))


class Table(dict[_Item, _Value]):
    """A query of one argument, for the few that are asked millions of times. `__getitem__` asks it."""

    __slots__ = ("_compute",)

    def __init__(self, compute: Callable[[_Item], _Value]) -> None:
        self._compute = compute

    def __missing__(self, key: _Item) -> _Value:
        value = self[key] = self._compute(key)
        return value


def forget(*queries: Any) -> None:
    """Frees the answers of some `memo`s, which are worked out again if they are asked for."""
    for each in queries:
        each.cache_clear()


class _Kind(NamedTuple):
    answers: dict[Any, Any]
    compute: Callable[..., Iterable[Any]]
    root: Callable[[Any], Hashable] | None


class _Pending(Struct, eq=False):
    """A query that is being answered, or whose answer waits for the rest of its cycle."""

    kind: _Kind
    arguments: tuple[Any, ...]
    place: int
    answer: tuple[Any, ...] = ()
    readers: list[Any] = []
    is_stale: bool = False


class Database:
    """Queries whose answers are sets. A cycle starts from nothing, and whatever read an answer that grew is redone."""

    def __init__(self) -> None:
        self._trail: list[_Pending] = []
        self._stale: list[_Pending] = []
        self._running: _Pending | None = None
        self._lowest = _NO_CYCLE

    def query(
        self, compute: Callable[[*_Arguments], Iterable[_Item]], root: Callable[[_Item], Hashable] | None = None
    ) -> Callable[[*_Arguments], tuple[_Item, ...]]:
        """`root` widens: after the first time round a cycle, an item is new only if its root is."""
        answers: dict[Any, Any] = {}
        kind = _Kind(answers, compute, root)
        trail, stale = self._trail, self._stale

        def ask(*arguments: *_Arguments) -> tuple[_Item, ...]:
            query = answers.get(arguments)
            if type(query) is tuple:
                return query
            if query is None:
                place, first, outer, asker = len(trail), len(stale), self._lowest, self._running
                trail.append(query := _Pending(kind, arguments, place))
                answers[arguments] = self._running = query
                self._lowest = _NO_CYCLE
                try:
                    found = tuple(compute(*arguments))
                    query.answer = found = tuple(dict.fromkeys(found)) if len(found) > 1 else found
                    # Nearly every query meets no cycle.
                    if self._lowest == _NO_CYCLE:
                        answers[arguments] = trail.pop().answer
                        return found
                    if self._solve(query, first):
                        return query.answer
                    outer = min(outer, self._lowest)
                except BaseException:
                    self._abandon(place, first)
                    raise
                finally:
                    self._lowest, self._running = outer, asker
            self._lowest = min(self._lowest, query.place)
            query.readers.append(self._running)
            return query.answer

        return ask

    def _solve(self, query: _Pending, first: int) -> bool:
        """Redoes what has gone stale since `first`. Says whether that is final, and waits for no query further out."""
        trail, stale, done = self._trail, self._stale, first
        if query.answer:
            self._wake(query)
        while done < len(stale) and self._lowest >= query.place:
            if stale[done].is_stale:
                self._redo(stale[done])
            done += 1
        if self._lowest < query.place:
            return False
        while len(trail) > query.place:
            each = trail.pop()
            each.kind.answers[each.arguments], each.readers = each.answer, []
        del stale[first:]
        return True

    def _abandon(self, place: int, first: int) -> None:
        for each in self._trail[place:]:
            del each.kind.answers[each.arguments]
            each.readers.clear()
        del self._trail[place:], self._stale[first:]

    def _redo(self, query: _Pending) -> None:
        query.is_stale, self._running = False, query
        found = tuple(dict.fromkeys(query.kind.compute(*query.arguments)))
        if found := _news(query.answer, found, query.kind.root) if query.answer else found:
            query.answer += found
            self._wake(query)

    def _wake(self, grown: _Pending) -> None:
        for reader in grown.readers:
            if not reader.is_stale:
                reader.is_stale = True
                self._stale.append(reader)
        grown.readers.clear()


def _news(before: tuple[Any, ...], now: tuple[Any, ...], root: Callable[[Any], Hashable] | None) -> tuple[Any, ...]:
    if root is None:
        known = set(before)
        return tuple(item for item in now if item not in known)
    known = set(map(root, before))
    return tuple(item for item in now if root(item) not in known)


def closure(starts: Iterable[_Node], following: Callable[[_Node], Iterable[_Node]]) -> list[_Node]:
    """The nodes, and all that they lead to, nearest first."""
    seen = dict.fromkeys(starts)
    found = list(seen)
    for node in found:
        for other in following(node):
            if other not in seen:
                seen[other] = None
                found.append(other)
    return found


def spreading(starts: Iterable[_Node], following: Callable[[_Node], Iterable[_Node]]) -> Iterator[_Node]:
    """`closure`, for a search that may end early."""
    found = list(seen := dict.fromkeys(starts))
    for node in found:
        yield node
        fresh = {other: None for other in following(node) if other not in seen}
        seen |= fresh
        found += fresh


class Reachable(Generic[_Node, _Item]):
    """The items that each node of a graph leads to, worked out once for each strongly connected component.

    `expand` gives a node's own items and the nodes after it. A set of items is kept as the bits of a number.
    """

    def __init__(self, expand: Callable[[_Node], tuple[Iterable[_Item], Iterable[_Node]]]) -> None:
        self._expand = expand
        self._numbers: dict[_Item, int] = {}
        self._items: list[_Item] = []
        self._bits: dict[_Node, int] = {}
        # Many nodes lead to the same items, and a number may have thousands of bits.
        self._shared: dict[int, int] = {}

    def of(self, nodes: Iterable[_Node]) -> list[_Item]:
        return self.items(self.bits(nodes))

    def bits(self, nodes: Iterable[_Node]) -> int:
        bits = 0
        for node in nodes:
            if node not in self._bits:
                self._solve(node)
            bits = bits | self._bits[node] if bits else self._bits[node]
        return bits

    def start_over(self) -> None:
        """For a graph that has grown. Each item keeps its bit."""
        self._bits.clear()
        self._shared.clear()

    def since(self, count: int) -> list[_Item]:
        """The items after the first so many, in the order of their bits."""
        return self._items[count:]

    def items(self, bits: int) -> list[_Item]:
        if bits.bit_count() < _FEW_BITS:
            found = []
            while bits:
                found.append(self._items[top := bits.bit_length() - 1])
                bits ^= 1 << top
            return found[::-1]
        digits = f"{bits:b}"
        return [self._items[len(digits) - each.end()] for each in re.finditer("1", digits)][::-1]

    def bit(self, item: _Item) -> int:
        if item not in self._numbers:
            self._numbers[item] = len(self._items)
            self._items.append(item)
        return 1 << self._numbers[item]

    def _solve(self, start: _Node) -> None:
        """Tarjan's algorithm. A frame of its stack is a node, its lowest link, its bits and what is left to visit."""
        solved = self._bits
        places: dict[_Node, int] = {}
        trail: list[_Node] = []
        frames: list[list[Any]] = []

        def enter(node: _Node) -> None:
            items, following = self._expand(node)
            places[node] = len(trail)
            frames.append([node, len(trail), sum(map(self.bit, dict.fromkeys(items))), iter(following)])
            trail.append(node)

        enter(start)
        while frames:
            frame = frames[-1]
            for other in frame[3]:
                if (known := solved.get(other)) is not None:
                    frame[2] = _union(frame[2], known)
                elif other in places:
                    frame[1] = min(frame[1], places[other])
                else:
                    enter(other)
                    break
            else:
                node, lowest, bits, _ = frames.pop()
                if lowest == places[node]:
                    solved.update(dict.fromkeys(trail[lowest:], self._shared.setdefault(bits, bits)))
                    del trail[lowest:]
                if frames:
                    frames[-1][1] = min(frames[-1][1], lowest)
                    frames[-1][2] = _union(frames[-1][2], bits)


def _union(one: int, other: int) -> int:
    """Most nodes add nothing to those after them, and then share their number."""
    both = one | other
    return other if both == other else one if both == one else both
