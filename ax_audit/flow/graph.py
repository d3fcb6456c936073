"""The control-flow graph of one function.

A node is a call, an assignment, an exit, a test or a plain join. Nodes are numbered so that every edge leads to a
higher number, but for the one from each loop's latch back to its head, which `Loop` stands for.

An exception leads straight to the `catch` that takes it. A `finally` on its way is not drawn, since the code after that
`finally` would then seem to follow the exception.
"""

from collections import deque
from dataclasses import dataclass, field

from ax_audit.flow.expressions import last_name, walk
from ax_audit.syntax.facts import Attr, Bind, Block, Call, Const, Exit, Expr, FileFacts, Op, Result, Scope

LOOPS = ("for", "while")
_EXITING = ("sys", "os", "process", "Deno")
_THE_END = 1 << 60
Event = Call | Bind | Exit | Block
# An event, or the arms of one `if` or `try`, or a loop or `with` by itself; and the offset at which it takes its turn.
_Item = tuple[int, int, Call | Bind | Exit | list[int]]


@dataclass(slots=True, eq=False)
class Branch:
    """A test, with the nodes that follow when it holds and when it does not. A call that may raise has no block."""

    test: Expr
    node: int
    yes: int
    no: int
    block: Block | None


@dataclass(slots=True, eq=False)
class Loop:
    """A pass runs from `head` to `latch`. `end` is the first node after the loop and its `else`.

    `ways_out` may follow the last pass: the `else`, and `end` unless the loop never ends.
    """

    block: Block
    head: int
    latch: int = -1
    end: int = -1
    ways_out: list[int] = field(default_factory=list)
    breaks: list[int] = field(default_factory=list)
    continues: list[int] = field(default_factory=list)

    def holds(self, node: int) -> bool:
        return self.head <= node <= self.latch


