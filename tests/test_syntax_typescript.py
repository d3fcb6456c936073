import pytest
from spelling import Lowered


def typescript(source, path="a.ts"):
    lowered = Lowered(path, source)
    assert lowered.fault is None
    return lowered


@pytest.mark.parametrize(
    ("source", "value"),
    [
        ("(await a?.b!['c'] as T)?.[0] satisfies U", "a.b.c[0]"),
        ("<T>a", "a"),
        ("new A<T>(/* why */ ...b)", "A(Spread(b))"),
        ("`a${b}\\n`", "Text('a', b, '\\n')"),
        ("{a, 'b': undefined, c() {}, [k]: v, ...m}", "{a: a, b: None, c: <c>, v, Spread(m)}"),
        ("a ?? b ?? -1", "Choice(a, b, -1)"),
        ("!(a !== b)", "not(!=(a, b))"),
        ("(0, mod.fn)(a)", "mod.fn(a)"),
        ("tslib.__importStar(require('m'))", "<m:>"),
        ("(await import('m')).a", "<m:>.a"),
        ("async () => 1", "<x>"),
        ("await step.run<T>(a)", "step.run(a)"),
        ("!await a.b<T>(c).d<U>(e)", "not(a.b(c).d(e))"),
        ("n + await f<T>(a)", "+(n, f(a))"),
        ("await sql<Row>`a${b}`", "sql(Text('a', b))"),
        ("await sql<{a: B}[]>`a`", "sql('a')"),
    ],
)
def test_values(source, value):
    assert typescript(f"const x = {source};").binds == [f"declare x = {value}"]


@pytest.mark.parametrize(
    ("source", "binds"),
    [
        ("let {a, b: c = 1, ...d} = v", ["declare a = v.a", "declare c = Choice(v.b, 1)", "declare d = v"]),
        ("[, a, ...b] = v", ["assign a = v[1]", "assign b = v"]),
        ("i++; a ??= b; c -= 2", ["update i = +(i, 1)", "assign a = b", "update c = -(c, 2)"]),
        ("for (const [a] of v) {}", ["loop a = Each(v)[0]"]),
        ("await using a = f();", ["declare a = f()"]),
        ("let a: m.G<T[]> | typeof b & {c: D} | (() => E)", ["declare a: |(m.G[Array[T]], b, {c: D}, ?())"]),
        ("let a: import('m').T[]", ["declare a: Array[<m:>.T]"]),
        ("type A = B['c']", ["define A = B.c"]),
        ("enum E {A, B = 'b'}", ["define E = {A: 0, B: 'b'}"]),
        ("namespace N { export function f() {} }", ["define f = <f>", "define N = {f: <f>}"]),
        ("import a, {b as c} from 'm'", ["define a = <m:default>", "define c = <m:b>"]),
        ("import * as a from 'm'; import b = require('n')", ["define a = <m:>", "define b = <n:>"]),
        ("export {a, b as c}; export {d} from 'm'", ["define c = b", "define d = <m:d>"]),
        ("export * as a from 'm'", ["define a = <m:>"]),
        ("export default function f() {}", ["define f = <f>", "define default = f"]),
        ("export default f(a)", ["assign default = f(a)"]),
        ("module.exports = {a, b: c}", ["assign default = {a: a, b: c}", "assign b = c"]),
        ("exports.a = exports.b = void 0; exports.a = a; exports.b = exports.a", ["assign b = a"]),
        ("Object.defineProperty(exports, 'a', {get: function () { return m.b; }})", ["assign a = m.b"]),
    ],
)
def test_binds(source, binds):
    assert typescript(source).binds == binds


def test_stars():
    source = "export * from 'a'; export type * from 'b'; __exportStar(require('c'), exports); export * as n from 'd'"
    assert typescript(source).facts.stars == ("a", "b", "c")


def test_every_call_is_listed_in_its_block():
    lowered = typescript("""
for (let i = begin(); test(); advance()) {
  if (first()) one(); else if (second()) two(); else { three() }
  switch (subject()) { case 1: picked(); break; default: continue }
  break
}
for await (const a of over()) each()
do { /* why */ body() } while (again() /* why */)
try { attempt() } catch { caught() } finally { always() }
void (ready() && go())
""")
    assert lowered.calls_by_nesting() == {
        "": "begin over ready",
        "if": "go",
        "while": "test advance first second subject body again",
        "while if": "one two three picked",
        "for": "each",
        "try": "attempt",
        "catch": "caught",
        "finally": "always",
    }
    assert [(each.how, each.line) for each in lowered.facts.scopes[0].exits] == [("continue", 4), ("break", 5)]
    assert [block.header for block in lowered.blocks if block.header] == [
        "for (let i = begin(); test(); advance())",
        "for await (const a of over())",
        "do while (again() )",
    ]


@pytest.mark.parametrize(
    ("source", "tests", "is_and"),
    [
        ("a && f()", ["a"], True),
        ("a || f()", ["not(a)"], False),
        ("a ?? f()", ["not(a)"], False),
        ("f() && a", [], True),
    ],
)
def test_an_operand_that_may_not_be_called_has_a_block(source, tests, is_and):
    lowered = typescript(f"x = {source}")
    assert [lowered.spell(block.test) for block in lowered.blocks[1:]] == tests
    assert lowered.nesting("f") == ["if"] * len(tests)
    assert lowered.facts.scopes[0].binds[0].value.is_and is is_and


