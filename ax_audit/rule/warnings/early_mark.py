"""`checkpoint-before-step`: an item is marked done before its work."""

import re
from collections.abc import Iterator
from dataclasses import replace

from ax_audit.catalog.lookup import expression, named, snake
from ax_audit.durability.deciders import deciders_of
from ax_audit.effects.stores import Touch
from ax_audit.flow.code import Site
from ax_audit.flow.expressions import last_name, words_of
from ax_audit.program.indexes import ALTERING
from ax_audit.program.slices import skips_before
from ax_audit.resolve.origins import Frame
from ax_audit.rule.outcome import Outcome
from ax_audit.rule.warnings.ingredients import chain_arguments, ingredients, labels_among, links, operands, trail
from ax_audit.rule.warnings.passing import Passing, leads_to
from ax_audit.syntax.facts import Attr, Const, Expr, Index, Name, Op, Record

_WHERE = re.compile(r"\bwhere\b.*", re.IGNORECASE | re.DOTALL)


def checkpoint_before_step(passing: Passing) -> Outcome | None:
    read = passing.outcome.read
    if passing.run.kind != "loop" or not read:
        return None
    writes = [write for write in passing.writes if write.is_same_store(read)]
    early = [write for write in writes if _precedes_steps(passing, write)]
    for write in early:
        if (site := passing.written_at(write)) and not _is_claim(passing, write) and not _is_uncommitted(passing, site):
            mark = _Mark(passing, write, read, site)
            # A later write may be the one that finishes the item, unless this one plainly does.
            if mark.says_done() or (len(early) == len(writes) and mark.moves_past_item()):
                return replace(passing.warn("checkpoint-before-step"), write=write)
    return None


def _precedes_steps(passing: Passing, write: Touch) -> bool:
    """Follows the write's calls down to the function where they part from the steps'."""
    is_step = passing.program.steps.at
    for site in trail(write):
        steps = [each for each in passing.sites_of(site.scope) if is_step(each)]
        # In `prepare(sql).run(await step())` the write happens at the end of the chain.
        last = site if site in steps else links(site)[-1]
        if any(step.index < last.index for step in steps):
            return False
        if site not in steps:
            return bool(steps) and leads_to(site, steps[0])
    return False


def _labels(passing: Passing, write: Touch) -> list[str]:
    """What a write says of itself: its strings, keys and keywords, and the names of the calls on the way."""
    given = ingredients(passing.program, chain_arguments(write.site), write.frame)
    names = [site.name for site in trail(write) if not passing.program.steps.at(site)]
    return [*(_WHERE.sub("", label) for label in labels_among(given)), *write.site.call.keywords, *map(snake, names)]


def _is_claim(passing: Passing, write: Touch) -> bool:
    """A status such as "running", or a mark that expires."""
    return any(expression("in-progress").search(each) or named("expiries", each) for each in _labels(passing, write))


def _is_uncommitted(passing: Passing, site: Site) -> bool:
    """Whether the write takes effect only together with the step's result."""
    later = [each for each in passing.sites_of(site.scope) if each.index > site.index]
    order = [each.name == "commit" for each in later if each.name == "commit" or passing.program.steps.at(each)]
    if any(order) and not order[0]:
        return True
    managers = [block.test for block in site.scope.blocks_around(site.call.block) if block.kind == "with"]
    words = [*words_of(site.scope.module.facts, managers), last_name(site.receiver)]
    return any(named("transactions", word) for word in words)