class Graph:
    """`after` has each node's successors, and `handlers` the nodes that an exception there leads to.

    Node 0 is the entry, and `end` the node that every return leads to. A `Block` as an event evaluates its test.
    """

    def __init__(self, file: FileFacts, scope: Scope) -> None:
        self.events: list[Event | None] = []
        self.after: list[list[int]] = []
        self.handlers: dict[int, list[int]] = {}
        self.node_of: dict[Event, int] = {}
        self.branches: list[Branch] = []
        self.loops: dict[Block, Loop] = {}
        self._file = file
        self._blocks = file.blocks
        self._items = _items_by_block(file, scope)
        self._tails: list[int] = []
        self._open_loops: list[Loop] = []
        self._returns: list[int] = []
        self._raising: list[int] | None = None
        self._add(None)
        self._block(scope.body)
        self._tails += self._returns
        self.end = self._add(None)
        self._items.clear()

    def _add(self, event: Event | None) -> int:
        node = len(self.events)
        self.events.append(event)
        self.after.append([])
        for tail in self._tails:
            self.after[tail].append(node)
        self._tails = [node]
        if event is not None:
            self.node_of[event] = node
        return node

    def _block(self, index: int) -> None:
        self._emit(self._items[index])

    def _emit(self, items: deque[_Item], until: int = _THE_END) -> None:
        """Adds the items that come before an offset."""
        while items and items[0][0] < until:
            item = items.popleft()[2]
            if type(item) is list:
                self._compound(item, items)
            elif type(item) is Exit:
                self._exit(item)
            elif type(item) is Call or type(item) is Bind:
                node = self._add(item)
                if self._raising is not None and type(item) is Call:
                    self._raising.append(node)
                if type(item) is Call and _ends_process(item):
                    self._tails = []

    def _compound(self, arms: list[int], around: deque[_Item]) -> None:
        block = self._blocks[arms[0]]
        if block.kind == "if":
            self._if(arms, around)
        elif block.kind in LOOPS:
            # The calls of `for x in f():` belong to the block around it, and come first.
            self._emit(around, block.end)
            self._loop(block, self._items[arms[0]], self._take_else(around))
        elif block.kind == "try":
            self._try(arms)
        else:
            self._block(arms[0])

    def _exit(self, leaving: Exit) -> None:
        node = self._add(leaving)
        named = [each for each in self._open_loops if each.block.start == leaving.label]
        # Where a labelled block ends is not known, but the loop around it goes on.
        if leaving.how == "yield" or (leaving.how == "break" and leaving.label >= 0 and not named):
            return
        self._tails = []
        if leaving.how == "return":
            self._returns.append(node)
        elif leaving.how == "raise":
            if self._raising is not None:
                self._raising.append(node)
        elif self._open_loops:
            loop = (named or self._open_loops)[-1]
            (loop.breaks if leaving.how == "break" else loop.continues).append(node)

    def _branch(self, block: Block, event: Block | None) -> int:
        """Goes on where the block's test holds, and gives the node for where it does not."""
        assert block.test
        node = self._add(event)
        no = self._add(None)
        self._tails = [node]
        self.branches.append(Branch(block.test, node, self._add(None), no, block))
        return no

    def _if(self, arms: list[int], around: deque[_Item]) -> None:
        tested = [index for index in arms if self._blocks[index].test]
        otherwise = [index for index in arms if index not in tested]
        ends: list[int] = []
        for index in tested:
            block = self._blocks[index]
            # In `a if test else b` the test stands after its arm.
            is_last = index == tested[-1] and otherwise
            self._emit(around, max(block.end, self._blocks[otherwise[0]].start if is_last else 0))
            no = self._branch(block, block)
            self._block(index)
            ends += self._tails
            self._tails = [no]
        for index in otherwise:
            self._block(index)
        self._tails += ends

    def _take_else(self, following: deque[_Item]) -> int | None:
        """The `else` of a Python loop, which is a lone arm whose test says nothing."""
        match following[0][2] if following else None:
            case [index] if isinstance(test := self._blocks[index].test, Op) and test.op == "?" and not test.operands:
                following.popleft()
                return index
        return None

    def _loop(self, block: Block, items: deque[_Item], otherwise: int | None) -> None:
        is_for = block.kind == "for"
        self._add(block if is_for else None)
        loop = self.loops[block] = Loop(block, self._add(None))
        if block.test_end > block.body_start:
            parts = walk(self._file, [block.test])
            starts = (self._file.calls[each.call].start for each in parts if type(each) is Result)
            self._pass(loop, items, min(starts, default=_THE_END))
            self._emit(items)
            exhausted = self._test(block)
        else:
            self._emit(items, block.test_end + 1 if not is_for else 0)
            exhausted = self._test(block)
            updates: deque[_Item] = deque()
            while items and items[0][0] < block.body_start:
                updates.append(items.popleft())
            self._pass(loop, items, _THE_END)
            self._emit(updates)
        loop.latch = self._add(None)
        self._tails = exhausted
        if otherwise is not None:
            loop.ways_out += [self._add(None)] if exhausted else []
            self._block(otherwise)
        self._tails = self._tails + loop.breaks
        does_end, loop.end = bool(self._tails), self._add(None)
        loop.ways_out += [loop.end] if does_end else []

    def _pass(self, loop: Loop, items: deque[_Item], until: int) -> None:
        self._open_loops.append(loop)
        self._emit(items, until)
        self._open_loops.pop()
        self._tails += loop.continues

    def _test(self, block: Block) -> list[int]:
        """The node at which a loop's test fails, if it can."""
        if not block.test or (block.kind == "while" and isinstance(block.test, Const) and block.test.value):
            return []
        return [self._branch(block, block if block.kind == "while" else None)]

    def _try(self, arms: list[int]) -> None:
        by_kind = {kind: [each for each in arms if self._blocks[each].kind == kind] for kind in ("catch", "finally")}
        jumps = [self._returns, *(each for loop in self._open_loops for each in (loop.breaks, loop.continues))]
        earlier = list(map(len, jumps))
        outer, entry = self._raising, self._add(None)
        raising = self._raising = [entry]
        self._block(arms[0])
        self._raising, ends = outer, self._tails
        for index in by_kind["catch"]:
            self._tails = []
            self._catch(raising, self._add(None))
            self._block(index)
            ends = ends + self._tails
        if outer is not None and not by_kind["catch"]:
            outer += raising
        self._tails = ends
        for index in by_kind["finally"]:
            # A jump out of the `try` runs this on its way.
            leaving = [(each, count) for each, count in zip(jumps, earlier, strict=True) if len(each) > count]
            self._tails = ends + [node for each, count in leaving for node in each[count:]]
            self._catch([entry] if not self._tails else [], self._add(None))
            self._block(index)
            for each, count in leaving:
                each[count:] = self._tails
            self._tails = self._tails if ends else []

    def _catch(self, raising: list[int], handler: int) -> None:
        for node in raising:
            self.handlers.setdefault(node, []).append(handler)


def _ends_process(call: Call) -> bool:
    callee = call.callee
    return type(callee) is Attr and callee.name in ("exit", "_exit") and last_name(callee.of) in _EXITING


def _items_by_block(file: FileFacts, scope: Scope) -> dict[int, deque[_Item]]:
    """What each block holds, in the order in which it happens. At one offset, a call comes before what uses it."""
    items: dict[int, list[_Item]] = {index: [] for index in (scope.body, *scope.blocks)}
    for index in scope.calls:
        items[file.calls[index].block].append((file.calls[index].end, 0, file.calls[index]))
    for bind in scope.binds:
        items[bind.block].append((bind.at, 1, bind))
    for leaving in scope.exits:
        items[leaving.block].append((leaving.at, 2, leaving))
    groups: dict[int, list[int]] = {}
    for index in scope.blocks:
        block = file.blocks[index]
        if block.kind != "body":
            if (group := block.group if block.group >= 0 else index) not in groups:
                items[block.parent].append((block.start, 3, groups.setdefault(group, [])))
            groups[group].append(index)
    return {index: deque(sorted(each, key=lambda item: item[:2])) for index, each in items.items()}
