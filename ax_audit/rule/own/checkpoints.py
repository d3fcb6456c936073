"""Weighs a run's own checkpoint: which of its steps a restart would not take again, and what it saves in vain."""

import itertools
from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from ax_audit.catalog.lookup import named
from ax_audit.database import closure, lazy, memo
from ax_audit.effects.dependence import THIS
from ax_audit.effects.keys import role_in, text_of
from ax_audit.effects.program import Program, remembered
from ax_audit.effects.sources import Field, Source
from ax_audit.effects.touches import Touch
from ax_audit.effects.writes import Write
from ax_audit.flow.code import Scope, Site
from ax_audit.flow.expressions import places_in
from ax_audit.resolve.calls import Chain, Way
from ax_audit.resolve.kinds import Parameter
from ax_audit.resolve.links import NODE
from ax_audit.rule.guards.shapes import always_steps, in_inner_loop, on_every_pass
from ax_audit.rule.outcome import Outcome
from ax_audit.rule.own.contents import holds_result, is_log, is_request, is_result, is_settings, is_volatile, sources_of
from ax_audit.rule.own.deciders import (
    Decider,
    Role,
    Uses,
    deciders,
    history,
    history_in,
    loaded_instead,
    tests_of,
)
from ax_audit.rule.own.key_matching import same_key
from ax_audit.rule.own.pairing import changes, may_share_store, tables_of
from ax_audit.rule.own.transports import cache_writes, not_replayed, replaying
from ax_audit.runs.passes import pass_of
from ax_audit.runs.reasons import Reason
from ax_audit.runs.run import Run
from ax_audit.syntax.facts import Const, Name

# How many of the functions inside a run's steps are searched for a cache.
MOST_INSIDE = 100


class Pair(NamedTuple):
    write: Touch
    read: Touch


