"""A place that drives several steps, and what came of judging it."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from ax_audit.model import Kind, Place, Survives
from ax_audit.program.code import Scope, Site
from ax_audit.program.stores import Touch
from ax_audit.syntax.facts import Block, Expr

if TYPE_CHECKING:
    from ax_audit.catalog.schema import Library
    from ax_audit.durability.setups import Setup


@dataclass(eq=False)
class Run:
    """`sites` are the calls of `scope` that each pass makes, and `steps` those of them that take a step.

    `form` is `for`, `while`, `fan-out`, `recursion`, `sequence`, `framework` or `client`. `start` and `end` span the
    run with the functions written inside it. `source` is what a loop iterates over or tests, and `again` the calls by
    which a recursion repeats. `guard` is why the run is skipped.
    """

    form: str
    scope: Scope
    start: int
    end: int
    line: int
    column: int
    end_line: int
    header: str
    sites: list[Site]
    steps: list[Site]
    source: Expr | None = None
    block: Block | None = None
    setup: Setup | None = None
    guard: str = ""
    bound: int | None = None
    again: list[Site] = field(default_factory=list)

    @property
    def kind(self) -> Kind:
        match self.form:
            case "sequence" | "framework" | "client":
                return self.form
        return "loop"

    @property
    def place(self) -> Place:
        return Place(self.scope.module.path, self.line)

    def holds(self, at: int) -> bool:
        return self.start <= at <= self.end

    def scopes(self) -> Iterator[Scope]:
        """The run's scope, and the functions written inside the run."""
        yield self.scope
        # A script's top level is not made of the functions that it defines.
        if self.scope.parent or self.form != "sequence":
            yield from (
                each for child in self.scope.children if self.holds(child.body.start) for each in child.family()
            )

    def all_sites(self) -> list[Site]:
        return self.sites + [site for scope in self.scopes() if scope is not self.scope for site in scope.sites]

    def blocks_around(self, scope: Scope, block: int) -> list[Block]:
        """The blocks around a place that lie inside the run, innermost first."""
        around = scope.blocks_around(block)
        return [each for each in around if each is not self.block and self.start <= each.start and each.end <= self.end]


def at_block(form: str, scope: Scope, block: Block, header: str, sites: list[Site], steps: list[Site]) -> Run:
    return Run(form, scope, block.start, block.end, block.line, block.column, block.end_line, header, sites, steps)


@dataclass(eq=False)
class Outcome:
    """A reason of the rule, with its evidence. `subject` is the variable or call that the reason is about."""

    reason: str
    write: Touch | None = None
    read: Touch | None = None
    writes: list[Touch] = field(default_factory=list)
    reads: list[Touch] = field(default_factory=list)
    library: Library | None = None
    subject: str = ""
    site: Site | None = None
    survives: Survives = "crash"
    by_name: bool = False
    advice: str = ""
    outer: Run | None = None
