"""Finds a run's own checkpoint: a write on the way from step to step, and a read of it that decides what runs."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice

from ax_audit.catalog.lookup import expression, named
from ax_audit.durability.flow import Flow
from ax_audit.durability.loops import LOOPS
from ax_audit.durability.run import Outcome, Run
from ax_audit.program.code import Change, Scope, Site
from ax_audit.program.expressions import last_name, place_of, spell, words_of
from ax_audit.program.keys import text_of
from ax_audit.program.origins import Frame, Origin
from ax_audit.program.program import Program
from ax_audit.program.slices import Slice, skips_before, tests_around
from ax_audit.program.stores import Touch
from ax_audit.syntax.facts import Attr, Choice, Expr, Result

_MOST_VISITS, _MOST_ENTRIES, _MOST_STEPS = 700, 4, 8
_FARTHEST_ASIDE, _FARTHEST_CALLER = 5, 3
_SHORT_WALK, _MOST_WRITES = 200, 24
Entry = tuple[Site, Frame]


@dataclass
class Deciders:
    """What settles which steps run: `work` lists, `tests`, and the `history` that a step is given."""

    work: list[Origin] = field(default_factory=list)
    tests: list[Origin] = field(default_factory=list)
    history: list[Origin] = field(default_factory=list)


def writes_from(program: Program, entries: Iterable[Entry]) -> Iterator[Touch]:
    """The writes that these calls make on their way, nearest first. One in an error handler is not on the way."""
    steps, stores = program.steps, program.stores
    waiting = [(site, frame, 0) for site, frame in entries]
    most = len(waiting) + _MOST_VISITS
    visits: Counter[Scope] = Counter()
    for site, frame, aside in waiting:
        if (access := stores.access(site)) and access.writes and not steps.direct(site):
            yield stores.touch(access, frame)
        # What a tool writes is its work, not a record of the run.
        elif len(waiting) < most and (not named("tool-dispatch", site.name) or named("tool-batches", site.name)):
            for function in stores.runs(site)[:4]:
                away = aside + (steps.any.distance(function) is None)
                visits[function] += 1
                if away <= _FARTHEST_ASIDE and visits[function] <= _MOST_ENTRIES and frame.can_enter(function):
                    inner = frame.enter(site, function)
                    waiting += [(each, inner, away) for each in function.sites if not _in_handler(each)]


def _in_handler(site: Site, since: int = 0) -> bool:
    return any(block.kind == "catch" and block.start > since for block in site.scope.blocks_around(site.call.block))


def is_volatile(program: Program, touch: Touch) -> bool:
    places = [text_of(key) for key in program.stores.location(touch.access)]
    return bool(places) and all(":memory:" in place for place in places)


def is_log(touch: Touch) -> bool:
    names = [frame.scope.name for frame in touch.frame.chain() if frame.site]
    places = [*map(text_of, touch.keys), *touch.tables]
    # The name of a handle says little where its path is known.
    places += [] if any(char.isalpha() for place in places for char in place) else map(last_name, touch.access.key)
    return any(named("logs", name) for name in names) or any(
        expression("log-places").search(each.lower()) for each in places
    )


class Evidence:
    """`entries` are the calls made between one step and the next."""

    def __init__(self, program: Program, run: Run, flow: Flow, entries: list[Entry], deciders: Deciders) -> None:
        self._program = program
        self._run = run
        self._flow = flow
        self._entries = entries
        self._deciders = deciders

    @cached_property
    def writes(self) -> list[Touch]:
        return [
            write
            for write in islice(writes_from(self._program, self._entries), _MOST_WRITES)
            if self._holds_progress(write)
        ]

    @cached_property
    def _near(self) -> list[Site]:
        """The calls between steps that are written in the run's own file."""
        sites = [site for site, _ in self._entries] + self._run.all_sites()
        return [site for site in dict.fromkeys(sites) if site.scope.module is self._run.scope.module]

    @cached_property
    def _slices(self) -> tuple[Slice, Slice, Slice]:
        back_from, deciders = self._program.slicer.back_from, self._deciders
        return back_from(deciders.tests, True), back_from(deciders.work, False), back_from(deciders.history, True)

    def resumed(self) -> Outcome | None:
        """The writes and the reads that together make a resume."""
        reads = (
            {read: selects for found in reversed(self._slices) for read, selects in found.reads.items()}
            if self.writes
            else {}
        )
        pairs = [
            (write, read)
            for read, selects in reads.items()
            for write in self.writes
            if write.is_same_store(read) and (selects or self._filters(write, read))
        ]
        if not pairs:
            return None
        write, read = next((pair for pair in pairs if not is_volatile(self._program, pair[0])), pairs[0])
        reason = "volatile-store" if is_volatile(self._program, write) else "own-checkpoint"
        writes = list(dict.fromkeys(each for each, other in pairs if other is read))
        reads_back = [other for each, other in pairs if each is write]
        return Outcome(reason, write, read, writes, reads_back, by_name=write.access.by_name or read.access.by_name)

    def _holds_progress(self, write: Touch) -> bool:
        """A write deep inside a step may be a model client's own business, such as a refreshed token."""
        steps = self._program.steps
        if not any(frame.site and steps.at(frame.site) for frame in write.frame.chain()):
            return True
        if write.access.kind in ("table", "named") or steps.any.distance(write.site.scope) is not None:
            return True
        given = [(expr, write.frame) for expr in (*write.site.arguments, write.site.receiver) if expr]
        return self._follows_step(write) or self._program.slicer.back_from(given, False, _SHORT_WALK).has_step

    def _follows_step(self, write: Touch) -> bool:
        """Whether the call that leads off toward a write comes after a step of the same function."""
        steps = self._program.steps
        sites = [frame.site for frame in write.frame.chain() if frame.site]
        fork = next((site for site in sites if steps.any.distance(site.scope) is not None), sites[-1])
        return any(steps.at(site) and site.index < fork.index for site in fork.scope.sites)

    def _filters(self, write: Touch, read: Touch) -> bool:
        """Whether what the run writes takes items off the work list that `read` gives."""
        if read.access.kind != "table":
            return self._run.form == "while" or isinstance(self._run.source, Attr) or read.access.kind == "named"
        statement = read.access.statement
        asked = set(re.findall(r"\w+", statement.condition)) if statement else _words_near(read.site)
        if write.access.statement:
            changed = set(write.access.statement.sets)
            return not changed or bool(changed & asked)
        changed = _words_near(write.site) | {change.member for _, change in self._flow.changes}
        return len(read.tables) > 1 or bool({each for each in changed & asked if not named("row-plumbing", each)})

    def judge(self) -> Outcome:
        if resumed := self.resumed():
            return resumed
        if outside := self._outside():
            return outside
        if kept := self._kept_in_memory():
            return kept
        if progress := [write for write in self.writes if self._is_progress(write)]:
            reason = "volatile-store" if is_volatile(self._program, progress[0]) else "no-resume"
            return Outcome(reason, progress[0], by_name=progress[0].access.by_name)
        return Outcome("no-checkpoint")

    def _is_progress(self, write: Touch) -> bool:
        if is_log(write) or self._is_model_chosen(write):
            return False
        site = write.site_in(self._run.scope)
        if write.access.kind == "backend":
            return any(named("saves", frame.scope.name) for frame in write.frame.chain()) or (
                write.site.scope in set(self._run.scopes())
                and self._flow.has_result(*write.site.arguments)
                and self._run.form != "while"
            )
        if site is None or site in self._flow.steps or write.access.kind == "named":
            return True
        used = self._flow.reads(*site.arguments, site.receiver)
        return (
            bool(used & (self._flow.results | self._flow.items | set(self._flow.carried)))
            or self._flow.has_result(*site.arguments)
            or bool(site.receiver)
        )

    def _is_model_chosen(self, write: Touch) -> bool:
        return any(named("tool-bodies", frame.scope.name) for frame in write.frame.chain() if frame.site)

    def _outside(self) -> Outcome | None:
        """A store or a hook that no scanned code supplies, and that is given the run's progress."""
        for site in self._near:
            callees = self._program.calls.callees(site)
            if not callees.is_open or self._program.steps.direct(site) or self._program.stores.access(site):
                continue
            gets_progress = self._flow.has_result(*site.arguments) or self._flow.reads(*site.arguments) & set(
                self._flow.accumulated
            )
            subject = spell(site.scope.module.facts, site.call.callee)
            is_store = (
                site.receiver and named("store-objects", last_name(site.receiver)) and named("store-writes", site.name)
            )
            if is_store and (gets_progress or self._flow.reads(*site.arguments) & self._flow.items):
                if (
                    callees.is_outside
                    or callees.foreign
                    or not self._program.values.of(site.receiver, site.scope)
                    or callees.is_declared
                ):
                    return Outcome("external-store", subject=subject, site=site)
            if callees.is_outside and gets_progress and named("hooks", site.name) and not named("displays", site.name):
                return Outcome("external-hook", subject=subject, site=site)
        return None

    def _kept_in_memory(self) -> Outcome | None:
        """A save that only fills a lasting map or list, or a map of finished steps that decides what runs."""
        tests = self._program.slicer.back_from(self._deciders.tests + self._deciders.work, True, _SHORT_WALK).changes
        for site in self._near:
            qualified = f"{site.name}_{last_name(site.receiver)}"
            is_save = named("saves", site.name) or named("saves", qualified)
            for function in self._program.calls.callees(site).functions if not self._program.steps.at(site) else ():
                for place, change in _lasting_changes(function):
                    if is_save or (
                        change in tests
                        and change.how != "add"
                        and change.depth
                        and self._flow.has_result(*site.arguments)
                    ):
                        return Outcome("volatile-store", subject=place.lstrip("."), site=site)
        for place, change in self._flow.changes:
            if change.depth and change.how in ("add", "set") and self._flow.outlives_pass(place, change.scope):
                is_shared = place.startswith(".") or change.scope.declaring(place) not in set(self._run.scopes())
                is_keyed = len(change.values) > 1 and change in tests and self._flow.has_result(*change.values)
                if named("checkpoint-objects", place.lstrip(".")) or (is_shared and is_keyed):
                    return Outcome("volatile-store", subject=place.lstrip("."))
        return None


