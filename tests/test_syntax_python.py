import pytest
from spelling import Lowered


def python(source):
    lowered = Lowered("a.py", source)
    assert lowered.fault is None
    return lowered


@pytest.mark.parametrize(
    ("source", "value"),
    [
        ("await (a.b)['c'][0]", "a.b.c[0]"),
        ("a[1:n, k]", "a[[slice(1, n), k]]"),
        ("f(a, *b,  # why\n k=1, **c)", "f(a, Spread(b), Spread(c), k=1)"),
        ("'a\\n' r'\\n' \"\"\"c\"\"\" ''", "'a\\n\\\\nc'"),
        ("f'a{b}{{' 'c'", "Text('a', b, '{', 'c')"),
        ("{'a': -1, k: v, **m}", "{a: -1, v, Spread(m)}"),
        ("a + b + c - d", "-(+(a, b, c), d)"),
        ("a or b or None", "Choice(a, b, None)"),
        ("a is not b", "!=(a, b)"),
        ("not a not in b", "not(not in(a, b))"),
        ("a if t else b", "Choice(a, b)"),
        ("f(g(y) for y in ys)", "f(Collected(g(y)))"),
        ("super().run(0x10, 1_0.5)", "<super>.run(16, 10.5)"),
        ("lambda: 1", "<x>"),
        ("10000000000000000000000", "?()"),
        ("'\\ud83d'", "'\ufffd'"),
    ],
)
def test_values(source, value):
    assert python(f"x = {source}").binds[-1] == f"assign x = {value}"


@pytest.mark.parametrize(
    ("source", "binds"),
    [
        ("a = b = v", ["assign a = v", "assign b = v"]),
        ("a, *b, (c.d, e) = v", ["assign a = v[0]", "assign b = v", "assign c.d = v[-1][0]", "assign e = v[-1][1]"]),
        ("n += 1", ["update n = +(n, 1)"]),
        ("if (m := f()): pass", ["assign m = f()"]),
        ("with (f() as a, g() as b): pass", ["assign a = f()", "assign b = g()"]),
        ("try: pass\nexcept E as e: pass", ["assign e = ?()"]),
        ("for a, b in v: pass", ["loop a = Each(v)[0]", "loop b = Each(v)[1]"]),
        ("a: 'list[m.T] | None'", ["assign a: |(list[m.T], None)"]),
        ("a: Optional['T'] = 1", ["assign a: Optional[T] = 1"]),
        ("a: Literal['T']", ["assign a: Literal['T']"]),
        ("type A[T] = B | C", ["define A = |(B, C)"]),
        ("type(a).n = v", ["assign ?(a).n = v"]),
        ("import a.b, c.d as e", ["define a = <a:>", "define e = <c.d:>"]),
        ("from ..m import a, b as c", ["define a = <..m:a>", "define c = <..m:b>"]),
        ("match v:\n case T(a=b) as c: pass", ["assign b = v.a", "assign c = v"]),
    ],
)
def test_binds(source, binds):
    assert python(source).binds == binds


def test_every_call_is_listed_in_its_block():
    lowered = python("""
for a in over():
    while test():
        if first(): one()
        elif second(): two()
        else: three()
else: after()
try: attempt()
except errors(): caught()
else: worked()
finally: always()
with manager(): held()
[item() for a in outer() if keep() for b in inner()]
assert check(), why()
left() if pick() else right()
f"{shown():{width()}}"
""")
    assert lowered.calls_by_nesting() == {
        "": "over manager outer check why pick shown width",
        "for while": "test first second",
        "for while if": "one two three",
        "try": "attempt worked",
        "catch": "errors caught",
        "finally": "always",
        "with": "held",
        "for": "keep",
        "for if": "inner",
        "for if for": "item",
        "if": "after left right",
    }
    arms = [block for block in lowered.blocks if block.group == 3]
    assert [lowered.spell(arm.test) for arm in arms] == ["first()", "second()", "-"]


