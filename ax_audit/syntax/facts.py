"""What a source file says, in records that are the same for every language.

`at`, `start` and `end` are byte offsets, and only order things within a file. Lines and columns count from 1, columns
in characters. Scopes, blocks and calls refer to each other by their index in `FileFacts`.

`!` after a value, casts, `satisfies`, parentheses and `?.` leave no trace, and `await` none in an expression. Nor
does what `inert.py` describes.
"""

from __future__ import annotations

from sys import intern
from typing import Literal

from msgspec import Struct


class _Fact(Struct, array_like=True, gc=False, eq=False):
    """Compared by identity, so that a fact is a cheap key."""


class Name(_Fact, tag=0):
    id: str
    at: int

    def __post_init__(self) -> None:
        # Names are a quarter of a large project's facts, and most are repeats.
        self.id = intern(self.id)


class Attr(_Fact, tag=1):
    """`of.name`, and `of["name"]` with a literal string. A private `#name` keeps its `#`."""

    of: Expr
    name: str

    def __post_init__(self) -> None:
        self.name = intern(self.name)


class Index(_Fact, tag=2):
    """`of[key]`. A Python slice has `Op("slice", bounds)` as its key (`[:n]` is `[0:n]`); `of[a, b]` has `Items`."""

    of: Expr
    key: Expr


class Const(_Fact, tag=3):
    """A literal. `None`, `null` and `undefined` are all `None`. A string keeps its first 400 characters."""

    value: str | int | float | bool | None


class Text(_Fact, tag=4):
    """An f-string or a template literal."""

    parts: tuple[Expr, ...]


class Items(_Fact, tag=5):
    """A list, tuple, set or array."""

    items: tuple[Expr, ...]


class Record(_Fact, tag=6):
    """A dict or object literal. `rest` holds a `Spread` for each spread, and the value of each computed key."""

    fields: dict[str, Expr]
    rest: tuple[Expr, ...] = ()


class Spread(_Fact, tag=7):
    """`*of`, `**of` or `...of`."""

    of: Expr


class Result(_Fact, tag=8):
    """The value of a call."""

    call: int


class Defined(_Fact, tag=9):
    """A function, lambda or class."""

    scope: int


class Choice(_Fact, tag=10):
    """One of several values: `a or b`, `a && b`, `a ?? b`, or `a if test else b`."""

    options: tuple[Expr, ...]
    test: Expr | None = None
    is_and: bool = False


class Op(_Fact, tag=11):
    """Any other operation, by its symbol. A chain of one operator is flat: `a + b + c` has three operands.

    Spelt as in Python: `not`, `==` (also `===`, `is`), `!=`, `in`, `not in`. What has no spelling is `?`.
    """

    op: str
    operands: tuple[Expr, ...] = ()


class Each(_Fact, tag=12):
    """An element of `of`: what a loop variable holds."""

    of: Expr


class Collected(_Fact, tag=13):
    """A comprehension or generator expression: `item` for each pass of the outermost block `loop`."""

    item: Expr
    loop: int


class Imported(_Fact, tag=14):
    """A member of a module as it is written (`..llm`, `./llm.js`, `a.b`), or the module itself where `name` is empty.

    `import a.b` binds `a` to `Imported("a")`. A default import has the name `default`. `require("m")` and
    `import("m")` are `Imported("m")`, not calls.
    """

    module: str
    name: str = ""


class This(_Fact, tag=15):
    """`this`, `super` or `super()`. A Python method's first parameter is not listed but bound to `This`."""

    of: Literal["instance", "class", "super"] = "instance"


Expr = (
    Name
    | Attr
    | Index
    | Const
    | Text
    | Items
    | Record
    | Spread
    | Result
    | Defined
    | Choice
    | Op
    | Each
    | Collected
    | Imported
    | This
)


class Call(_Fact):
    """A call, `new`, tagged template (one argument, its text), JSX element or decorator with arguments.

    A JSX element is kept only if it has expression attributes, which are its `keywords`; its callee is its tag.
    `**options` is a `Spread` in `args`. `line` and `column` are where the whole expression starts, and `name_line` is
    the line of the callee's last name, which differs in a chain of methods. A result is `dropped` where the call is a
    statement by itself or follows `void`.
    """

    callee: Expr
    args: tuple[Expr, ...]
    keywords: dict[str, Expr]
    block: int
    start: int
    end: int
    line: int
    column: int
    end_line: int
    name_line: int
    form: Literal["call", "new", "jsx"] = "call"
    use: Literal["", "awaited", "dropped"] = ""


class Bind(_Fact):
    """`target = value`, where the target is a `Name`, `Attr` or `Index`. `at` is where it takes effect: after `value`.

    Destructuring is one bind for each name: `{a: b} = v` is `b = Attr(v, "a")`, `x, y = v` is `x = Index(v, Const(0))`,
    a default adds a `Choice`, and a rest element takes `v` whole.

    assign   plain assignment, `:=`, `with v as target`, and `except E as target` (value `Op("?")`)
    declare  `const` or `let`, which is visible in its block only; a class field
    update   `+=`, `++` and their like, with `Op(op, (target, operand))` as the value; `??=` and `||=` are `assign`
    loop     a loop variable, with `Each(iterable)` as the value, bound inside the loop's block at its start
    define   a function, class or import, which is visible before its line too

    `type` is the annotation. A TypeScript type reads like a Python one: `A | B` and `A & B` are `Op("|")`, `T[]` is
    `Index(Name("Array"), T)`, `G<T>` is `Index(G, T)`, `typeof x` is `x`, an object type is a `Record`, and a function
    type is `Op("?")`. A quoted Python annotation is lowered as if unquoted. A type alias is a `define` of that type.
    A name destructured from an annotated parameter has no `type` of its own.
    """

    target: Expr
    value: Expr | None
    block: int
    at: int
    line: int
    how: Literal["assign", "declare", "update", "loop", "define"] = "assign"
    type: Expr | None = None