def _lasting_changes(function: Scope) -> Iterator[tuple[str, Change]]:
    for place, changes in function.module.changes.items():
        for change in changes:
            if change.scope is function and change.how != "remove" and function.declaring(place) is not function:
                yield place, change


def _words_near(site: Site) -> set[str]:
    """The names in the whole chain of calls that `site` is a link of."""
    chain = max(
        (each for each in site.scope.sites if each.call.start == site.call.start), key=lambda each: each.call.end
    )
    return {word.partition("__")[0] for word in words_of(site.scope.module.facts, [Result(chain.index)])}


def deciders_of(program: Program, run: Run, flow: Flow) -> Deciders:
    """The loop headers and the conditions between a run and its steps, in the run and in the functions on the way."""
    found = Deciders()
    if run.source:
        (found.tests if run.form == "while" else found.work).append((run.source, Frame(run.scope)))
    # Reloading context does not help a loop that starts its list of items over.
    is_conversation = run.form in ("while", "recursion") or (
        run.form == "for" and not flow.step_inputs & flow.loop_variables
    )
    is_conversation &= not flow.step_inputs & flow.counters
    for step in run.steps[:_MOST_STEPS]:
        frame = Frame(step.scope)
        path = program.steps.path(step)
        for hop, onward in zip(path, [*path[1:], None], strict=True):
            is_top = hop is step and step.scope is run.scope and run.kind == "loop"
            since = run.start if is_top else 0
            around = [block for block in hop.scope.blocks_around(hop.call.block) if block.start >= since]
            found.work += [(block.test, frame) for block in around if block.kind == "for" and block.test]
            found.work += [(hop.receiver, frame)] if hop.receiver and program.calls.invoked(hop) else []
            tests = [block.test for block in around if block.kind == "while" and block.test]
            tests += tests_around(hop.scope, hop.call.block, run.start if is_top else -1)
            tests += skips_before(hop.scope, hop.call.start, since, ("continue", "return"))
            tests += _alternatives(hop, since)
            found.tests += [(test, frame) for test in tests]
            in_while = any(block.kind == "while" and not named_retry(block.header) for block in around)
            if (is_conversation and frame.depth < 3) or (in_while and run.form != "for" and run.form != "fan-out"):
                found.history += [(arg, frame) for arg in hop.arguments]
            frame = frame.enter(hop, onward.scope) if onward else frame
    return found


