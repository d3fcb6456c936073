"""Weighs a run's own checkpoint: which of its steps a restart would not take again, and what it saves in vain."""

import itertools
from collections.abc import Iterable

from ax_audit.database import closure
from ax_audit.effects.program import Program
from ax_audit.effects.touches import Touch
from ax_audit.effects.writes import Write
from ax_audit.flow.code import Scope, Site
from ax_audit.model import Place
from ax_audit.resolve.calls import Chain, Way
from ax_audit.resolve.links import NODE
from ax_audit.rule.guards.shapes import always_steps, in_inner_loop
from ax_audit.rule.outcome import Outcome
from ax_audit.rule.own.contents import is_seed, is_volatile
from ax_audit.rule.own.deciders import (
    Role,
    Uses,
    history_in,
    is_sent_in,
    left_out,
    loaded_for,
    loaded_instead,
    refused_by,
    tests_at,
    tests_of,
)
from ax_audit.rule.own.leads import Leads
from ax_audit.rule.own.options import is_switched_off
from ax_audit.rule.own.pairs import Pair, Pairs
from ax_audit.rule.own.records import best_record, has_result
from ax_audit.rule.own.transports import cache_writes, not_replayed, replaying
from ax_audit.rule.own.unread import marked_rows, memoised
from ax_audit.runs.frameworks.graphs import graph_of
from ax_audit.runs.passes import pass_of
from ax_audit.runs.reasons import Reason
from ax_audit.runs.run import Run
from ax_audit.syntax.facts import Expr

# How many of the functions inside a run's steps are searched for a cache.
MOST_INSIDE = 100


