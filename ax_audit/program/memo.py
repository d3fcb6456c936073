"""Remembers the answers to questions that refer to each other, so that none depends on which was asked first.

That is what gives a file the same verdicts alone as in a whole scan. Cutting a cycle where it is met would not, so
every question may instead go a fixed number of hops deep. An answer that did not reach that limit serves any asker
who has as many hops left as it took; one that did is kept for that number of hops only.
"""

from collections.abc import Callable, Hashable, Iterable
from typing import Any, Generic, TypeVar, TypeVarTuple

_Item = TypeVar("_Item", bound=Hashable)
_Value = TypeVar("_Value")
_Arguments = TypeVarTuple("_Arguments")


class lazy(Generic[_Value]):
    """`functools.cached_property`, without the lock that makes it slow in Python 3.11."""

    def __init__(self, compute: Callable[[Any], _Value]) -> None:
        self._compute = compute

    def __get__(self, owner: Any, _: object = None) -> _Value:
        value = owner.__dict__[self._compute.__name__] = self._compute(owner)
        return value


class Memo(Generic[_Item]):
    def __init__(self, hops: int, most: int) -> None:
        self._hops = self._left = self._lowest = hops
        self._most = most
        self._whole: dict[Hashable, tuple[tuple[_Item, ...], int]] = {}
        self._cut: dict[tuple[Hashable, int], tuple[_Item, ...]] = {}

    def ask(
        self, cost: int, question: Callable[[*_Arguments], Iterable[_Item]], *arguments: *_Arguments
    ) -> tuple[_Item, ...]:
        key = (question.__name__, arguments)
        left = self._left
        if (whole := self._whole.get(key)) and whole[1] <= left:
            self._lowest = min(self._lowest, left - whole[1])
            return whole[0]
        if left < cost or (key, left) in self._cut:
            self._lowest = -1
            return self._cut.get((key, left), ())
        lowest = self._lowest
        self._left = self._lowest = left - cost
        try:
            answer = tuple(dict.fromkeys(question(*arguments)))[: self._most]
            if self._lowest < 0:
                self._cut[key, left] = answer
            else:
                self._whole[key] = answer, left - self._lowest
        finally:
            self._left, self._lowest = left, min(lowest, self._lowest)
        return answer