class Checkpoints:
    """`writes` are those made between one step and the next."""

    def __init__(self, program: Program, run: Run, writes: Iterable[Write]) -> None:
        self._program = program
        self._run = run
        self._pass = pass_of(program, run)
        self._cached = cache_writes(program, program.calls.link(run.scope.module))
        self.writes = [write for write in writes if write.touch.site not in self._cached]
        self._writers = {run.scope, *(site.scope for write in self.writes for site in write.touch.sites)}
        self._own_homes = program.suppliers.homes([run.scope, *(site.scope for site in run.steps)])
        self._pairs = memo(self._find_pairs)
        self._beside = memo(self._find_beside)
        self._is_checkpoint = memo(self._find_is_checkpoint)
        self.stops: list[Scope] = []
        self._read_back: set[Touch] = set()
        self._kept: dict[tuple[Scope, Chain], list[Pair]] = {}
        self._own: dict[Site, list[Pair]] = {}

    @lazy
    def _is_conversation(self) -> bool:
        """Reloading context does not help a loop that starts its list of items over."""
        return self._run.kind == "loop" and not self._pass.has_items

    def resumed(self, transcripts: Iterable[Uses] = ()) -> Outcome | None:
        """A run resumes if a restart skips most of its steps, or gives them their history back."""
        if not self.writes and not self._cached:
            return None
        run = self._run
        steps = self._steps_of(run.steps)
        if not (
            pairs := [pair for each in transcripts for pair in self._paired(each)]
            or self._enough(steps, ())
            or self._loaded_instead()
        ):
            return None
        write, read = min(pairs, key=self._rank)
        reason = Reason.VOLATILE_STORE if is_volatile(self._program, write) else Reason.OWN_CHECKPOINT
        writes = list(dict.fromkeys(pair.write for pair in pairs if pair.read == read))
        reads = list(dict.fromkeys(pair.read for pair in pairs if pair.write == write))
        by_name = write.access.by_name or read.access.by_name
        return Outcome(reason, write, read, writes, reads, by_name=by_name, unkept=self._unkept(steps))

    def _rank(self, pair: Pair) -> tuple[bool, int, bool]:
        """The run's own write comes before one inside a step. A file that is staged is written by its rename."""
        program, write = self._program, pair.write
        return is_volatile(program, write), sum(map(program.steps.at, write.sites)), not write.access.moves

    def _steps_of(self, sites: list[Site]) -> list[Site]:
        return [site for site in sites if self._program.steps.on_model(site)] or sites

    def _loaded_instead(self) -> list[Pair]:
        run = self._run
        return self._paired(loaded_instead(self._program, run, self._pass.carried)) if run.loop else []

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
        tried = [way for way in ways if not is_wide or way.function in self._writers]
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
        found = self._paired(tests_of(program, site, run if is_top else None), chain)
        if not found and self._cached:
            found = [Pair(each.write, each.read) for each in replaying(program, run, site)]
        is_near = self._is_written_in(site) or (site.scope.owner is not None and site.scope.owner is run.scope.owner)
        if not found and self._is_conversation and (is_top or is_near or program.steps.direct(site)):
            found = self._paired(history_in(program, site.arguments, site.scope), chain)
        self._own[site] = found
        return found

    def _is_written_in(self, site: Site) -> bool:
        """Whether a call stands in the run, though perhaps in a callback: `with_span(lambda: ...)`."""
        return site.scope is not self._run.scope and site.scope in self._run.scopes()

    def _unkept(self, steps: list[Site]) -> set[Site]:
        """The steps, however deep, that lie below no test or history that keeps them."""

        def below(site: Site) -> list[Site]:
            ways = [way for way in self._program.steps.below(site) if not any(map(self._own.get, way.through))]
            inner = (each for way in ways for each in self._program.steps.taken_in(way.function))
            return [each for each in inner if self._own.get(each) == []]

        missed = not_replayed(self._program, self._run, steps) if self._cached else []
        return {*closure((site for site in steps if self._own.get(site) == []), below), *missed}

    def _paired(self, uses: Uses, chain: Chain = ()) -> list[Pair]:
        """State passes through the objects of the run and of the store, and not through those of some other store."""
        program, scope = self._program, chain[-1].scope if chain else self._run.scope
        near = self._own_homes | program.suppliers.homes([scope] if scope in self._writers else [])
        if not self.writes or not any(uses.values()):
            return []
        if len(chain) > 1:
            uses = {role: self._seen_from_run(sources, chain) for role, sources in uses.items()}
        is_inner = len(chain) > 1 and not self._is_written_in(chain[-1])
        stops = self.stops if not is_inner or Role.HISTORY in uses else None
        within = memo(lambda homes: dict.fromkeys(deciders(program, uses, near | homes, self._beside, is_inner, stops)))
        owners = list(self._store_homes) if Role.HISTORY in uses else [scope if is_inner else None]
        stores = frozenset[Scope]().union(*(self._store_homes.get(each, ()) for each in owners))
        return [
            pair
            for each in within(stores)
            for pair in self._pairs(each)
            if each in within(self._homes_of(pair.write) & stores) and not (is_inner and _is_fresh(pair.write))
        ]

    def _seen_from_run(self, sources: list[Source], chain: Chain) -> list[Source]:
        """What other callers give a function on the way is none of this run's."""
        inside = {site.scope for site in chain[1:] if len(self._program.values.givers.get(site.scope, ())) > 1}
        found = self._program.suppliers.along(sources, chain)
        return [each for each in found if not (isinstance(each.what, Parameter) and each.what.function in inside)]

    @lazy
    def _store_homes(self) -> dict[Scope | None, frozenset[Scope]]:
        """The homes of the writes that each function inside a step makes, and under `None` of the run's own."""
        found: defaultdict[Scope | None, set[Scope]] = defaultdict(set)
        for write, _ in self.writes:
            stepping = [site.scope for site in write.sites if self._program.steps.taken_in(site.scope)]
            is_own = len({each.owner or each.module for each in stepping}) < 3
            for scope in [*stepping[-1:], *[None] * is_own]:
                found[scope] |= self._homes_of(write)
        return {scope: frozenset(homes) for scope, homes in found.items()}

    def _homes_of(self, write: Touch) -> frozenset[Scope]:
        """The objects on the way to a write, and the classes of its module, which are what a store saves and loads."""
        steps = self._program.steps
        last = max((at for at, site in enumerate(write.sites) if steps.taken_in(site.scope)), default=0)
        return _homes(self._program, tuple(site.scope for site in write.sites[last:]))

    def _find_beside(self, read: Touch) -> list[int]:
        """The places among the writes of those that go to a read's store."""
        alike = self._alike.get(read.access.kind, {}).values()
        found = (ats for ats in alike if may_share_store(self._program, self.writes[ats[0]].touch, read))
        return sorted(at for ats in found for at in ats)

    @lazy
    def _alike(self) -> dict[str, dict[object, list[int]]]:
        """Many ways may lead to one write."""
        found: dict[str, dict[object, list[int]]] = {}
        for at, (write, _) in enumerate(self.writes):
            found.setdefault(write.access.kind, {}).setdefault((write, tables_of(self._program, write)), []).append(at)
        return found

    def _find_pairs(self, decider: Decider) -> list[Pair]:
        found = []
        for at in self._beside(decider.read) if not is_settings(decider.read) else ():
            write = self.writes[at].touch
            if self._is_taken_off(write, decider.read):
                found.append(Pair(write, decider.read))
            elif changes(self._program, write, decider) and not _is_scratch(write, decider.read):
                if self._is_checkpoint(at, decider.role):
                    found += [Pair(write, decider.read)] if not self._is_input(write, decider.read) else []
        if not found or self._is_emptied(decider.read, found):
            return []
        if (decider.role is Role.HISTORY or self._follows_step(decider.read)) and _is_model_chosen(
            self._program, decider.read
        ):
            return []
        self._read_back.update(pair.write for pair in found)
        return found

    def _find_is_checkpoint(self, at: int, role: Role) -> bool:
        """Whether a write holds a step's result, or else the run's progress. Another feature's cache holds neither."""
        write, in_tool = self.writes[at]
        if is_settings(write):
            return False
        # What a tool stores can take an item off a list, but spares a conversation none of its turns.
        if role is Role.HISTORY or (in_tool and (self._is_conversation or self._run.setup)):
            return not in_tool and holds_result(self._program, write)
        steps = self._program.steps
        # The function in which the way to the write leaves the way to the steps.
        site = next((site for site in reversed(write.sites) if steps.taken_in(site.scope)), None)
        is_inside_step = site is None or (site in steps.taken_in(site.scope) and site is not write.site)
        # A request that follows no step is a question, such as a search, or a provider that stands in for a model.
        if write.access.kind == "backend" and write.keys and write.site.scope not in self._run.scopes():
            earlier = steps.taken_in(site.scope) if site and not is_inside_step else []
            follows = any(step.scope.paths.leads_to(step.node, site.node) for step in earlier if site)
            return follows and (site in self._run.sites or any(map(is_result, sources_of(self._program, write))))
        if site is None or in_tool or is_inside_step:
            return holds_result(self._program, write)
        is_own = site.scope in self._run.scopes()
        given = (each.what for each in self._program.dependence.all(site.operands, site.scope))
        is_for_item = any(isinstance(each, Parameter) and each.name != THIS for each in given)
        if any(site.scope.paths.leads_to(step.node, site.node) for step in steps.taken_in(site.scope)):
            return True
        # What is written before the step, and is given nothing of the run's, is a default or a login.
        if is_own or site.in_loop:
            return bool(places_in(site.scope.module.facts, site.operands)) or holds_result(self._program, write)
        return (is_for_item and self._pass.has_items) or holds_result(self._program, write)

    def _follows_step(self, read: Touch) -> bool:
        run, site = self._run, read.sites[0]
        return site in run.sites and site not in run.steps and all(step.index < site.index for step in run.steps)

    def _is_input(self, write: Touch, read: Touch) -> bool:
        """A file that each pass reads and then rewrites was there before, so its existence marks nothing as done."""
        if not self._pass.has_items or write.access.kind != "file" or named("content-reads", read.site.name):
            return False
        inputs = (each.read for site in self._run.steps for each in history(self._program, site))
        return any(
            each.keys == write.keys
            and named("content-reads", each.site.name)
            and each.sites[0] in self._run.sites
            and each.sites[0] not in self._run.steps
            and on_every_pass(self._run, each.sites[0])
            for each in inputs
        )

    def _is_taken_off(self, write: Touch, read: Touch) -> bool:
        """Each finished file is moved out of the folder that was listed, or from where it was looked for."""
        if not (write.access.moves and read.access.kind == "file" and write.site in self._run.sites):
            return False
        each, moved = self._pass, (write.site.receiver, *write.site.call.args[:1])
        if any(isinstance(expr, Name) and expr.id in each.loop_variables for expr in moved):
            return True
        sources = [expr for expr in moved if expr and each.reads(expr) & each.items]
        keys = [key for expr in sources[:1] for key in self._program.keys.of(expr, write.frame)]
        return any(same_key(self._program, key, other) for key in keys for other in read.keys)

    def _is_emptied(self, read: Touch, pairs: list[Pair]) -> bool:
        """Whether each start wipes the store before it reads it: `write_text("")`, `DELETE FROM results`."""
        run, decider = self._run, Decider(read, (), Role.TEST)
        reader = read.site_in(run.scope)
        until = min(run.first_node, reader.node) if reader else 0
        earlier = [
            site
            for site in run.scope.sites
            if pairs and site.node < until and run.scope.paths.dominates(site.node, until)
        ]
        return any(
            _wipes(write)
            and changes(self._program, write, decider)
            and all(site.scope.paths.dominates(site.node, site.scope.graph.end) for site in write.sites[1:])
            for write, _ in self._program.writes.under(earlier)
        )

    def progress(self) -> Touch | None:
        """The write that best holds the run's results or position, though nothing reads it back."""
        # A loop that resumes by itself is no step of the sequence around it, and its store is not the sequence's.
        for site in self._run.sites if self.writes and self._run.form == "sequence" else ():
            if self._program.steps.at(site) and site not in self._run.steps:
                self._keeping((site,))
        return best_record(
            self._program,
            self._run,
            [write for write, in_tool in self.writes if not in_tool and write not in self._read_back],
        )