def named_retry(header: str) -> bool:
    return any(named("retries", word) for word in re.findall(r"\w+", header))


def _alternatives(step: Site, since: int) -> Iterator[Expr]:
    """What else the variable that takes a step's result may be given: `text = load(i) or generate(i)`."""
    scope = step.scope
    for bind in scope.facts.binds:
        if (
            bind.at >= step.call.end > bind.at - 2000
            and step in scope.sites_in(bind.value)
            and (placed := place_of(bind.target))
        ):
            if isinstance(bind.value, Choice):
                yield bind.value
            if not placed[1] and any(block.kind in ("if", "catch") for block in scope.blocks_around(bind.block)):
                others = scope.module.changes.get(placed[0], ())
                yield from (
                    each.values[-1]
                    for each in others
                    if each.scope is scope and each.at >= since and each.how == "whole"
                )


def entries_of(program: Program, run: Run) -> tuple[list[Entry], list[Entry]]:
    """A written run's calls: those between its steps, and those that only its last pass makes."""
    frame = Frame(run.scope)
    first, last = min(site.call.start for site in run.steps), max(site.call.end for site in run.steps)
    leaving = {each.block for each in run.scope.facts.exits if each.how in ("return", "break") and run.holds(each.at)}
    blocks = run.scope.module.facts.blocks
    between, ending = [], []
    for site in run.sites + _collecting(program, run):
        if run.form == "sequence":
            is_end = site.call.end > last or (site.call.start < first and site.call.end < first)
        else:
            block = blocks[site.call.block]
            is_end = (
                site.call.block in leaving and block.kind == "if" and run.form != "recursion" and site not in run.steps
            )
        if is_end or _in_handler(site, run.start):
            ending += [(site, frame)] if run.form != "sequence" or site.call.end > last else []
        else:
            between.append((site, frame))
    return between, ending


