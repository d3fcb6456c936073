"""What lowering does alike in every language: walk a tree by table, and collect its facts."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Callable, Iterable, Mapping
from functools import cached_property
from typing import Literal

from tree_sitter import Language, Node

from ax_audit.syntax.facts import Attr, Bind, Block, Call, Defined, Exit, Expr, Fault, Name, Op, Result, Scope
from ax_audit.syntax.inert import OWN_PRINT, converts, logs, says_only_words, without_wording
from ax_audit.syntax.source import Source

MAX_DEPTH = 200
MAX_HEADER = 200
ERROR = 65535

BlockKind = Literal["body", "for", "while", "if", "try", "catch", "finally", "with"]
How = Literal["assign", "declare", "update", "loop", "define"]
Expression = Callable[["Builder", Node], Expr]
Statement = Callable[["Builder", Node], object]

field = Node.child_by_field_name


class Grammar:
    """Handlers by node kind. A key of `expressions` or `statements` lists kinds, separated by spaces."""

    def __init__(
        self, language: Language, expressions: Mapping[str, Expression], statements: Mapping[str, Statement]
    ) -> None:
        self.language = language
        named = (kind for kind in range(language.node_kind_count) if language.node_kind_is_named(kind))
        ids: dict[str | None, list[int]] = {}
        for kind in named:
            ids.setdefault(language.node_kind_for_id(kind), []).append(kind)

        def kinds(names: str) -> list[int]:
            return [kind for name in names.split() for kind in ids.get(name, ())]

        self.expressions: dict[int, Expression] = dict.fromkeys([*range(language.node_kind_count), ERROR], unknown)
        self.expressions.update((kind, lower) for names, lower in expressions.items() for kind in kinds(names))
        self.statements = {kind: lower for names, lower in statements.items() for kind in kinds(names)}
        self.trivia = frozenset(kinds("comment html_comment line_continuation"))
        self.identifier = language.id_for_node_kind("identifier", True)


class Builder(Source):
    """The facts so far, and the scope and block that new ones go into.

    All text is read from `text` and none from the tree, which may be that of a masked copy (see `repairs`).
    """

    def __init__(self, grammar: Grammar, text: bytes, *, broken: bool, is_whole: bool) -> None:
        super().__init__(text)
        self.is_whole = is_whole
        self.grammar = grammar
        self._expressions, self._statements = grammar.expressions, grammar.statements
        self._trivia, self._identifier = grammar.trivia, grammar.identifier
        self.scope = Scope("module", "", -1, -1, 0, blocks=[0])
        self.scopes = [self.scope]
        self.block = 0
        self.blocks = [Block("body", 0, -1, -1, len(text), 1, 1, self.line(max(len(text) - 1, 0)))]
        self.calls: list[Call] = []
        self.stars: list[str] = []
        self.fault: Fault | None = None
        self.depth = 0
        self.broken = broken
        self.lowered_errors: set[int] = set()
        # TypeScript only.
        self.this: Literal["instance", "class"] = "instance"
        self.cases: set[int] = set()
        self.labels: dict[str, int] = {}
        self.awaiters: set[int] = set()
        self.type_arguments: list[tuple[int, int]] = []
        self.misread = False

    def expr(self, node: Node | None) -> Expr:
        if node is None:
            return Op("?")
        kind = node.kind_id
        if kind == self._identifier:
            start = node.start_byte
            return Name(self.text[start : node.end_byte].decode(), start)
        if self.depth >= MAX_DEPTH:
            return self.too_deep(node)
        self.depth += 1
        value = self._expressions[kind](self, node)
        self.depth -= 1
        return value

    def optional(self, node: Node | None) -> Expr | None:
        return None if node is None else self.expr(node)

    def exprs(self, node: Node) -> tuple[Expr, ...]:
        return tuple([self.expr(child) for child in node.named_children if child.kind_id not in self._trivia])

    def statement(self, node: Node | None) -> None:
        if node is None:
            return
        lower = self._statements.get(node.kind_id)
        if lower is None:
            self.drop(value := self.expr(node))
            if type(value) is Result and logs(call := self.calls[value.call]) and call.start == node.start_byte:
                self._drop_wording(call)
        elif self.depth >= MAX_DEPTH:
            self.too_deep(node)
        else:
            self.depth += 1
            lower(self, node)
            if self.broken and node.has_error:
                self._salvage(node)
            self.depth -= 1

    def statements(self, node: Node | None) -> None:
        if node is not None:
            for child in node.named_children:
                self.statement(child)

    def nested(self, lower: Expression, node: Node | None) -> Expr:
        """Lower by a rule that recurses outside `expr`, within the same limit."""
        if node is None:
            return Op("?")
        if self.depth >= MAX_DEPTH:
            return self.too_deep(node)
        self.depth += 1
        value = lower(self, node)
        self.depth -= 1
        return value

    def too_deep(self, node: Node) -> Expr:
        if self.fault is None:
            message = f"code nested more than {MAX_DEPTH} levels deep was not read"
            self.fault = Fault("too-deep", self.line(node.start_byte), message)
        return Op("?")

    def _salvage(self, statement: Node) -> None:
        """Lower the errors that lie between the fields of a node, where no handler looks."""
        pending = [statement]
        while pending and self.fault is None:
            node = pending.pop()
            if node.is_error:
                self.expr(node)
            else:
                pending.extend(child for child in reversed(node.children) if child.has_error)

    def parts(self, node: Node | None) -> list[Node]:
        """Named children, without comments."""
        return [] if node is None else [child for child in node.named_children if child.kind_id not in self._trivia]

    def first(self, node: Node) -> Node | None:
        child = node.named_child(0) if node.named_child_count else None
        if child is not None and child.kind_id in self._trivia:
            return next(iter(self.parts(node)), None)
        return child

    def word(self, node: Node | None) -> str:
        return "" if node is None else self.text[node.start_byte : node.end_byte].decode()

    def call(
        self,
        callee: Expr,
        args: Iterable[Expr],
        keywords: dict[str, Expr],
        node: Node,
        name_end: int,
        form: Literal["call", "new", "jsx"] = "call",
    ) -> Result:
        start, end, lines = node.start_byte, node.end_byte, self.line_starts
        line = bisect_right(lines, start)
        end_line = bisect_right(lines, end - 1, line)
        name_line = line if line == end_line else bisect_right(lines, name_end - 1, line)
        column, index = self.column(line, start), len(self.calls)
        self.calls.append(
            Call(callee, tuple(args), keywords, self.block, start, end, line, column, end_line, name_line, form)
        )
        self.scope.calls.append(index)
        return Result(index)

    def drop(self, value: Expr) -> None:
        if type(value) is Result and not self.calls[value.call].use:
            self.calls[value.call].use = "dropped"

    def _drop_wording(self, log: Call) -> None:
        if self.is_whole or (type(log.callee) is Name and self._has_own_print):
            return
        if says_only_words(log):
            del self.calls[-1], self.scope.calls[-1]
        else:
            log.args = (*map(without_wording, log.args[:1]), *log.args[1:])

    @cached_property
    def _has_own_print(self) -> bool:
        return OWN_PRINT.search(self.text) is not None

    def drop_if_unused(self, since: int) -> None:
        """Takes back the assignment that starts at an offset, if all that it does is to set an unused variable."""
        scope = self.scope
        name = scope.binds[-1].target if scope.binds and scope.kind == "function" else None
        if self.is_whole or type(name) is not Name:
            return
        count = 0
        for call in reversed(self.calls):
            if call.end <= since or call.block != self.block:
                break
            if not converts(call):
                return
            count += 1
        # Its value may hold a function, a branch, an `await`, another assignment or a `yield`.
        latest = [self.blocks[-1].start, scope.last_wait, *(each.at for each in scope.binds[-2:-1])]
        latest += (each.at for each in scope.exits[-1:])
        body = self.blocks[scope.body]
        if name.at == since >= max(latest) and self.is_spelt_once(name.id, since, body.start, body.end):
            del scope.binds[-1], self.calls[len(self.calls) - count :], scope.calls[len(scope.calls) - count :]

    def bind(
        self, target: Expr, value: Expr | None, at: int, line: int, how: How = "assign", type_: Expr | None = None
    ) -> None:
        if type(value) is Defined:
            self.christen(value, target.id if type(target) is Name else target.name if type(target) is Attr else "")
        self.scope.binds.append(Bind(target, value, self.block, at, line, how, type_))

    def define(self, name: str, value: Expr, node: Node) -> None:
        self.bind(Name(name, node.start_byte), value, node.end_byte, self.line(node.start_byte), "define")

    def christen(self, value: Expr, name: str) -> Expr:
        if type(value) is Defined and not self.scopes[value.scope].name:
            self.scopes[value.scope].name = name
        return value

    def exit(self, how: Literal["return", "yield", "raise", "break", "continue"], value: Expr | None, at: Node) -> None:
        self.scope.exits.append(Exit(how, value, self.block, at.end_byte, self.line(at.start_byte)))

    def enter(self, kind: BlockKind, start: int, end: int, test: Expr | None = None, group: int = -1) -> Block:
        """Open a block in the current one. The caller leaves it by setting `block` back."""
        line, parent, index = self.line(start), self.block, len(self.blocks)
        scope = self.blocks[parent].scope
        end_line = self.line(max(start, end - 1))
        block = Block(kind, scope, parent, start, end, line, self.column(line, start), end_line, test, group)
        self.blocks.append(block)
        self.scope.blocks.append(index)
        self.block = index
        return block

    def enter_arm(self, kind: BlockKind, start: int, end: int, test: Expr | None = None, group: int = -1) -> Block:
        """A block of statements starts before the first of them, so that a loop there does not seem to hold it."""
        block = self.enter(kind, start, end, test, group)
        block.start -= 1
        return block

    def arm(self, kind: BlockKind, body: Node, test: Expr | None = None, group: int = -1) -> int:
        """Lower `body` as one arm of `group`, or as the first of a new group, which is returned."""
        group = len(self.blocks) if group < 0 else group
        block = self.enter_arm(kind, body.start_byte, body.end_byte, test, group)
        self.statement(body)
        self.block = block.parent
        return group

    def options(self, test: Expr, then: Node | None, otherwise: Node | None) -> tuple[Expr, ...]:
        """The two arms of a conditional expression."""
        group, values = len(self.blocks), []
        for node, condition in ((then, test), (otherwise, None)):
            if node is not None:
                block = self.enter("if", node.start_byte, node.end_byte, condition, group)
                values.append(self.expr(node))
                self.block = block.parent
        return tuple(values)

    def open_scope(self, kind: Literal["function", "class"], name: str, start: int, end: int) -> Scope:
        site = self.block
        self.scope = Scope(kind, name, self.blocks[site].scope, site, len(self.blocks))
        body = self.enter("body", start, end)
        body.scope, body.parent = len(self.scopes), -1
        self.scopes.append(self.scope)
        return self.scope

    def close_scope(self, scope: Scope) -> Defined:
        self.scope, self.block = self.scopes[scope.parent], scope.site
        return Defined(self.blocks[scope.body].scope)

    def header(self, node: Node, start: int, end: int) -> str:
        """The part of `node` between two offsets, on one line and without comments."""
        end = min(end, start + 50 * MAX_HEADER)
        written = self.text[start:end]
        if b"#" in written or b"/" in written or b"\\" in written:
            kept, pending = bytearray(written), [node]
            while pending:
                part = pending.pop()
                first, last = max(part.start_byte, start), min(part.end_byte, end)
                if first < last and part.kind_id in self._trivia:
                    kept[first - start : last - start] = b" " * (last - first)
                elif first < last:
                    pending.extend(part.named_children)
            written = bytes(kept)
        return " ".join(written.decode(errors="ignore").split()).removesuffix(":").rstrip()[:MAX_HEADER]


def unknown(b: Builder, node: Node) -> Expr:
    """Any node without a handler, and any error: what is inside it still counts."""
    if node.is_error:
        if node.id in b.lowered_errors:
            return Op("?")
        b.lowered_errors.add(node.id)
    operands = []
    for child in b.parts(node):
        if child.kind_id in b.grammar.statements:
            b.statement(child)
        else:
            operands.append(b.expr(child))
    return Op("?", tuple(operands))