@remembered
def _homes(program: Program, scopes: tuple[Scope, ...]) -> frozenset[Scope]:
    return program.suppliers.homes([*scopes, *(each for each in scopes[-1].module.top.children if each.is_class)])


def _is_fresh(write: Touch) -> bool:
    """Whether each start writes under a new name, so that no restart finds it."""
    return bool(write.keys) and all(role_in(key) in ("fresh", "temporary") for key in write.keys)


def _excludes(one: Site, other: Site) -> bool:
    """Whether two calls of one callee stand in different arms of a test."""
    first, second = sorted((one.node, other.node))
    return one.scope is other.scope and one.name == other.name and not one.scope.paths.leads_to(first, second)


def _wipes(write: Touch) -> bool:
    if statement := write.access.statement:
        return statement.removes
    content = [arg for arg in write.site.call.args if arg not in write.access.key][:1]
    return write.access.replaces and all(isinstance(each, Const) for each in content)


def _is_scratch(write: Touch, read: Touch) -> bool:
    """A file that is always filled just before it is read holds nothing of an earlier run."""
    for reader in read.sites if write.access.replaces else ():
        if (writer := write.site_in(reader.scope)) and writer is not reader:
            return reader.scope.paths.dominates(writer.node, reader.node)
    return False


def best_record(program: Program, run: Run, writes: list[Touch]) -> Touch | None:
    """The nearest write of a step's result; or else one of an object that the run fills, or of its position."""
    each = pass_of(program, run)
    fallback = None
    for write in writes:
        if (
            is_log(write)
            or is_settings(write)
            or _is_wrappers_own(program, write)
            or (
                write.access.by_name
                and write.access.kind == "file"
                and not any("." in text_of(key) for key in write.keys)
            )
        ):
            continue
        is_own = write.site.scope in run.scopes()
        if is_request(write) and not (is_own and write.access.kind == "backend" and run.form != "while"):
            continue
        sources = sources_of(program, write)
        site = next((site for site in reversed(write.sites) if site.scope in run.scopes()), None)
        is_given = site is not None and site not in each.steps and each.has_result(*site.operands)
        is_unexplained = is_given and not any(isinstance(source.what, Site) for source in sources)
        if is_unexplained or (any(map(is_result, sources)) and (is_given or not site or site in each.steps or is_own)):
            if (
                each.has_items
                or run.kind != "loop"
                or write.access.kind != "file"
                or not _is_model_chosen(program, write)
            ):
                return write
        elif (
            not fallback
            and not is_request(write)
            and (_holds_state(program, sources) or (site and _holds_position(program, run, write, site)))
        ):
            fallback = write
    return fallback


