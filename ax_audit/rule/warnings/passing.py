"""A run that has passed, with what several warnings ask about it."""

from collections.abc import Iterable
from dataclasses import replace

from ax_audit.catalog.lookup import named
from ax_audit.database import lazy
from ax_audit.effects.keys import Template
from ax_audit.effects.program import Program
from ax_audit.effects.sources import Sources
from ax_audit.effects.touches import Touch
from ax_audit.effects.writes import Write
from ax_audit.flow.code import Site
from ax_audit.flow.expressions import last_name
from ax_audit.resolve.origins import Frame
from ax_audit.rule.frameworks.lasting import keys_given
from ax_audit.rule.outcome import Outcome
from ax_audit.rule.own.between import between
from ax_audit.rule.own.checkpoints import Checkpoints
from ax_audit.rule.own.contents import is_result, sources_of
from ax_audit.rule.own.deciders import Decider, skips, tested
from ax_audit.rule.own.pairing import is_same_store
from ax_audit.runs.frameworks.options import Options
from ax_audit.runs.passes import Pass, pass_of
from ax_audit.runs.reasons import Reason
from ax_audit.runs.run import Run
from ax_audit.syntax.facts import Const, Expr, Items, Record


class Passing:
    def __init__(self, program: Program, run: Run, outcome: Outcome) -> None:
        self.program = program
        self.run = run
        self.outcome = outcome
        self.scopes = set(run.scopes())

    def warn(self, reason: Reason, subject: str = "", site: Site | None = None, write: Touch | None = None) -> Outcome:
        outcome = self.outcome
        # Of a file that is filled and then renamed into place, the rename names the store.
        write = write or next((each for each in outcome.writes if each.access.moves), outcome.write)
        return replace(outcome, reason=reason, subject=subject, site=site or outcome.site, write=write)

    @property
    def each(self) -> Pass:
        return pass_of(self.program, self.run)

    @lazy
    def writes(self) -> list[Write]:
        """What a run that its own code spells out writes between its steps, to any store."""
        return [] if self.run.setup else list(self.program.writes.under(between(self.program, self.run)))

    def saves(self, site: Site) -> list[Touch]:
        """The writes to the checkpoint that a call makes."""
        found = (write for write, _ in self.program.writes.under([site]))
        return [write for write in found if any(self.is_same(write, each) for each in self.outcome.writes)]

    def is_same(self, write: Touch, other: Touch) -> bool:
        return is_same_store(self.program, write, other)

    @lazy
    def is_only_state(self) -> bool:
        """Whether no other store gives a restart the results back: other files, or rows that hold more than a count."""
        read = self.outcome.read
        others = [each for each in self.writes if read and not self.is_same(each.touch, read)]
        resumed = Checkpoints(self.program, self.run, others).resumed()
        return not any(
            write.access.kind == "file" or any(map(is_result, sources_of(self.program, write)))
            for write in (resumed.writes if resumed else ())
        )

    @lazy
    def locations(self) -> list[list[Template]]:
        """For each thing that says where the checkpoint is, the templates that it may spell."""
        program, outcome = self.program, self.outcome
        if outcome.write and outcome.read:
            return [list(outcome.read.keys or outcome.write.keys), program.touches.location(outcome.write.access)]
        if self.run.setup and outcome.site:
            return keys_given(program, Options(program, [outcome.site], anything=True))
        return []

    @lazy
    def _hops(self) -> list[tuple[Site, Run | None]]:
        """The calls that lead down to the steps, each with the run if it is the run's own."""
        run, steps = self.run, self.program.steps
        hops = dict.fromkeys(hop for step in run.steps for hop in steps.path(step))
        return [(hop, run if hop.scope is run.scope else None) for hop in hops]

    @lazy
    def tests(self) -> list[tuple[Expr, Frame]]:
        """The work list and the tests by which a step is left out."""
        found = [(each.test, hop.scope) for hop, run in self._hops for each in skips(self.program, hop, run)]
        found += [(self.run.source, self.run.scope)] if self.run.source else []
        return [(test, Frame(scope, is_sealed=True)) for test, scope in dict.fromkeys(found)]

    def deciders(self, within_run: bool = False) -> list[Decider]:
        """How those tests use the checkpoint. `within_run` leaves out the tests in the functions that the run calls."""
        hops = (each for each in self._hops if not within_run or each[0].scope in self.scopes)
        return [each for hop in hops for each in tested(self.program, *hop) if each.read in self.outcome.reads]

    def reads_among(self, sources: Sources) -> list[Touch]:
        return [each.what for each in self.program.suppliers.settled(sources) if isinstance(each.what, Touch)]

    def is_restored(self, exprs: Iterable[Expr], frame: Frame) -> bool:
        """Whether expressions depend on what the resume reads."""
        reads = self.reads_among(self.program.dependence.all(exprs, frame.scope))
        return any(read in self.outcome.reads for read in reads)

    def written_at(self, touch: Touch) -> Site | None:
        """The call in the run's own text that leads to a read or write."""
        own = [site for site in touch.sites if site.scope in self.scopes]
        # A step may call the run's function again, and reach a write in a part of it that is not the run.
        return next((site for site in reversed(own) if self.run.holds(site.call.start)), own[0] if own else None)

    def sites_beside(self, site: Site) -> list[Site]:
        """The other calls that one pass makes in the function of this one."""
        sites = self.run.sites if site.scope is self.run.scope and site in self.run.sites else site.scope.sites
        return [each for each in sites if each is not site]

    def awaits_commit(self, site: Site, until: Site) -> bool:
        """Whether a write takes effect only together with what a later call does."""
        commits = [each for each in self.sites_beside(site) if each.name == "commit" and precedes(site, each)]
        if commits:
            return not any(precedes(each, until) for each in commits)
        blocks = site.scope.blocks_around(site.call.block)
        managers = site.scope.sites_in(*(block.test for block in blocks if block.kind == "with"))
        return any(named("transactions", name) for name in [last_name(site.receiver), *(at.name for at in managers)])


def precedes(site: Site, later: Site) -> bool:
    """Whether one call can be followed by another of its function, in the same pass."""
    return site.scope is later.scope and site is not later and site.scope.paths.leads_to(site.node, later.node)


def is_certain(sites: Iterable[Site]) -> bool:
    """Whether each of these calls is made whenever its function returns."""
    return all(site.scope.paths.dominates(site.node, site.scope.graph.end) for site in sites)


def is_literal(expr: Expr | None) -> bool:
    if isinstance(expr, Record):
        return not expr.rest and all(map(is_literal, expr.fields.values()))
    return all(map(is_literal, expr.items)) if isinstance(expr, Items) else expr is None or isinstance(expr, Const)