class Checkpoints:
    """`writes` are those made between one step and the next."""

    def __init__(self, program: Program, run: Run, writes: Iterable[Write]) -> None:
        self._program = program
        self._run = run
        self._pass = pass_of(program, run)
        self._cached = cache_writes(program, program.calls.link(run.scope.module))
        made = (each for each in writes if each.touch.site not in self._cached and not is_seed(program, each.touch))
        self.writes = [each for each in made if not is_switched_off(program, each.touch)]
        self._pairs = Pairs(program, run, self.writes)
        self._leads = Leads(program, run, self._pairs)
        self.stops = self._pairs.stops
        self._kept: dict[tuple[Scope, Chain], list[Pair]] = {}
        self._own: dict[Site, list[Pair]] = {}
        self._on_trails = False

    def resumed(self, transcripts: Iterable[Uses] = ()) -> Outcome | None:
        """A run resumes if a restart skips most of its steps, or gives them their history back."""
        program, run = self._program, self._run
        steps = self._steps_of(run.steps)
        found = self._paired(steps, transcripts) if self.writes or self._cached else None
        if found or run.setup:
            return found
        return marked_rows(program, run, steps, self.writes) or memoised(program, steps)

    def _paired(self, steps: list[Site], transcripts: Iterable[Uses]) -> Outcome | None:
        if not (
            pairs := [pair for each in transcripts for pair in self._pairs.deciding(each)]
            or self._enough(steps, ())
            or self._loaded_instead()
            or self._fed_to_node()
            or self._by_trails(steps)
        ):
            return None
        write, read = min(pairs, key=self._rank)
        reason = Reason.VOLATILE_STORE if is_volatile(self._program, write) else Reason.OWN_CHECKPOINT
        writes = list(dict.fromkeys(pair.write for pair in pairs if pair.read == read))
        reads = list(dict.fromkeys(pair.read for pair in pairs if pair.write == write))
        by_name = write.access.by_name or read.access.by_name or self._on_trails
        return Outcome(reason, write, read, writes, reads, by_name=by_name, unkept=self._unkept(steps))

    def _by_trails(self, steps: list[Site]) -> list[Pair]:
        # A trail does not tell where a position starts from what moves it on.
        if self._pass.positions or not any(map(self._leads.pairs, Role)):
            return []
        self._on_trails = True
        self._kept.clear()
        given = self._histories() if self._run.setup else ()
        found = (self._leads.deciding({Role.HISTORY: [expr]}, scope) for expr, scope in given)
        return next(filter(None, found), None) or self._enough(steps, ())

    def _histories(self) -> list[tuple[Expr, Scope]]:
        if setup := self._run.setup:
            return [(expr, frame.scope) for expr, frame in setup.arguments(setup.runner.history)]
        return [(arg, site.scope) for site in self._run.steps for arg in site.arguments if self._pairs.is_conversation]

    def kept_by_client(self) -> Outcome | None:
        """One route hands the stored transcript out, and the run takes its own from a request."""
        program = self._program
        histories = self._histories()
        for write, read in self._leads.pairs(Role.HISTORY) if histories else ():
            for route in self._leads.trail(read, Role.HISTORY).exits[:1]:
                if any(is_sent_in(program, *each) for each in histories):
                    place = Place(route.module.path, route.body.line)
                    return Outcome(Reason.INCOMPLETE, write, read, subject=route.symbol, place=place)
        return None

    def _rank(self, pair: Pair) -> tuple[int, ...]:
        """The run's own write comes before one inside a step, and its own read before another's, or else a read
        beside the write. A file that is staged is written by its rename."""
        program, write = self._program, pair.write
        is_far = not pair.read.site_in(self._run.scope), write.site.scope.module is not pair.read.site.scope.module
        return is_volatile(program, write), sum(map(program.steps.at, write.sites)), not write.access.moves, *is_far

    def _steps_of(self, sites: list[Site]) -> list[Site]:
        return [site for site in sites if self._program.steps.on_model(site)] or sites

    def _loaded_instead(self) -> list[Pair]:
        run = self._run
        return self._pairs.deciding(loaded_instead(self._program, run, self._pass.carried)) if run.loop else []

    def _fed_to_node(self) -> list[Pair]:
        """A graph with one model node is a conversation, and its input is that conversation's history."""
        program, setup = self._program, self._run.setup
        if not setup or not setup.runner.nodes:
            return []
        graph = graph_of(setup)
        nodes = [each for each in graph.functions if any(map(program.steps.on_model, program.steps.taken_in(each)))]
        if sum(map(graph.nodes_of, nodes)) != 1:
            return []
        given = (history_in(program, [expr], frame.scope) for expr, frame in setup.arguments((0,)))
        return [pair for each in given for pair in self._pairs.deciding(each) if pair.write.sites[0].scope in nodes]

    def _enough(self, steps: list[Site], chain: Chain) -> list[Pair]:
        """A cache inside one step does not keep the others. A step that is taken only now and then counts for half."""
        found: dict[Site, list[Pair]] = {}
        for site in steps:
            found[site] = self._keeping((*chain, site))
            # Even if every other step were kept, too many are lost.
            if chain and not any(found.values()) and len(found) >= 2 * (len(steps) - len(found)):
                return []
        if not (kept := [site for site in steps if found[site]]):
            return []
        # The same step with the cache turned off is no other step.
        lost = [site for site in steps if not found[site] and not any(_excludes(site, each) for each in kept)]
        weight = sum(2 if self._is_usual(site, None if chain else self._run) else 1 for site in lost)
        return [pair for site in kept for pair in found[site]] if 2 * len(kept) > weight else []

    def _is_usual(self, site: Site, run: Run | None) -> bool:
        paths, own = site.scope.paths, run if run and run.scope is site.scope else None
        skipping = (other for _, other in paths.deciding(site.node, own.first_node if own else 0))
        rejoins = any(
            paths.normal[other] & paths.normal[site.node] & ~(-1 << (own.last_node if own else site.scope.graph.end))
            for other in skipping
        )
        # The last `if` of a pass rejoins only at its end, as a `continue` does.
        arm = next((each for each in site.scope.blocks_around(site.call.block) if each.kind == "if"), None)
        if own and arm and own.holds(arm.start):
            rejoins |= not all(arm.start <= each.call.start <= arm.end for each in own.steps)
        return ((in_inner_loop(own, site) if own else site.in_loop) or not rejoins) and always_steps(
            self._program, site
        )

    @staticmethod
    def _most(found: Iterable[list[Pair]], count: int) -> list[Pair]:
        """One of the many functions that a call may run says little of the others."""
        pairs: list[Pair] = []
        misses = 0
        for each in found:
            pairs, misses = pairs + each, misses + (not each)
            if 2 * misses > count:
                return []
        return pairs

    def _keeping(self, chain: Chain) -> list[Pair]:
        """What spares a restart the step that a chain of calls ends in: a test on the way to it, or else inside it."""
        program, site = self._program, chain[-1]
        if own := self._own_pairs(chain):
            return own
        if program.steps.direct(site):
            nodes = program.steps.nearest([link.function for link in program.links.of(site) if link.role == NODE])
            return self._most((self._kept_in(node, chain) for node in nodes), len(nodes))
        # Below the run, what a caller passes in is among the ways of the call that hands it over.
        runs = program.calls.runs(site)
        ways = [way for way in program.steps.below(site) if len(chain) == 1 or way.function in runs]
        # Where a call may run any of several functions, a cache that they all share lies on the way to a write.
        is_wide = len(ways) > 2 and len(chain) > 1
        tried = [way for way in ways if not is_wide or way.function in self._pairs.writers]
        found = itertools.chain([[]] * (len(ways) - len(tried)), (self._along(way, chain) for way in tried))
        return self._most(found, len(ways))

    def _along(self, way: Way, chain: Chain) -> list[Pair]:
        inner = [(*chain, *way.through[: at + 1]) for at in range(len(way.through))]
        inner += ((*chain, wrapper) for wrapper in self._program.calls.wrappers(way.function))
        return next(filter(None, map(self._own_pairs, inner)), None) or self._kept_in(way.function, chain + way.through)

    def _kept_in(self, function: Scope, chain: Chain) -> list[Pair]:
        if (key := (function, chain[-2:])) not in self._kept:
            self._kept[key] = []
            if len(self._kept) > MOST_INSIDE:
                self.stops.append(function)
            elif all(site.scope is not function for site in chain):
                steps = [site for site in self._program.steps.taken_in(function) if self._program.steps.is_own(site)]
                # A step in an error handler only stands in for another.
                usual = [site for site in steps if function.paths.leads_to(0, site.node)] or steps
                self._kept[key] = self._enough(self._steps_of(usual), chain)
        return self._kept[key]

    def _own_pairs(self, chain: Chain) -> list[Pair]:
        program, run, site = self._program, self._run, chain[-1]
        is_top = len(chain) == 1 and site.scope is run.scope and run.form != "framework"
        found = self._pairs.deciding(tests_of(program, site, run if is_top else None), chain)
        if not found and self._cached:
            found = [Pair(each.write, each.read) for each in replaying(program, run, site)]
        is_near = self._pairs.is_written_in(site) or (
            site.scope.owner is not None and site.scope.owner is run.scope.owner
        )
        has_history = self._pairs.is_conversation and (is_top or is_near or program.steps.direct(site))
        if not found and has_history:
            found = self._pairs.deciding(history_in(program, site.arguments, site.scope), chain)
        is_writer = site.scope in self._pairs.writers
        if not found and is_writer and run.kind != "framework" and not self._pairs.is_conversation:
            spared = left_out(program, site) if self._pass.has_items and run.kind == "loop" else []
            found = self._pairs.deciding({Role.TEST: [*spared, *loaded_for(program, site)]}, chain)
            found = [pair for pair in found if has_result(program, run, pair.write)]
        if not found and is_writer and len(chain) > 1 and self._pass.has_items:
            found = self._pairs.deciding({Role.TEST: refused_by(program, site, chain[0], run)}, chain)
        if not found and self._on_trails and (is_top or is_near or has_history or is_writer):
            exprs = tests_at(program, site, run if is_top else None)
            exprs[Role.HISTORY] = list(site.arguments) if has_history else []
            found = self._leads.deciding(exprs, site.scope, chain)
            found = found or (self._leads.restoring(site) if is_top and has_history else [])
        self._own[site] = found
        return found

    def _unkept(self, steps: list[Site]) -> set[Site]:
        """The steps, however deep, that lie below no test or history that keeps them."""

        def below(site: Site) -> list[Site]:
            ways = [way for way in self._program.steps.below(site) if not any(map(self._own.get, way.through))]
            inner = (each for way in ways for each in self._program.steps.taken_in(way.function))
            # A conversation that is written in a callback is still one, and its history keeps all of its turns.
            is_turn = self._pairs.is_written_in if self._pairs.is_conversation else lambda _: False
            return [each for each in inner if self._own.get(each) == [] and not is_turn(each)]

        missed = not_replayed(self._program, self._run, steps) if self._cached else []
        return {*closure((site for site in steps if self._own.get(site) == []), below), *missed}

    def progress(self) -> Touch | None:
        """The write that best holds the run's results or position, though nothing reads it back."""
        # A loop that resumes by itself is no step of the sequence around it, and its store is not the sequence's.
        for site in self._run.sites if self.writes and self._run.form == "sequence" else ():
            if self._program.steps.at(site) and site not in self._run.steps:
                self._keeping((site,))
        return best_record(
            self._program,
            self._run,
            [write for write, in_tool in self.writes if not in_tool and write not in self._pairs.read_back],
        )


def _excludes(one: Site, other: Site) -> bool:
    """Whether two calls of one callee stand in different arms of a test."""
    first, second = sorted((one.node, other.node))
    return one.scope is other.scope and one.name == other.name and not one.scope.paths.leads_to(first, second)