def _is_wrappers_own(program: Program, write: Touch) -> bool:
    """What a model's shared wrapper writes at every call, whoever makes it, is a log of calls and no run's record."""
    stepping = [site.scope for site in write.sites if program.steps.taken_in(site.scope)]
    homes = dict.fromkeys(each.owner or each.module for each in stepping)
    entered = (each for each in stepping if len(homes) > 1 and (each.owner or each.module) is not next(iter(homes)))
    return len(homes) > 2 or any(len(program.calls.callers(each)) > 2 for each in entered)


def _holds_state(program: Program, sources: list[Source]) -> bool:
    """Whether a write is given a field that a step's result is put into."""

    def supplied(slots: Iterable[Source]) -> list[Source]:
        found = (each for slot in slots for each in program.suppliers.supplied(slot.what, slot.path))
        return program.dependence.spelt_out((each for each in found if not each.selects), only_ends=True)

    fields = (
        each for each in program.dependence.spelt_out(sources) if isinstance(each.what, Field) and not each.selects
    )
    near = supplied(fields)
    return any(map(is_result, near)) or any(
        map(is_result, supplied(each for each in near if isinstance(each.what, Parameter)))
    )


def _holds_position(program: Program, run: Run, write: Touch, site: Site) -> bool:
    each = pass_of(program, run)
    if site in each.steps or not run.holds(site.call.start):
        return False
    if write.access.kind == "named":
        return True
    follows = any(step.scope is site.scope and step.node < site.node for step in each.steps)
    return follows and bool(each.reads(*site.arguments) & (each.items | set(each.carried)))


def _is_model_chosen(program: Program, touch: Touch) -> bool:
    """What the model names in the course of a conversation is a tool's work, and no part of the run's past."""
    sources = program.suppliers.along(program.dependence.all(touch.access.key, touch.site.scope), touch.sites)
    return any(map(is_result, program.dependence.spelt_out(sources, only_ends=True)))