class Exit(_Fact):
    """An expression-bodied function has a `return`. `yield from v` and `yield* v` yield `Each(v)`.

    A `break` that only ends a `switch` case is left out. `at` is the end of the statement. `label` is where the
    statement starts that a labelled `break` or `continue` names.
    """

    how: Literal["return", "yield", "raise", "break", "continue"]
    value: Expr | None
    block: int
    at: int
    line: int
    label: int = -1


class Block(_Fact):
    """A stretch of code with its own way of running. Only a scope's `body` has no parent (-1): blocks stop at scopes.

    for      over `test`, which is evaluated in the parent block; also each `for` clause of a comprehension
    while    also `do` and the three-part `for`, whose initialiser is in the parent block, and whose `test` and update
             are inside; `test` is `Const(True)` where there is none. The test ends at `test_end`, and the update
             lies between that and `body_start`
    if       one arm of an `if`, `switch`, `match` or conditional expression, or a comprehension's `if` clause. Arms
             that exclude each other are siblings, `elif` and `else if` too, and share `group`, the index of the first.
             `test` is evaluated in the parent block; it is `None` for `else`, and `Op("==")` for a case. Also an
             operand of `and` or `or` that makes a call, and the `else` of a Python loop
    try      its `catch` and `finally` blocks are siblings with the same `group`; Python's `else` is part of the `try`
    with     `test` is the `Items` of its context managers

    A loop's range covers its header and body, and a comprehension's covers the whole expression. A loop's `line`,
    `column` and `header` (white space collapsed, no comments, no body, at most 200 characters) are those of its
    `for`, `while` or `do`. Other blocks start just before their contents, and have no `header`. The variable of a
    loop that `leaks` outlives it, as in Python's `for` statement. Only a `case` of a `switch` `lacks_break`.
    """

    kind: Literal["body", "for", "while", "if", "try", "catch", "finally", "with"]
    scope: int
    parent: int
    start: int
    end: int
    line: int
    column: int
    end_line: int
    test: Expr | None = None
    group: int = -1
    header: str = ""
    is_async: bool = False
    test_end: int = 0
    body_start: int = 0
    leaks: bool = False
    lacks_break: bool = False


class Param(_Fact):
    """A destructured parameter is named `$0`, `$1`, ... by position, and its names are bound at the body's start.

    A TypeScript parameter property also binds `this.name`. `named` is keyword-only, `rest` is `*args` or `...args`,
    and `options` is `**kwargs`.
    """

    name: str
    type: Expr | None = None
    default: Expr | None = None
    kind: Literal["plain", "named", "rest", "options"] = "plain"


class Scope(_Fact):
    """The module (index 0), a function or a class. An interface is a class whose methods are `is_stub`.

    A class's members are its binds, with `Name` targets. A constructor is named `__init__` in both languages, and
    `super(...)` in one calls `Attr(This("super"), "__init__")`. An anonymous function takes the name of the variable,
    field or key that it is given to, or else has none. `site` is the block of the parent scope in which it stands, and
    `body` spans the whole definition without its decorators, whose `line` and `column` are those of its header.
    `is_stub` says that the body is missing, or only a docstring, `...`, `pass` or a raise of "not implemented".
    Overload signatures beside an implementation are left out. `bases` has `extends` and `implements` alike.
    `outer` lists the `global` and `nonlocal` names. An assignment to an outer variable stays in the scope that makes
    it. `last_wait` is where the last `await` of neither a call nor an import ends.
    """

    kind: Literal["module", "function", "class"]
    name: str
    parent: int
    site: int
    body: int
    params: tuple[Param, ...] = ()
    binds: list[Bind] = []
    calls: list[int] = []
    exits: list[Exit] = []
    blocks: list[int] = []
    returns: Expr | None = None
    bases: tuple[Expr, ...] = ()
    decorators: tuple[Expr, ...] = ()
    directives: tuple[str, ...] = ()
    outer: tuple[str, ...] = ()
    is_stub: bool = False
    is_getter: bool = False
    last_wait: int = 0


class Comment(_Fact):
    """A real comment that mentions `ax-audit`, without its markers. `next_line` is the next line that has code."""

    text: str
    line: int
    next_line: int


class Fault(_Fact):
    """Why a file, or part of it, could not be read."""

    kind: str
    line: int
    message: str


class FileFacts(_Fact):
    """Calls are listed as they finish, so arguments come first, and binds and exits are in source order.

    Every top-level name counts as exported. `export default v` and `module.exports = v` bind `default`;
    `export {a as b}`, `export {a as b} from "m"`, `exports.b = a` and `module.exports = {b: a}` bind `b`.
    `stars` has the modules of `from m import *` and `export * from "m"`.
    """

    scopes: list[Scope]
    blocks: list[Block]
    calls: list[Call]
    stars: tuple[str, ...] = ()
    comments: tuple[Comment, ...] = ()
    fault: Fault | None = None
