"""Lets a loop continue after an interruption. Added by `ax-audit fix`, and yours to edit.

Progress is one JSON file per run, in $CHECKPOINT_DIR or ./.checkpoints. Delete the file to start over.
Trouble with a checkpoint never stops the loop: it logs one warning and goes on without.
"""

from __future__ import annotations

import hashlib
import json
import logging
import math
import os
from argparse import Namespace
from collections.abc import Mapping, Sequence
from contextlib import suppress
from copy import deepcopy
from dataclasses import is_dataclass
from datetime import date, time, timedelta
from enum import Enum
from numbers import Number
from pathlib import Path, PurePath
from types import BuiltinFunctionType, FunctionType, SimpleNamespace
from typing import Any
from uuid import UUID

VERSION = 1
_SCALARS = (str, bytes, bytearray, Number, Enum, PurePath, date, time, timedelta, UUID, range)

logger = logging.getLogger(__name__)


class Checkpoint:
    """The progress of one loop, which only a run with the same name, items and inputs resumes.

    Plain data counts by value. Any other object counts by its type and those of its attributes named in `fields`.
    """

    def __init__(self, name: str, items: Any = None, inputs: Sequence[Any] = (), fields: Sequence[str] = ()) -> None:
        self.name, self.inputs, self.fields = name, [items, *inputs], fields
        self.ordered = not isinstance(items, (set, frozenset))  # a set has another order in each process
        self.active = True
        self.step = ""
        self.done: dict[str, list[list[Any]]] = {}
        try:
            folder = Path(os.environ.get("CHECKPOINT_DIR") or ".checkpoints").absolute()
            self.path = folder / f"{self._digest([name, *self.inputs])}.json"
            self.done = self._load()
        except Exception as error:
            self._give_up(error)
        self.earlier = dict(self.done)

    def restore(self, item: Any, *lists: Any) -> bool:
        """Start a step. If an earlier run finished it, append what it appended to `lists` and return True."""
        if not self.active:
            return False
        try:
            if not all(each is None or type(each) is list for each in lists):
                raise TypeError("its results are not kept in a list")
            # Each id builds on the last, so a generator that yields other items resumes nothing from there on.
            self.step = self._digest([self.step if self.ordered else "", [item]])
            added = self.earlier.pop(self.step, None)
            if added is not None and len(added) == len(lists):
                for each, values in zip(lists, deepcopy(added)):
                    if each is not None:
                        each.extend(values)
                return True
            self.item, self.lists, self.sizes = item, lists, [len(each or []) for each in lists]
            self.before = self._surroundings(lists)
        except Exception as error:
            self._give_up(error)
        return False

    def save(self, *lists: Any) -> None:
        """Record the step as finished, together with what it appended to `lists`."""
        if not self.active:
            return
        try:
            added = [(each or [])[size:] for each, size in zip(lists, self.sizes)]
            if not _is_json(added):
                raise TypeError("a result cannot be stored exactly as JSON")
            if self._surroundings(lists) != self.before:
                raise ValueError("a step changed the loop's input, which a resume could not repeat")
            self.done[self.step] = deepcopy(added)
            self._write({"version": VERSION, "name": self.name, "done": self.done})
        except Exception as error:
            self._give_up(error)

    def clear(self) -> None:
        """Forget the run, so that the next one starts from the beginning."""
        with suppress(AttributeError, OSError):
            self.path.unlink()

    def _load(self) -> dict[str, list[list[Any]]]:
        if not os.path.exists(self.path):
            return {}
        with suppress(ValueError, TypeError, KeyError, AttributeError):
            state = json.loads(self.path.read_text(encoding="utf-8"))
            if state["version"] == VERSION and all(type(v) is list for step in state["done"].values() for v in step):
                return dict(state["done"])
        logger.warning("%s starts over: %s is damaged or of another version", self.name, self.path)
        return {}

    def _write(self, state: dict[str, Any]) -> None:
        self.path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        draft = self.path.with_suffix(f".{os.getpid()}-{id(self)}.tmp")
        try:
            with open(draft, "w", encoding="utf-8") as file:
                json.dump(state, file)
                file.flush()
                os.fsync(file.fileno())
            os.replace(draft, self.path)
        finally:
            draft.unlink(missing_ok=True)

    def _give_up(self, error: Exception) -> None:
        logger.warning("%s runs without a checkpoint: %s", self.name, error)
        self.active = False
        self.clear()

    def _surroundings(self, lists: Sequence[Any]) -> str:
        """A digest of all that a step must leave as it was."""
        kept = [(each or [])[:size] for each, size in zip(lists, self.sizes)]
        return self._digest([*self.inputs, [self.item], kept], hidden=self.lists)

    def _digest(self, values: Sequence[Any], hidden: Sequence[Any] = ()) -> str:
        seen: dict[tuple[int, bool], tuple[int, Any]] = {}

        def describe(value: Any, is_item: bool = False) -> Any:
            if value is None or isinstance(value, _SCALARS):
                return repr(value)
            if isinstance(value, (type, FunctionType, BuiltinFunctionType)):
                return value.__qualname__
            if any(value is each for each in hidden):
                return "..."
            if (id(value), is_item) in seen:
                return seen[id(value), is_item][0]
            seen[id(value), is_item] = len(seen), value
            if isinstance(value, Mapping):
                return {"pairs": [[describe(key), describe(each, is_item)] for key, each in value.items()]}
            if isinstance(value, (set, frozenset)):
                return {"set": sorted(self._digest([[each]]) for each in value)}
            if isinstance(value, Sequence):
                return [describe(each, is_item=True) for each in value]
            if hasattr(type(value), "__array__") and hasattr(value, "shape"):  # NumPy, pandas and their like
                return describe([list(getattr(value, "columns", ())), value.__array__().tolist()])
            own = _attributes(value, is_item)
            is_data = is_item or is_dataclass(value) or isinstance(value, (Namespace, SimpleNamespace))
            names = [name for name in own if is_data or name in self.fields]
            return {type(value).__qualname__: [[n, describe(own[n], is_item and _is_record(own[n]))] for n in names]}

        return hashlib.sha256(json.dumps([describe(value) for value in values]).encode()).hexdigest()[:32]


def _attributes(value: Any, is_item: bool) -> dict[str, Any]:
    slots = getattr(type(value), "__slots__", ())
    if is_item and not slots and not hasattr(value, "__dict__"):
        if " at 0x" in repr(value):
            raise TypeError(f"one {type(value).__name__} cannot be told from another")
        return {"repr": repr(value)}
    return {**{name: getattr(value, name, None) for name in slots}, **getattr(value, "__dict__", {})}


def _is_record(value: Any) -> bool:
    """Dicts, dataclasses and Pydantic models compare by value. Clients and connections do not."""
    return any("__eq__" in vars(kind) for kind in type(value).__mro__[:-1])


def _is_json(value: Any) -> bool:
    if type(value) is list:
        return all(map(_is_json, value))
    if type(value) is dict:
        return all(type(key) is str and _is_json(each) for key, each in value.items())
    return value is None or type(value) in (str, int, bool) or (type(value) is float and math.isfinite(value))