def test_a_labelled_jump_names_its_loop():
    lowered = typescript("a: while (x) { b: for (;;) { if (y) continue a; if (z) break b; break } }")
    outer, inner = (block.start for block in lowered.blocks if block.kind == "while")
    assert [each.label for each in lowered.facts.scopes[0].exits] == [outer, inner, -1]


def test_a_loop_says_where_its_test_and_update_lie():
    source = "for (i = 0; i < 9; i++) go()"
    loop = typescript(source).blocks[1]
    assert source[loop.test_end : loop.body_start].strip("; )") == "i++"
    loop = typescript("do go(); while (more())").blocks[1]
    assert loop.test_end > loop.body_start


def test_definitions():
    lowered = typescript("""'use server'
@service()
export abstract class A extends B<T> implements I {
  #size: number = 1
  constructor(private db: Db, {a}: Options, ...more) { super(db) }
  run(a: string): void
  @step() async run(a) { 'use step'; return this.#size }
  static make() { return this }
  get name() { return 1 }
  abstract later(): void
}
interface I { stub(): R }
declare function outside(): void
""")
    cls, init, run = map(lowered.scope, ("A", "__init__", "run"))
    assert (lowered.all(cls.bases), lowered.all(cls.decorators)) == ("B, I", "service()")
    assert lowered.binds_of(cls)[0] == "declare #size: number = 1"
    assert [(param.name, param.kind) for param in init.params] == [("db", "plain"), ("$1", "plain"), ("more", "rest")]
    assert sorted(lowered.binds_of(init)) == ["assign <instance>.db: Db = db", "declare a = $1.a"]
    assert "<super>.__init__" in lowered.calls
    assert (lowered.facts.scopes[0].directives, run.directives) == (("use server",), ("use step",))
    assert (lowered.all(run.decorators), lowered.spell(run.exits[0].value)) == ("step()", "<instance>.#size")
    assert lowered.spell(lowered.scope("make").exits[0].value) == "<class>"
    assert [scope.name for scope in lowered.facts.scopes if scope.is_stub] == ["later", "stub", "outside"]
    assert [scope.name for scope in lowered.facts.scopes if scope.is_getter] == ["name"]


def test_a_computed_member_name_is_read():
    assert typescript("class A { [(a = new WeakMap(), b)]() {} }").calls == ["WeakMap"]


def test_a_compiled_async_function_is_a_call_of_its_body():
    lowered = typescript("__awaiter(this, void 0, void 0, function* () { const a = yield step(); })", "a.js")
    body = lowered.facts.scopes[1]
    assert (lowered.calls, lowered.binds_of(body), body.exits) == (["step", "<>"], ["declare a = step()"], [])


@pytest.mark.parametrize("path", ["a.js", "a.jsx", "a.tsx"])
def test_jsx(path):
    lowered = typescript("x = <ui.Chat id='a' onSend={() => send()} {...p}><b>Q & A {shown()}</b></ui.Chat>", path)
    assert lowered.binds == ["assign x = ui.Chat(Spread(p), onSend=<onSend>)"]
    assert lowered.calls == ["send", "shown", "ui.Chat"]
    assert lowered.facts.calls[-1].form == "jsx"


@pytest.mark.parametrize(
    "source",
    [
        "let a: import('m').T<U>; f<typeof import('m')>()",
        "x = <a href='?a=1&b=2'>Q & A && more</a>",
        "export type * as t from 'm'",
        "for (using a of b) {}",
        "for await (await using a of b) {}",
        "x = '\0'",
        "interface A<in T, out U, in out V> {}",
        "await using(a); exports.using = using;",
        "export {a} from 'm' with {type: 'json'}",
        "import defer * as a from 'm'",
        "class A { static accessor a = 1; override accessor b = 2 }",
        "declare module 'm' {\n  global {\n    var a: 1\n  }\n}",
        "interface A {\n  a: B\n  <T>(a: T): T\n  in: C\n  in_d: D\n  abstract: E\n}",
        "x = a?.5:1",
        "const B = styled.a<{ $b?: boolean; c: (d: E) => void }>`${(p) => p.$b}`",
        "override['a'] = 1; x = { ...(override['b'] as C | undefined) }",
        "ok(a.b < -10, 'c')",
        "import source x from 'a'",
        "abstract class A { abstract override readonly a: 1; static declare b: 1 }",
        "let a: keyof readonly A[]",
        "x = f<T>?.()",
        "class A { @(b[0]) c() {} @d!.e f }",
    ],
)
def test_valid_syntax_that_the_grammar_trips_on(source):
    lowered = typescript(f"{source};\nwhile (a && b) await step<T>('&');\n", "a.tsx")
    assert lowered.nesting("step") == ["while"]
    assert lowered.blocks[-1].header == "while (a && b)"
    assert lowered.all(lowered.facts.calls[-1].args) == "'&'"


def test_only_real_comments_are_kept():
    source = "x = '// ax-audit: no'\n/**\n * ax-audit: a\n */\nx = <p>\n{/* ax-audit: b */}\n{/* c */}\n<i/></p>"
    comments = typescript(source, "a.tsx").facts.comments
    assert [(each.text, each.line, each.next_line) for each in comments] == [
        ("ax-audit: a", 2, 5),
        ("ax-audit: b", 6, 8),
    ]
