"""Counts answered requests as steps, holds those past the limit, and knows the repeats. Threads share it."""

import threading
import time
from collections.abc import Callable
from dataclasses import dataclass

from ax_audit.drill.endpoint.likeness import Comparison, Likeness
from ax_audit.drill.endpoint.wire import Reply, tokens
from ax_audit.drill.transcript import Step

# A program that asks again has had its chance to save, but for a write in the background.
_SECONDS_AFTER_NEXT_REQUEST = 1.0
_SECONDS_WITHOUT_REQUEST = 5.0
_SECONDS_TO_SETTLE = 2.0
_TWINS = "some requests of the first run were identical, so a new one may have been counted as a repeat"
_LOOSE = "some repeats differ from the first run's request in what looks like a timestamp or a random id"


@dataclass(frozen=True, slots=True, eq=False)
class Ticket:
    """Leave to answer one request. A repeat has the name and the reply of the step that it repeats."""

    request: Likeness
    name: str | None = None
    reply: Reply | None = None


class Ledger:
    """Steps are numbered in the order of their replies. `limit` is how many the first run gets."""

    def __init__(self, limit: int | None) -> None:
        self.steps: list[Step] = []
        self._limit = limit
        self._changed = threading.Condition()
        self._comparison = Comparison()
        self._is_first_run = True
        self._open: set[Ticket] = set()
        self._numbered = 0
        self._replies: dict[str, Reply] = {}
        self._unrepeated: dict[str, Likeness] = {}
        self._repeated: list[Reply] = []
        self._last_step_at = time.monotonic()
        self._held_at: float | None = None
        self.notes: dict[str, None] = {}

    def admit(self, request: Likeness, client_left: Callable[[], bool]) -> Ticket | None:
        """Waits while the request is held. None if its sender has given up, or has been killed since."""
        with self._changed:
            if came_in_first_run := self._is_first_run:
                self._comparison.see_in_first(request)
                while self._is_first_run and self._limit and len(self.steps) + len(self._open) >= self._limit:
                    self._held_at = self._held_at or time.monotonic()
                    self._changed.wait()
            if came_in_first_run != self._is_first_run or client_left():
                return None
            ticket = Ticket(request) if self._is_first_run else self._second_run_ticket(request)
            self._open.add(ticket)
            return ticket

    def _second_run_ticket(self, request: Likeness) -> Ticket:
        self._comparison.see_in_second(request)
        if name := self._comparison.find(request, self._unrepeated):
            if self._unrepeated[name] != request:
                self.notes[_LOOSE] = None
            return Ticket(self._unrepeated.pop(name), name, self._replies[name])
        return Ticket(request)

    def settle(self, ticket: Ticket, reply: Reply | None) -> None:
        """`reply` is None unless the client got a whole answer."""
        with self._changed:
            if ticket not in self._open:
                return
            self._open.remove(ticket)
            self._changed.notify_all()
            if reply:
                now = time.monotonic()
                self.steps.append(Step(self._enter(ticket, reply), now - self._last_step_at))
                self._last_step_at = now
            elif ticket.name:
                self._unrepeated[ticket.name] = ticket.request

    def _enter(self, ticket: Ticket, reply: Reply) -> str:
        if ticket.name:
            self._repeated.append(reply)
            return ticket.name
        self._numbered += 1
        name = str(self._numbered)
        if self._is_first_run:
            if ticket.request in self._unrepeated.values():
                self.notes[_TWINS] = None
            self._unrepeated[name], self._replies[name] = ticket.request, reply
        return name

    def kill_is_due(self) -> bool:
        with self._changed:
            if not self._is_first_run or not self._limit or len(self.steps) < self._limit:
                return False
            if self._held_at is None:
                return time.monotonic() > self._last_step_at + _SECONDS_WITHOUT_REQUEST
            return time.monotonic() > max(self._held_at, self._last_step_at) + _SECONDS_AFTER_NEXT_REQUEST

    def end_run(self) -> list[Step]:
        """The steps of the run that has just ended. A program can exit before its last reply is entered here."""
        with self._changed:
            self._changed.wait_for(lambda: not self._open, _SECONDS_TO_SETTLE)
            steps, self.steps = self.steps, []
            self._open.clear()
            self._is_first_run = False
            self._last_step_at = time.monotonic()
            self._changed.notify_all()
            return steps

    @property
    def repeated_tokens(self) -> int | None:
        """None if any repeated reply gives no usage: a part of the sum would pass for the whole."""
        counts = [tokens(reply) for reply in self._repeated]
        return None if None in counts else sum(filter(None, counts))
