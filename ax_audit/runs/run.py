"""A place that drives several steps."""

from dataclasses import dataclass, field
from typing import Literal

from ax_audit.catalog.lookup import named
from ax_audit.flow.code import Scope, Site
from ax_audit.flow.expressions import spell
from ax_audit.flow.graph import Loop
from ax_audit.model import Kind, Place
from ax_audit.runs.frameworks.setups import Setup
from ax_audit.runs.reasons import Reason
from ax_audit.syntax.facts import Block, Expr

Form = Literal["for", "while", "fan-out", "recursion", "sequence", "framework", "client"]


@dataclass(eq=False)
class Run:
    """`sites` are the calls of `scope` that each pass makes, and `steps` those of them that take a step.

    `start` and `end` span the run with the functions written inside it. `source` is what a loop iterates over or
    tests, and `again` the calls by which a recursion repeats. `guard` is why the run is skipped.
    """

    form: Form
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
    loop: Loop | None = None
    setup: Setup | None = None
    guard: Reason | None = None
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

    @property
    def first_node(self) -> int:
        """Where each pass starts."""
        return self.loop.head if self.loop else self.sites[0].node if self.form == "fan-out" else 0

    @property
    def last_node(self) -> int:
        return self.loop.latch if self.loop else self.scope.graph.end

    def holds(self, at: int) -> bool:
        return self.start <= at <= self.end

    def scopes(self) -> list[Scope]:
        """The run's scope, and the functions written inside the run."""
        # A script's top level is not made of the functions that it defines.
        children = self.scope.children if self.scope.parent or self.form != "sequence" else ()
        return [self.scope, *(each for child in children if self.holds(child.body.start) for each in child.family())]

    def all_sites(self) -> list[Site]:
        return self.sites + [site for scope in self.scopes()[1:] for site in scope.sites]

    def gathers(self) -> list[Site]:
        """The calls around the run, or after it, that wait for many jobs."""
        calls = (site for site in self.scope.sites if named("gathers", site.name) and site.call.end >= self.end)
        return [site for site in calls if not self.start < site.call.start < self.end]

    def longest_path(self, sites: list[Site]) -> list[Site]:
        """The most of these calls that one pass makes."""
        return longest_path(self.scope, sites, self.first_node)


def longest_path(scope: Scope, sites: list[Site], start: int = 0) -> list[Site]:
    by_node = {site.node: site for site in sites if site.scope is scope}
    return [by_node[node] for node in scope.paths.longest(by_node, start)]


def at_block(form: Form, scope: Scope, block: Block, header: str, sites: list[Site], steps: list[Site]) -> Run:
    return Run(form, scope, block.start, block.end, block.line, block.column, block.end_line, header, sites, steps)


def at_call(form: Form, site: Site) -> Run:
    call = site.call
    column = call.column if call.name_line == call.line else 1
    header = f"{spell(site.scope.module.facts, call.callee, 8 if form == 'fan-out' else 2)}(...)"
    return Run(form, site.scope, call.start, call.end, call.name_line, column, call.end_line, header, [site], [site])
