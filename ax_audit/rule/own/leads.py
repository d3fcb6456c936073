"""A second look for a resume, from the store's side: the reads that no step was seen to depend on."""

from collections import Counter

from ax_audit.catalog.lookup import named
from ax_audit.database import lazy, memo
from ax_audit.effects.keys import text_of
from ax_audit.effects.program import Program
from ax_audit.effects.touches import Touch
from ax_audit.flow.code import Scope, Site
from ax_audit.flow.expressions import is_this
from ax_audit.resolve.calls import Chain
from ax_audit.rule.own.contents import is_deep, is_fresh, is_settings, stepping
from ax_audit.rule.own.deciders import Decider, Role
from ax_audit.rule.own.pairing import columns_set, tables_of
from ax_audit.rule.own.pairs import Pair, Pairs
from ax_audit.rule.own.records import has_result
from ax_audit.rule.own.trails import Trail, is_given_reply, reads_in, tested_on_the_way, trail_of
from ax_audit.rule.own.watchers import watchers
from ax_audit.runs.run import Run
from ax_audit.syntax.facts import Expr

# How many of a run's writes, nearest first, have the reads beside them looked at.
MOST_STORES = 30


class Leads:
    """To be asked only when `pairs` has made all of its searches."""

    def __init__(self, program: Program, run: Run, pairs: Pairs) -> None:
        self._program = program
        self._run = run
        self._pairs = pairs
        self.pairs = memo(self._find_pairs)
        self._records = memo(lambda write, _: self._find_is_record(write))

    @lazy
    def reads(self) -> list[Touch]:
        """Those of the run's stores, in the modules of its writes, of the run and of its callers."""
        program, run, pairs = self._program, self._run, self._pairs
        writes = [write for write, in_tool in pairs.writes if not in_tool and _is_told_apart(program, write)]
        scopes = [run.scope, *(site.scope for site in program.calls.callers(run.scope))] if writes else []
        scopes += (site.scope for write in writes[:MOST_STORES] for site in write.sites)
        reads = (each for module in dict.fromkeys(each.module for each in scopes) for each in reads_in(program, module))
        found = [read for read in reads if pairs.beside(read)]
        found = [read for read in found if read.tables or not self._is_answered(read)]
        # What is read for very many callers alike is a cache of everything.
        counts = Counter(read.site for read in found)
        return [read for read in found if counts[read.site] <= MOST_STORES]

    def trail(self, read: Touch, role: Role) -> Trail:
        trail = trail_of(self._program, read.sites, self._run.scope, role is not Role.HISTORY)
        self._pairs.stops.extend(filter(None, [trail.stop]))
        return trail

    def deciding(self, exprs: dict[Role, list[Expr]], scope: Scope, chain: Chain = ()) -> list[Pair]:
        return [
            pair
            for role, used in exprs.items()
            for pair in (self.pairs(role) if used else ())
            if self._pairs.may_keep(pair.write, role, chain) and self.trail(pair.read, role).holds(scope, *used)
        ]

    def restoring(self, step: Site) -> list[Pair]:
        """`chat.send(text)` is given no history, but its object both records the turns and is made from that record."""
        program = self._program
        is_other = step.receiver is not None and not is_this(step.receiver)
        methods = [each for each in program.calls.callees(step).functions if each.owner] if is_other else []
        return [
            pair
            for pair in (self.pairs(Role.HISTORY) if methods else ())
            if pair.write in self._pairs.made_by(step)
            if any(self.trail(pair.read, Role.HISTORY).is_state_of(each) for each in methods)
        ]

    def _find_pairs(self, role: Role) -> list[Pair]:
        """The pairs that the reads would make with a write of results, if they decided a step in this way."""
        writes, beside = self._pairs.writes, self._pairs.beside
        reads = (read for read in self.reads if any(self._is_record(writes[at].touch) for at in beside(read)))
        found = (self._pairs.of(each) for read in reads if (each := self._as_decider(read, role)))
        return [pair for pairs in found for pair in pairs if not _tests_folder(pair) and self._is_record(pair.write)]

    def _as_decider(self, read: Touch, role: Role) -> Decider | None:
        pairs = self._pairs
        if read.access.kind == "table" and role is not Role.HISTORY:
            writes = (pairs.writes[at].touch for at in pairs.beside(read))
            if columns := {column for write in writes for column in columns_set(self._program, write) or ()}:
                columns &= tested_on_the_way(self._program, self._run.scope)
                tested = sorted(columns and columns & self.trail(read, role).tested)
                return Decider(read, tuple(tested), Role.TEST) if tested else None
        elif role is Role.WORK:
            # A work list that is just a file's content is plain to see, so one at the end of a trail was filtered.
            role = Role.TEST
        return None if self._is_answered(read) else Decider(read, (), role)

    def _is_answered(self, read: Touch) -> bool:
        """Whether a read was seen to reach a step, and made no pair."""
        return read.site in self._pairs.reached and read.site not in self._pairs.paired

    def _is_record(self, write: Touch) -> bool:
        return self._records(write, write.sites)

    def _find_is_record(self, write: Touch) -> bool:
        program, run = self._program, self._run
        is_far = program.writes.is_remote(write) or is_deep(stepping(program, write))
        if is_far or not _is_told_apart(program, write) or is_fresh(write):
            return False
        return (
            write.sites[0].scope in watchers(program, run)
            or has_result(program, run, write)
            or any(is_given_reply(program, site) for site in stepping(program, write)[-1:])
        )


def _tests_folder(pair: Pair) -> bool:
    """That a write's folder exists says nothing of the work in it."""
    folders = {text_of(key).rpartition("/")[0] for key in pair.write.keys}
    return named("presence-tests", pair.read.site.name) and not folders.isdisjoint(map(text_of, pair.read.keys))


def _is_told_apart(program: Program, write: Touch) -> bool:
    """Whether a store has a name. Any two unknown files look alike, such as all that an agent edits."""
    if write.access.kind == "table":
        return bool(tables_of(program, write)) and not is_settings(write)
    is_named = any(char.isalpha() for key in write.keys for char in text_of(key))
    return (is_named or write.access.kind not in ("file", "backend")) and not is_settings(write)