@pytest.mark.parametrize(
    ("source", "tests", "is_and"),
    [("a and f()", ["a"], True), ("a or b or f()", ["not(Choice(a, b))"], False), ("f() and a", [], True)],
)
def test_an_operand_that_may_not_be_called_has_a_block(source, tests, is_and):
    lowered = python(f"x = {source}")
    assert [lowered.spell(block.test) for block in lowered.blocks[1:]] == tests
    assert lowered.nesting("f") == ["if"] * len(tests)
    assert lowered.facts.scopes[0].binds[0].value.is_and is is_and


def test_a_while_loop_says_where_its_test_ends():
    loop = python("while more(): go()").blocks[1]
    assert loop.test_end == loop.body_start == len("while more()")


def test_the_arguments_of_super_are_read():
    assert python("super(A, make()).run()").calls == ["make", "<super>.run"]


def test_positions_count_characters_and_headers_drop_comments():
    lowered = python("'é'; (a\n  .b())\nasync for x in f(  # why\n    '#'):\n  pass\n")
    call, loop = lowered.facts.calls[0], lowered.blocks[1]
    assert (call.line, call.column, call.name_line, call.end_line) == (1, 7, 2, 2)
    assert (loop.line, loop.end_line, loop.header, loop.is_async) == (3, 5, "async for x in f( '#')", True)


def test_definitions():
    lowered = python("""
from m import *
class A(B, metaclass=M):
    size: int = 1
    @overload
    def run(self, a): ...
    @retry(3)
    def run(self, a, /, b: T = 1, *c, d, **e) -> R:
        global g
        yield from a
    @classmethod
    def make(cls):
        "Docs."
        raise NotImplementedError
    @staticmethod
    def plain(a): return a
    @property
    def name(self): return 1
""")
    run = lowered.scope("run")
    assert lowered.facts.stars == ("m",)
    assert lowered.all(lowered.scope("A").bases) == "B"
    assert lowered.binds_of(lowered.scope("A"))[:2] == ["declare size: int = 1", "define run = <run>"]
    assert [f"{param.name} {param.kind}" for param in run.params] == [
        *("a plain", "b plain", "c rest", "d named", "e options")
    ]
    assert (lowered.all(run.decorators), lowered.spell(run.returns), run.outer) == ("retry(3)", "R", ("g",))
    assert (run.exits[0].how, lowered.spell(run.exits[0].value)) == ("yield", "Each(a)")
    assert lowered.blocks[run.body].line == 8
    assert lowered.binds_of(run) == ["assign self = <instance>"]
    assert lowered.binds_of(lowered.scope("make")) == ["assign cls = <class>"]
    assert [param.name for param in lowered.scope("plain").params] == ["a"]
    assert [scope.name for scope in lowered.facts.scopes if scope.is_stub] == ["make"]
    assert [scope.name for scope in lowered.facts.scopes if scope.is_getter] == ["name"]


@pytest.mark.parametrize(
    "source",
    [
        "def f():\n    (a.\n  b)\n    c = (1 +\n 2)",
        "class A[T = int, *U = *tuple[int]]: pass",
        "lazy import a\nlazy from b import c",
        "x = t'{a}' + f'{b['c']}'",
        "try: pass\nexcept A, B: pass",
        "x = Union[*(a for a in b)] | C",
        "x = '\0'",
    ],
)
def test_new_or_awkward_syntax_loses_nothing(source):
    assert python(f"{source}\nfor a in b:\n\tstep()\n").nesting("step") == ["for"]


def test_only_real_comments_are_kept():
    lowered = python("x = '# ax-audit: no'\n# ax-audit: yes\n\n# other\ny = 1  # ax-audit: too\n")
    assert [(each.text, each.line, each.next_line) for each in lowered.facts.comments] == [
        ("ax-audit: yes", 2, 5),
        ("ax-audit: too", 5, 6),
    ]
