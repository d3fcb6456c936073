"""Lets a loop continue after an interruption. Added by `ax-audit fix`, and yours to edit.

Progress is one file per run, in $CHECKPOINT_DIR or ./.checkpoints. Delete the file to start over.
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

VERSION = 2
_VALUES_PER_STEP = 200
_SCALARS = (str, bytes, bytearray, Number, Enum, PurePath, date, time, timedelta, UUID, range)

logger = logging.getLogger(__name__)


class Checkpoint:
    """The progress of one loop, which only a run with the same name, items and inputs resumes.

    Plain data counts by value. Any other object counts by its type and those of its attributes named in `fields`,
    or by all of them if none is named.
    """

    def __init__(self, name: str, items: Any = None, inputs: Sequence[Any] = (), fields: Sequence[str] = ()) -> None:
        self.name, self.inputs, self.fields = name, [items, *inputs], fields
        self.ordered = not isinstance(items, (set, frozenset))  # a set has another order in each process
        self.active = True
        self.step = ""
        self.done: dict[str, list[list[Any]]] = {}
        self.is_written, self.is_thorough = False, True
        self.described, self.credit, self.start = 0, 0, ""
        try:
            folder = Path(os.environ.get("CHECKPOINT_DIR") or ".checkpoints").absolute()
            self.first_path = folder / f"{self._digest([name, *self.inputs])}.json"  # of version 1
            settings = self._digest([self._settings(each) for each in inputs])
            self.path = folder / f"{self.first_path.stem}-{settings[:16]}.jsonl"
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
            # Digesting everything at every step would take ever longer, so a large run does it now and then.
            self.credit += _VALUES_PER_STEP
            self.start = "" if self.is_thorough and self.credit > 0 else self.start
            self.is_thorough = self.credit > 0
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
            self._write()
        except Exception as error:
            self._give_up(error)

    def clear(self) -> None:
        """Forget the run, so that the next one starts from the beginning."""
        for name in ("path", "first_path"):
            with suppress(AttributeError, OSError):
                getattr(self, name).unlink()

    def _load(self) -> dict[str, list[list[Any]]]:
        path, version = (self.path, VERSION) if os.path.exists(self.path) else (self.first_path, 1)
        if not os.path.exists(path):
            return {}
        with suppress(ValueError, TypeError, KeyError, AttributeError):
            text = path.read_text(encoding="utf-8")
            # What follows the last line break is a line that a kill cut short.
            state, *steps = map(json.loads, [text] if version == 1 else text.split("\n")[:-1])
            done = dict(state["done"] if version == 1 else steps)
            if state["version"] == version and all(type(values) is list for step in done.values() for values in step):
                return done
        logger.warning("%s starts over: %s is damaged or of another version", self.name, path)
        return {}

    def _write(self) -> None:
        """Add a line for the step. The first save writes the file anew, beside it and then in its place."""
        is_new = not (self.is_written and self.path.exists())
        head = {"version": VERSION, "name": self.name}
        lines = [head, *self.done.items()] if is_new else [[self.step, self.done[self.step]]]
        self.path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        draft = self.path.with_suffix(f".{os.getpid()}-{id(self)}.tmp")
        try:
            with open(draft if is_new else self.path, "a", encoding="utf-8") as file:
                file.write("".join(f"{json.dumps(line)}\n" for line in lines))
                file.flush()
                os.fsync(file.fileno())
            if is_new:
                os.replace(draft, self.path)
                self.first_path.unlink(missing_ok=True)
        finally:
            draft.unlink(missing_ok=True)
        self.is_written = True

    def _give_up(self, error: Exception) -> None:
        logger.warning("%s runs without a checkpoint: %s", self.name, error)
        self.active = False
        self.clear()

    def _surroundings(self, lists: Sequence[Any]) -> str:
        """A digest of all that a step must leave as it was."""
        sizes = [min(len(each or []), size) for each, size in zip(lists, self.sizes)]
        if not self.is_thorough:
            return self._digest([[self.item], sizes], hidden=self.lists)
        self.described = 0
        inputs = self._digest(self.inputs, hidden=self.lists)
        self.start = self.start or inputs
        if inputs != self.start:
            raise ValueError("a step changed the loop's input, which a resume could not repeat")
        digest = self._digest([[self.item], [(each or [])[:size] for each, size in zip(lists, sizes)]], self.lists)
        self.credit = min(0, _VALUES_PER_STEP - self.described)
        return digest

    def _settings(self, value: Any, depth: int = 0) -> Any:
        """All the attributes of an object, such as an agent, of which `fields` names none."""
        own = {} if isinstance(value, (type, *_SCALARS)) else getattr(value, "__dict__", {})
        named = [own[name] for name in own if name in self.fields]
        return [self._settings(each, depth + 1) for each in named if depth < 3] if named else dict(own)

    def _digest(self, values: Sequence[Any], hidden: Sequence[Any] = ()) -> str:
        seen: dict[tuple[int, bool], tuple[int, Any]] = {}

        def describe(value: Any, is_item: bool = False) -> Any:
            self.described += 1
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