def _collecting(program: Program, run: Run) -> list[Site]:
    """The body of a loop that takes each result as it comes: over `as_completed(futures)`, or over the run's yields."""
    scope, blocks = run.scope, run.scope.module.facts.blocks
    loops = [
        (scope, block)
        for block in (blocks[index] for index in scope.facts.blocks)
        if block.kind in LOOPS
        and block is not run.block
        and block.end > run.start
        and any(
            site in run.steps or (named("completions", site.name) and block.start > run.start)
            for site in scope.sites_in(block.test)
        )
    ]
    return [site for at, block in loops for site in at.sites if block in at.blocks_around(site.call.block)]


def consumers_of(program: Program, run: Run) -> list[Entry]:
    """What the callers of a generator do with each thing that the run yields."""
    if not any(each.how == "yield" and run.holds(each.at) for each in run.scope.facts.exits):
        return []
    return [entry for site in program.calls.callers(run.scope) for entry in loop_over(program, site)]


def loop_over(program: Program, source: Site) -> list[Entry]:
    """The calls in the loops, in its own function, that iterate over a call's result."""
    scope, frame = source.scope, Frame(source.scope)
    blocks = scope.module.facts.blocks
    names = {last_name(bind.target) for bind in scope.facts.binds if source in scope.sites_in(bind.value)}
    loops = [
        block
        for block in (blocks[index] for index in scope.facts.blocks)
        if block.kind == "for"
        and block.end > source.call.start
        and (
            source in scope.sites_in(block.test)
            or (block.is_async and names & set(words_of(scope.module.facts, [block.test])))
        )
    ]
    return [
        (site, frame) for site in scope.sites if any(block in loops for block in scope.blocks_around(site.call.block))
    ]


def write_at_end(
    program: Program, scope: Scope, end: int, ending: list[Entry], hops: int = _FARTHEST_CALLER
) -> Touch | None:
    """A write that comes only after the run, in its function or in a caller's."""
    frame = Frame(scope)
    later = [(site, frame) for site in scope.sites if site.call.end > end and not program.steps.at(site)]
    for write in writes_from(program, ending + later):
        is_save = write.access.kind != "backend" or any(named("saves", each.scope.name) for each in write.frame.chain())
        if is_save and not is_log(write):
            return write
    callers = program.calls.callers(scope)[:4] if hops and scope.parent else []
    return next(
        filter(None, (write_at_end(program, site.scope, site.call.end, [], hops - 1) for site in callers)), None
    )
