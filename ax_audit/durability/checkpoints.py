"""Weighs a run's own checkpoint: a write on the way from step to step, and a read of it that decides what runs."""

import re
from functools import cached_property
from itertools import islice

from ax_audit.catalog.lookup import named
from ax_audit.durability.deciders import Deciders
from ax_audit.durability.elsewhere import kept_in_memory, kept_outside
from ax_audit.durability.flow import Flow
from ax_audit.durability.lookalikes import is_common_to_items, is_errand, is_precondition, is_scratch
from ax_audit.durability.run import Outcome, Run
from ax_audit.durability.sequences import takes_model_step
from ax_audit.durability.writes import Entry, is_log, is_request, is_volatile, writes_from
from ax_audit.program.code import Site
from ax_audit.program.expressions import words_of
from ax_audit.program.keys import same_key, text_of
from ax_audit.program.program import Program
from ax_audit.program.slices import SHORT_WALK
from ax_audit.program.stores import Touch
from ax_audit.syntax.facts import Attr, Name, Record

_MOST_WRITES = 24


class Evidence:
    """`entries` are the calls made between one step and the next."""

    def __init__(self, program: Program, run: Run, flow: Flow, entries: list[Entry], deciders: Deciders) -> None:
        self._program = program
        self._run = run
        self._flow = flow
        self._entries = entries
        self._deciders = deciders

    def judge(self) -> Outcome:
        program, run, flow = self._program, self._run, self._flow
        if resumed := self.resumed():
            return resumed
        sites = dict.fromkeys([*(site for site, _ in self._entries), *run.all_sites()])
        near = [site for site in sites if site.scope.module is run.scope.module]
        if kept := kept_outside(program, flow, near) or kept_in_memory(program, run, flow, near, self._deciders):
            return kept
        if write := next(filter(self._is_progress, self.writes), None):
            reason = "volatile-store" if is_volatile(program, write) else "no-resume"
            return Outcome(reason, write, by_name=write.access.by_name)
        return Outcome("no-checkpoint")

    @cached_property
    def writes(self) -> list[Touch]:
        near = islice(writes_from(self._program, self._entries), _MOST_WRITES)
        found = (write for write in near if not is_common_to_items(self._run, self._flow, write))
        return [write for write in found if self._is_the_runs(write) and not self._is_model_chosen(write)]

    @cached_property
    def _reads(self) -> dict[Touch, bool]:
        """The reads that choose the steps, and whether each selects rather than only supplies the work."""
        back_from = self._program.slicer.back_from
        return back_from(self._deciders.work, False).reads | back_from(self._deciders.tests, True).reads

    @cached_property
    def _history(self) -> dict[Touch, bool]:
        # A service's answer is context for a step far more often than it is the step's own past.
        reads = self._program.slicer.back_from(self._deciders.history, True).reads
        return {read: True for read in reads if read.access.kind != "service" and not self._follows_step(read)}

    def resumed(self) -> Outcome | None:
        """The writes and the reads that together make a resume."""
        pairs = [
            (write, read)
            for write in self.writes
            for read, selects in (self._reads | self._history).items()
            if self._is_taken_off(write, read)
            or (
                write.is_same_store(read)
                and not self._is_private(write, read)
                and not is_scratch(self._run, self._flow, write, read)
                and not is_precondition(self._program, self._run, write, read)
                and (selects or self._filters(write, read))
            )
        ]
        if not pairs or self._covers_few_steps(pairs):
            return None
        write, read = next((pair for pair in pairs if not is_volatile(self._program, pair[0])), pairs[0])
        reason = "volatile-store" if is_volatile(self._program, write) else "own-checkpoint"
        writes = list(dict.fromkeys(each for each, other in pairs if other is read))
        reads = [other for each, other in pairs if each is write]
        return Outcome(reason, write, read, writes, reads, by_name=write.access.by_name or read.access.by_name)

    def _follows_step(self, read: Touch) -> bool:
        """What a pass reads after its step is news for the model, such as a cached search, not the run's past."""
        site = read.site_in(self._run.scope)
        first = min((step.call.start for step in self._run.steps if step.scope is self._run.scope), default=0)
        return self._run.kind == "loop" and site in self._run.sites and site is not None and site.call.start > first

    def _is_private(self, write: Touch, read: Touch) -> bool:
        """A store that one call keeps for itself: a scratch file that it reads back, or a cache of its searches."""
        is_overwritten = (
            write.access.replaces
            and write.site.scope is read.site.scope
            and write.site.call.block == read.site.call.block
        )
        if (
            (write.frame == read.frame or is_overwritten)
            and write.access.kind == "file"
            and write.site.index < read.site.index
        ):
            return True
        site = read.site_in(self._run.scope)
        is_aside = site is write.site_in(self._run.scope) and site is not read.site and site not in self._run.steps
        return is_aside and self._follows_step(read)

    def _covers_few_steps(self, pairs: list[tuple[Touch, Touch]]) -> bool:
        """A cache inside one of many steps does not keep the others."""
        run = self._run
        steps = [site for site in run.steps if takes_model_step(self._program, site)]
        inside = {(write.site_in(run.scope), read.site_in(run.scope)) for write, read in pairs}
        return all(one is other and one in steps for one, other in inside) and 2 * len(inside) < len(steps)

    def _is_the_runs(self, write: Touch) -> bool:
        """A write deep inside a step may be a model client's own business, such as a refreshed token."""
        steps = self._program.steps
        way = [frame.site for frame in write.frame.chain() if frame.site]
        if not any(map(steps.at, way)) or write.access.kind in ("table", "named"):
            return True
        fork = next((site for site in [write.site, *way] if steps.any.distance(site.scope) is not None), way[-1])
        is_wrapper = any(self._program.calls.calls_parameter(site) for site in write.site.scope.sites)
        if (
            fork is write.site
            or is_wrapper
            or any(steps.at(site) and site.index < fork.index for site in fork.scope.sites)
        ):
            return True
        given = [(expr, write.frame) for expr in (*write.site.arguments, write.site.receiver) if expr]
        return bool(self._program.slicer.back_from(given, False, SHORT_WALK).steps)

    def _follows_model(self, write: Touch) -> bool:
        """Whether a write inside a step is given something that a model made, or is made on the way to the model."""
        way = [frame.site for frame in write.frame.chain() if frame.site]
        aside = sum(not self._program.steps.at(site) for site in way)
        given = [(expr, write.frame) for expr in (*write.site.arguments, write.site.receiver) if expr]
        return (aside < 2 and len(way) < 4) or bool(self._program.slicer.back_from(given, False, SHORT_WALK).steps)

    def _is_model_chosen(self, write: Touch) -> bool:
        """A file that the model names in the course of a conversation is a tool's work."""
        if write.access.kind != "file" or self._flow.step_inputs & self._flow.loop_variables:
            return False
        given = [(expr, write.frame) for expr in write.access.key]
        return any(
            site in self._flow.steps
            for site in self._program.slicer.back_from(given, False, SHORT_WALK, data_only=True).steps
        )

    def _filters(self, write: Touch, read: Touch) -> bool:
        """Whether what the run writes takes items off the work list that `read` gives."""
        if read.access.kind != "table":
            is_state = self._run.form == "while" or isinstance(self._run.source, Attr)
            return read.access.kind == "named" or (is_state and read.access.kind != "service")
        statement = read.access.statement
        asked = set(re.findall(r"\w+", statement.condition)) if statement else _columns_asked(read.site)
        if write.access.statement:
            return not write.access.statement.sets or bool(write.access.statement.sets & asked)
        changed = _columns_set(write.site) | {change.member for _, change in self._flow.changes}
        is_joined = statement is not None and len(statement.tables) > 1
        return is_joined or not all(named("row-plumbing", word) for word in changed & asked)

    def _is_taken_off(self, write: Touch, read: Touch) -> bool:
        """Each finished file is moved out of the folder that was listed, or from where it was looked for."""
        if not (write.access.moves and read.access.kind == "file" and write.site in self._run.sites):
            return False
        moved = (write.site.receiver, *write.site.call.args[:1])
        if any(isinstance(each, Name) and each.id in self._flow.loop_variables for each in moved):
            return True
        sources = [each for each in moved if each and self._flow.reads(each) & self._flow.items]
        keys = [key for each in sources[:1] for key in self._program.keys.of(each, write.frame)]
        return any(same_key(key, other) for key in keys for other in read.keys)

    def _is_in_tool(self, write: Touch) -> bool:
        """A function that is named like a tool is only a helper where the loop itself gives it an item's result."""
        flow, site = self._flow, write.site_in(self._run.scope)
        if site and site not in flow.steps and flow.has_result(*site.arguments):
            if flow.reads(*site.arguments) & flow.loop_variables & flow.step_inputs:
                return False
        return any(named("tool-bodies", frame.scope.name) for frame in write.frame.chain() if frame.site)

    def _is_progress(self, write: Touch) -> bool:
        """Whether a write that nothing reads back is the run's results all the same."""
        run, flow = self._run, self._flow
        if self._is_in_tool(write) or is_log(write) or is_errand(self._program, run, flow, write):
            return False
        if any(write.is_same_store(read) and is_scratch(run, flow, write, read) for read in self._reads):
            return False
        if write.access.by_name and write.access.kind == "file":
            return any("." in text_of(key) for key in write.keys)
        if is_request(write):
            is_inline = write.site.scope in set(self._run.scopes()) and write.access.kind == "backend"
            return is_inline and self._run.form != "while" and flow.has_result(*write.site.arguments)
        site = write.site_in(self._run.scope)
        if site in flow.steps:
            return self._follows_model(write)
        if site is None or site.receiver or write.access.kind == "named":
            return True
        return flow.has_result(*site.arguments) or bool(flow.reads(*site.arguments) & (flow.items | set(flow.carried)))


def _links(site: Site) -> list[Site]:
    return [each for each in site.scope.sites if each.call.start == site.call.start]


def _columns_asked(site: Site) -> set[str]:
    """The names in a query's chain of calls, but for the columns that it only returns. `status__in` is `status`."""
    links = [link for link in _links(site) if link.name != "select"]
    words = [*words_of(site.scope.module.facts, [arg for link in links for arg in link.arguments])]
    return {word.partition("__")[0] for word in words + [key for link in links for key in link.call.keywords]}


def _columns_set(site: Site) -> set[str]:
    given = [arg for link in _links(site) for arg in link.arguments]
    keys = {key for part in site.scope.parts(*given) if isinstance(part, Record) for key in part.fields}
    return keys | {key for link in _links(site) for key in link.call.keywords}
