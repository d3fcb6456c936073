"""Whether a write records the pass's item as done, so that a resume would leave it out."""

from collections.abc import Iterable, Iterator

from ax_audit.catalog.lookup import expression, named, snake
from ax_audit.database import lazy
from ax_audit.effects.sources import Field
from ax_audit.effects.touches import Touch
from ax_audit.flow.code import Change, Scope
from ax_audit.flow.expressions import labels_of, last_name, place_of
from ax_audit.resolve.origins import Frame, Origin
from ax_audit.rule.warnings.ingredients import frames_of, given_to, ingredients, labels_among
from ax_audit.rule.warnings.passing import Passing
from ax_audit.syntax.facts import Attr, Choice, Const, Each, Expr, Name, Op, Record


class Mark:
    """A write to the checkpoint, with the changes to its state from the node `since` of the function `start` on."""

    def __init__(self, passing: Passing, write: Touch, start: Scope, since: int) -> None:
        self._passing = passing
        self._program = passing.program
        self._write = write
        self._frames = frames_of(write)
        self._start = start
        self._since = since
        self._item = passing.each.loop_variables | passing.each.counters
        self._given = self._made_from(given_to(self._program, write), self._frames[-1][1])

    def _is_item(self, expr: Expr, frame: Frame) -> bool:
        return isinstance(expr, Name) and frame.scope in self._passing.scopes and expr.id in self._item

    def _made_from(self, exprs: Iterable[Expr], frame: Frame) -> list[Origin]:
        return ingredients(self._program, exprs, frame, lambda expr, at: type(expr) is Each or self._is_item(expr, at))

    def _has_item(self, exprs: Iterable[Expr], frame: Frame) -> bool:
        return any(self._is_item(*origin) for origin in self._made_from(exprs, frame))

    @lazy
    def _changes(self) -> list[tuple[Change, Frame]]:
        """What the pass has altered on the way to the write."""
        scopes = [site.scope for site, _ in self._frames]
        return [
            (change, frame)
            for site, frame in self._frames[scopes.index(self._start) :]
            for change in site.scope.own_changes
            if site.scope.paths.leads_to(self._since if site.scope is self._start else 0, change.node)
            if site.scope.paths.leads_to(change.node, site.node)
        ]

    @lazy
    def _asked(self) -> list[Origin]:
        """What the resume's tests are made from."""
        tests = self._passing.tests
        return [
            origin for test, frame in tests for origin in ingredients(self._program, [test], frame, lambda *_: False)
        ]

    @lazy
    def _members(self) -> set[str]:
        """The members of the state that the resume looks at."""
        return {*labels_among(self._asked), *(name for each in self._passing.deciders() for name in each.path)}

    def labels(self) -> list[str]:
        """What the write says of itself: its strings and keys, what was just set, and the calls on the way."""
        set_before = (
            label
            for change, frame in self._changes
            if change.members and self._is_saved(change)
            for label in (*change.members, *labels_of(frame.scope.module.facts, change.values))
        )
        names = (snake(site.name) for site in self._write.sites if not self._program.steps.at(site))
        given = (expression("conditions").sub("", label) for label in labels_among(self._given))
        return [*given, *self._write.site.call.keywords, *set_before, *names]

    def says_done(self) -> bool:
        """`done.add(item)`, `todo.pop()` or `item.status = "done"` before a save; or a finished status in the write."""
        if any(self._finishes(*each) and self._is_tested(each[0]) for each in self._changes):
            return True
        access = self._write.access
        if (access.kind == "file" and (access.replaces or access.moves)) or not self._is_for_item:
            return False
        # `"done" if text else "new"`
        if any(isinstance(expr, Choice) and any(map(_is_done, expr.options)) for expr, _ in self._given):
            return False
        fields = [*self._write.site.call.keywords.items()]
        fields += [field for expr, _ in self._given if isinstance(expr, Record) for field in expr.fields.items()]
        asked = labels_of(self._read.site.scope.module.facts, self._read.site.arguments)
        flags = {*self._members, *asked, *self._read.site.call.keywords}
        return any(_is_done_word(expr) for expr, _ in self._given if expr not in access.key) or any(
            _is_done(value) and name in flags for name, value in fields
        )

    @property
    def _read(self) -> Touch:
        return self._passing.outcome.reads[0]

    @lazy
    def _is_for_item(self) -> bool:
        return any(self._is_item(*origin) for origin in self._given)

    def _finishes(self, change: Change, frame: Frame) -> bool:
        if change.how == "remove":
            # `state.current = state.todo.pop()` keeps the item.
            return not any(each.how == "set" and each.place == change.place for each, _ in self._changes)
        if change.how == "add" and len(change.values) == 1:
            # A record that holds the item is a message or a note about it.
            return not isinstance(change.values[0], Record) and self._has_item(change.values, frame)
        is_done = bool(change.values) and _is_done(change.values[-1])
        return is_done and self._has_item([change.target, *change.values[:-1]], frame)

    def _is_saved(self, change: Change) -> bool:
        """An item is a part of the state that it was taken from."""
        return change.place in self._item or any((place_of(expr) or [""])[0] == change.place for expr, _ in self._given)

    def _is_tested(self, change: Change) -> bool:
        if not self._is_saved(change):
            return False
        if members := list(filter(None, change.members)):
            return members[-1] in self._members
        sources = (each for test, at in self._passing.tests for each in self._program.dependence.of(test, at.scope))
        fields = {
            each.what.name for each in self._program.dependence.spelt_out(sources) if isinstance(each.what, Field)
        }
        return change.place.lstrip(".") in fields or any(
            place_of(expr) == (change.place, ()) for expr, _ in self._asked
        )

    def adds_entry(self) -> bool:
        """Whether the item gets a row, line, member or file of its own."""
        write, access = self._write, self._write.access
        if not self._is_for_item:
            return False
        if access.statement:
            return not access.statement.sets
        if access.kind != "table" and self._has_item(access.key, self._frames[-1][1]):
            # A file whose content is used is the item's input, and one that is only looked for is its mark.
            reads = self._passing.outcome.reads
            return access.kind != "file" or not all(named("content-reads", read.site.name) for read in reads)
        return not (access.replaces or access.moves) if access.kind == "file" else named("adds-entry", write.site.name)

    def fills_entry(self) -> bool:
        """`results[item] = value` before a save, whatever the value is."""
        keyed = (each for each in self._changes if len(each[0].values) == 2 and self._is_tested(each[0]))
        return any(self._has_item(change.values[:1], frame) for change, frame in keyed)

    def moves_past_item(self) -> bool:
        """Saving the position of the item itself is right, unless the resume starts after it."""
        records = ((expr, at) for expr, at in self._given if isinstance(expr, Record))
        asked = [(value, at) for expr, at in records for key, value in expr.fields.items() if key in self._members]
        asked += [(each.values[-1], at) for each, at in self._changes if each.how == "set" and self._is_tested(each)]
        saved = [origin for expr, at in asked for origin in self._made_from([expr], at)] if asked else self._given
        if not any(self._is_item(*origin) for origin in saved):
            return False
        is_next = any(self._is_item(each, at) for expr, at in saved for each in _one_off(expr, "+")) or any(
            change.how == "update" and change.place in self._passing.each.counters for change, _ in self._changes
        )
        if not is_next:
            return self._starts_off("+") or self._starts_after()
        # `if index + 1 < saved` counts from one on both sides.
        parts = ((part, at) for test, at in self._passing.tests for part in at.scope.parts(test))
        is_from_one = any(self._is_item(each, at) for part, at in parts for each in _one_off(part, "+"))
        return not is_from_one and not self._starts_off("-")

    def _starts_off(self, sign: str) -> bool:
        """`range(saved + 1, n)`"""
        moved = ((each, at) for expr, at in self._asked for each in _one_off(expr, sign) if not self._is_item(each, at))
        return any(self._passing.is_restored([each], at) for each, at in moved)

    def _starts_after(self) -> bool:
        """`WHERE id > last`, or `if item.id <= last: continue`."""
        for test, frame in self._passing.tests:
            if isinstance(test, Op) and test.op == "<=" and self._has_item(test.operands[:1], frame):
                return self._passing.is_restored(test.operands[1:], frame)
        return any(map(expression("after").search, self._labels_of_queries()))

    def _labels_of_queries(self) -> Iterator[str]:
        run = self._passing.run
        for read in self._passing.reads_among(self._program.dependence.all([run.source], run.scope)):
            if self._passing.is_restored(given := given_to(self._program, read), Frame(read.site.scope)):
                yield from (*labels_of(read.site.scope.module.facts, given), *read.site.call.keywords)


def _one_off(expr: Expr, sign: str) -> list[Expr]:
    match expr:
        case Op(op=op, operands=(operand, Const(value=1))) if op == sign:
            return [operand]
    return []


def _is_done_word(expr: Expr) -> bool:
    """`"done"`, `Status.DONE`, or a statement that sets one."""
    if isinstance(expr, Const) and isinstance(expr.value, str):
        return expression("set-finished").search(expression("conditions").sub("", expr.value)) is not None
    return isinstance(expr, Attr) and last_name(expr.of)[:1].isupper() and named("finished", expr.name)


def _is_done(expr: Expr) -> bool:
    return _is_done_word(expr) or (isinstance(expr, Const) and expr.value is True)