class _Mark:
    """A write that comes before the pass's steps. `site` is the call in the run that leads to it."""

    def __init__(self, passing: Passing, write: Touch, read: Touch, site: Site) -> None:
        self._passing = passing
        self._run = passing.run
        self._flow = passing.flow
        self._write = write
        self._read = read
        self._site = site
        self._given = self._flow.reads(*operands(site))

    def says_done(self) -> bool:
        return self._alters_tested_state() or (self._has_item() and self._sets_done())

    def moves_past_item(self) -> bool:
        """Saving the item or index that is about to run is right, unless the resume starts after it."""
        if not self._flow.step_inputs & self._flow.items:
            return False
        if self._has_item() and (self._adds_entry() or self._resumes_after_cursor()):
            return True
        if not (positions := self._positions()) or not self._passing.depends_on(
            positions, self._data(), Frame(self._site.scope)
        ):
            return False
        return self._starts_one_later() or (self._saves_next(positions) and not self._starts_one_earlier())

    def _data(self) -> list[Expr]:
        """What the write is given, with what this pass has put into that so far."""
        changes = [change for place, change in self._flow.changes if place in self._given - self._flow.loop_variables]
        return [
            *operands(self._site),
            *(value for each in changes if each.at <= self._site.call.start for value in each.values),
        ]

    def _has_item(self) -> bool:
        given = [*chain_arguments(self._write.site), self._write.site.receiver]
        return self._passing.depends_on(self._flow.items, given, self._write.frame)

    def _alters_tested_state(self) -> bool:
        """`done.add(item)`, `todo.pop()` or `item.status = "done"`, then `save(state)`."""
        names = [last_name(each) for each in self._alterations()]
        if not names or any(expression("in-progress").search(name) for name in [*names, *self._members_set()]):
            return False
        program = self._passing.program
        deciders = deciders_of(program, self._run, self._flow)
        tested = (part for expr, at in deciders.tests + deciders.work for part, _ in ingredients(program, [expr], at))
        return any(last_name(part) in names for part in tested if last_name(part))

    def _alterations(self) -> Iterator[Expr | None]:
        """What the pass has so far added its item to, taken it from, or set to done, on the way to the write."""
        frames = list(self._write.frame.chain())
        for site, frame in zip(reversed(trail(self._write)), frames, strict=False):
            is_inline = site.scope in self._passing.inline
            for altered in self._altered_before(site, frame):
                # An item is a part of the state that it was taken from.
                if not is_inline or self._flow.reads(altered) & (self._given | self._flow.loop_variables):
                    yield altered

    def _altered_before(self, mark: Site, frame: Frame) -> Iterator[Expr | None]:
        def is_item(expr: Expr) -> bool:
            # A record that holds the item is a message or a note about it.
            return not isinstance(expr, Record) and self._passing.depends_on(self._flow.items, [expr], frame)

        for site in self._passing.sites_of(mark.scope):
            if site.call.end <= mark.call.start:
                adds_item = ALTERING.get(site.name) == "add" and len(site.arguments) == 1 and is_item(site.arguments[0])
                takes_item = ALTERING.get(site.name) == "remove" and mark is self._site and not self._members_set()
                yield from [site.receiver] if adds_item or takes_item else ()
        since = self._run.start if mark.scope is self._run.scope else 0
        for bind in mark.scope.facts.binds:
            if since < bind.at <= mark.call.start and _is_done(bind.value):
                if isinstance(bind.target, Index) and is_item(bind.target.key):
                    yield bind.target.of
                elif isinstance(bind.target, Attr) and is_item(bind.target.of) and bind.block == mark.call.block:
                    yield bind.target

    def _members_set(self) -> list[str]:
        changes = (change for place, change in self._flow.changes if place in self._given)
        return [each.member for each in changes if each.member and each.at <= self._site.call.start]

    def _sets_done(self) -> bool:
        """A finished status, or a flag that the resume selects by, set to true."""
        given = ingredients(self._passing.program, chain_arguments(self._write.site), self._write.frame)
        if self._write.access.kind == "file" and (self._write.access.replaces or self._write.access.moves):
            return False
        if any(_is_done_word(expr) for expr, _ in given if expr not in self._write.access.key):
            return True
        fields = [*self._write.site.call.keywords.items()]
        fields += [field for expr, _ in given if isinstance(expr, Record) for field in expr.fields.items()]
        return any(_is_done(value) and name in self._selection() for name, value in fields)

    def _selection(self) -> list[str]:
        given = ingredients(self._passing.program, chain_arguments(self._read.site), self._read.frame)
        return [*labels_among(given), *self._read.site.call.keywords]

    def _adds_entry(self) -> bool:
        """Whether each item gets a row, line, member or file of its own, or its row leaves the selection."""
        write, asked = self._write, self._read.access.statement
        if statement := write.access.statement:
            return not statement.sets or bool(asked and statement.sets & set(re.findall(r"\w+", asked.condition)))
        if self._passing.depends_on(self._flow.items, write.access.key, write.frame):
            return True
        if write.access.kind == "file":
            return not write.access.replaces and not write.access.moves
        return named("adds-entry", write.site.name)

    def _resumes_after_cursor(self) -> bool:
        """`WHERE id > last`, or `if item.id <= last: continue`."""
        scope = self._site.scope
        skips = scope.parts(*skips_before(scope, self._site.call.start, self._run.start, ("continue", "return")))
        compared = [each.operands[0] for each in skips if isinstance(each, Op) and each.op == "<="]
        if self._flow.reads(*compared) & self._flow.items:
            return True
        reads = self._passing.program.slicer.back_from(
            [(self._run.source, Frame(scope))] if self._run.source else [], False
        ).reads
        given = (ingredients(self._passing.program, chain_arguments(each.site), each.frame) for each in reads)
        return any(expression("after").search(label) for found in given for label in labels_among(found))

    def _positions(self) -> set[str]:
        calls = {site.name for site in self._run.scope.sites_in(self._run.source)}
        if "range" in calls:
            return self._flow.loop_variables
        binds = (bind for bind in self._run.scope.facts.binds if bind.how == "loop" and self._run.holds(bind.at))
        first = [last_name(bind.target) for bind in binds][:1] if calls & {"enumerate", "entries"} else []
        return self._flow.counters | set(first)

    def _saves_next(self, positions: set[str]) -> bool:
        given = ingredients(self._passing.program, self._data(), Frame(self._site.scope))
        sums = [expr for expr, at in given if at.scope in self._passing.inline and _is_off_by_one(expr, "+")]
        return any(self._reads_before_mark(each, positions) for each in sums)

    def _reads_before_mark(self, expr: Expr, positions: set[str]) -> bool:
        """The `i++` of a three-part `for` is written before the mark, and runs after it."""
        names = [part for part in self._run.scope.parts(expr) if isinstance(part, Name) and part.id in positions]
        body = min(site.call.start for site in self._run.all_sites())
        is_in_header = self._run.header.startswith("for") and self._run.form == "while"
        return any(
            self._run.start < name.at < self._site.call.end and not (is_in_header and name.at < body) for name in names
        )

    def _starts(self) -> list[Expr]:
        """What the first position is computed from."""
        run = self._run
        ranges = [site for site in run.scope.sites_in(run.source) if site.name == "range"]
        binds = (bind for name in self._flow.counters for bind in run.scope.names.get(name, ()))
        firsts = [bind.value for bind in binds if bind.how != "update"]
        given = [site.call.args[0] for site in ranges if len(site.call.args) > 1] if ranges else firsts or [run.source]
        found = ingredients(self._passing.program, given, Frame(run.scope))
        return [expr for expr, _ in found]

    def _starts_one_later(self) -> bool:
        return any(_is_off_by_one(each, "+") for each in self._starts())

    def _starts_one_earlier(self) -> bool:
        return any(_is_off_by_one(each, "-") for each in self._starts())


def _is_done_word(expr: Expr | None) -> bool:
    if isinstance(expr, Const):
        return bool(expression("set-finished").search(_WHERE.sub("", str(expr.value))))
    return last_name(expr).isupper() and named("finished", last_name(expr))


def _is_done(expr: Expr | None) -> bool:
    return (isinstance(expr, Const) and expr.value is True) or _is_done_word(expr)


def _is_off_by_one(expr: Expr, sign: str) -> bool:
    return (
        isinstance(expr, Op)
        and expr.op == sign
        and any(isinstance(each, Const) and each.value == 1 for each in expr.operands)
    )
