"""One loop in its file: what it does, what comes before it, and the functions of the file that it reaches."""

import re
from collections.abc import Iterator
from functools import cached_property

from ax_audit.fix import names
from ax_audit.fix.assignments import Assignments
from ax_audit.fix.outline import Function, Loop, Outline, Span, Use, Variable, enclosing, inside
from ax_audit.flow.code import Module


class Scene:
    def __init__(self, outline: Outline, module: Module, loop: Loop) -> None:
        self.outline, self.loop, self.function = outline, loop, loop.scope.function
        self.span = loop.statement.span
        self.body = Span(loop.opens, loop.closes or loop.statements.end)
        self.uses = outline.within(self.body)
        self.targets = {use.variable for use in loop.targets}
        self.jumps = [
            jump for jump in outline.jumps if jump.function is self.function and self.body.holds(jump.statement.span)
        ]
        self.assignments = Assignments(module, outline, loop)
        self.receiver = next((each.receiver for each in enclosing(self.function) if each.receiver), "")
        self.methods = next((each.siblings for each in enclosing(self.function) if each.receiver), {})
        self.logs = [use.span for use in outline.uses if use.how == "call" and is_display(use.path[:-1] or use.path)]

    @cached_property
    def assigned(self) -> set[Variable | None]:
        """The variables that a pass gives a value, its own locals included."""
        return {use.variable for use in self.uses if use.how in ("bind", "update")} - {None}

    @cached_property
    def helpers(self) -> list[Function]:
        """The functions and methods of this file that a pass can reach."""
        found: list[Function] = []
        pending = list(self.uses)
        while pending:
            helper = self.callee(pending.pop())
            is_apart = helper and not helper.span.holds(self.span) and not self.span.holds(helper.span)
            if helper and helper not in found and (is_apart or helper is self.function):
                found.append(helper)
                pending += self.outline.within(helper.span)
        wholes = set(found) - {self.function}
        return [helper for helper in found if wholes.isdisjoint(enclosing(helper.parent))]

    def callee(self, use: Use) -> Function | None:
        if self.is_receiver(use) and len(use.path) > 1:
            return self.methods.get(use.path[1])
        return use.variable.function if use.variable and len(use.path) == 1 else None

    def is_receiver(self, use: Use) -> bool:
        """Whether the use starts at `self` or `this` of the loop's own class."""
        owner = use.variable.scope.function if use.variable else None
        return owner is not None and owner.receiver == use.path[0] and owner.siblings is self.methods

    def shared_uses(self) -> Iterator[tuple[Function, Use]]:
        """What the helpers do with variables that outlive their call."""
        for helper in self.helpers:
            for use in self.outline.within(helper.span):
                if helper in enclosing(use.scope.function) and self.outlives(helper, use):
                    yield helper, use

    def outlives(self, helper: Function, use: Use) -> bool:
        return use.variable is not None and (self.is_receiver(use) or not helper.span.holds(use.variable.scope.span))

    def is_private(self, variable: Variable | None) -> bool:
        """Whether the variable belongs to a block or function within the loop."""
        return variable is not None and variable.scope is not self.loop.scope and self.span.holds(variable.scope.span)

    def origins(self, use: Use, depth: int = 1) -> list[Use]:
        """Where the first `depth` parts of the path are given a value, outside the loop."""
        return [
            other
            for other in self.outline.uses
            if other.value
            and other.path == use.path[:depth]
            and other.how in ("bind", "assign")
            and not self.span.holds(other.span)
            and (other.variable is use.variable or (self.is_receiver(use) and self.is_receiver(other)))
            and (other.span.start < self.span.start or other.scope.function is not self.function)
        ]

    def origin_text(self, use: Use, depth: int = 1) -> str:
        return "\n".join(self.outline.source(origin.value) for origin in self.origins(use, depth))

    def comes_from(self, use: Use, pattern: re.Pattern[str]) -> bool:
        """Whether the value is made, at any remove, by an expression that matches."""
        pending, seen = [use], set()
        while pending:
            current = pending.pop()
            for origin in self.origins(current, 2 if self.is_receiver(current) else 1):
                if origin not in seen and not (origin.variable and origin.variable.function):
                    seen.add(origin)
                    text = self.outline.source(origin.value)
                    if pattern.search(text) and not names.TODAY.search(text):
                        return True
                    # A stateful object is not passed on to all that is computed from it, but a fresh id is.
                    pending += self.outline.within(origin.value) if pattern is names.FRESH else []
        return False

    def is_logged(self, use: Use) -> bool:
        return inside(self.logs, use)

    def at(self, use: Use) -> str:
        return f"line {self.outline.line(use.span.start)}"


def is_display(path: tuple[str, ...]) -> bool:
    return any(names.DISPLAY.fullmatch(part.lstrip("_#")) for part in path)
