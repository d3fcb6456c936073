"""The control-flow graph against the languages themselves: each body is run in every way that its calls can turn out.

A call gives true or false, `items...()` gives no element or two, and `risky...()` may raise. What is compared is which
call can come straight after which. `^` is the function's entry, and `$` its return.
"""

import json
import re
import shutil
import subprocess
from functools import cache
from itertools import pairwise, product

import pytest
from bodies import Body, as_function

from ax_audit.database import closure
from ax_audit.syntax.facts import Exit

CHOICES = 7
# Each body, with the pairs that the graph has and no run does (+), and the other way round (-). The graph does not
# remember how an operand came out, draws no `finally` on an exception's way, and takes no jump out of a labelled block.
PYTHON = {
    "a(b(), c()); d(e())": "",
    "if a(): b()\nelif c(): d()\nelse: e()\nf()": "",
    "if a(): return b()\nc()": "",
    "return a()\nb()": "",
    "a() and b()\nc()": "",
    "x = a() or b()\nc()": "",
    "x = a() or b() or c()\nd()": "+a>c",
    "x = a() and (b() or c())\nd()": "",
    "if a() and b(): c()\nd()": "+a>c",
    "if a(): b()\nelif c() or d(): e()\nf()": "+c>f",
    "f(a(), b() if c() else d(), e())": "",
    "x = a() if b() else c() if d() else e()": "",
    "if (x := a()): b()\nc()": "",
    "match a():\n  case True: b()\n  case _: c()\nd()": "",
    "for x in items(): a()\nb()": "",
    "for x in items():\n  if a(): continue\n  if b(): break\n  c()\nd()": "",
    "for x in items():\n  if a(): break\n  b()\nelse: c()\nd()": "",
    "for x in items(): a()\nelse: b()\nc()": "",
    "while a():\n  if b(): break\nelse: return c()\nd()": "",
    "for x in items():\n  for y in items2():\n    if a(): break\n  else: continue\n  b()\nc()": "",
    "while a(): b()\nc()": "",
    "while a() and b(): c()\nd()": "+a>c",
    "while True:\n  a()\n  if b(): break\nc()": "",
    "while True:\n  if a(): return\nb()": "",
    "x = [a() for y in items() if b()]\nc()": "",
    "x = [a() for y in items() if b() for z in items2()]\nc()": "",
    "x = {a(): b() for y in items()}\nc()": "",
    "d(e(), [a() if b() else c() for y in items()])": "",
    "try:\n  risky()\n  a()\nexcept Exception: b()\nc()": "",
    "try: risky()\nexcept Exception: a()\nelse: b()\nfinally: c()\nd()": "",
    "try:\n  if a(): raise Exception\n  b()\nexcept Exception: c()": "",
    "try:\n  try: risky()\n  except Exception: risky2()\nexcept Exception: a()\nb()": "",
    "try:\n  try: risky()\n  finally: a()\n  b()\nexcept Exception: c()": "+risky>c -a>c",
    "try: return a()\nfinally: b()\nc()": "",
    "try:\n  if a(): return\nfinally: b()\nc()": "",
    "try:\n  risky()\n  a()\nfinally: b()": "-risky>b",
    "try: risky()\nexcept Exception:\n  a()\n  raise\nfinally: b()\nc()": "-a>b",
    "for x in items():\n  try:\n    if a(): break\n    if b(): continue\n  finally: c()\n  d()\ne()": "",
    "while True:\n  try: return risky()\n  except Exception: a()": "",
    "def inner(): a()\nx = lambda: b()\nc()": "",
}
TYPESCRIPT = {
    "a(b(), c()); d(e())": "",
    "if (a()) b(); else if (c()) d(); else e(); f()": "",
    "if (a()) return b(); c()": "",
    "a() && b(); c()": "",
    "const x = a() || b() || c(); d()": "+a>c",
    "const x = (a() || null) ?? b(); c()": "",
    "let x = a(); x ||= b(); c()": "",
    "if (a() && b()) c(); d()": "+a>c",
    "f(a(), b() ? c() : d(), e())": "",
    "const x = a() ? b() : c() ? d() : e()": "",
    "switch (a()) { case true: b(); break; default: c() } d()": "",
    "for (const x of items()) { if (a()) continue; if (b()) break; c() } d()": "",
    "for (const x of items()) { switch (a()) { case true: b(); break; default: continue } c() } d()": "",
    "for (const x in items()) a(); b()": "",
    "while (a()) b(); c()": "",
    "do { a() } while (b()); c()": "",
    "do { if (a()) continue; if (b()) break; c() } while (d()); e()": "",
    "do { if (a()) continue; b() } while (c() || d()); e()": "+c>e",
    "for (a(); b(); c()) d(); e()": "",
    "for (let i = a(); b(); c()) { if (d()) continue; if (e()) break; f() } g()": "",
    "for (;; a()) { if (b()) break } c()": "",
    "for (;;) { if (a()) return } b()": "",
    "outer: for (const x of items()) { while (a()) { if (b()) continue outer; c() } d() } e()": "",
    "outer: while (a()) { while (b()) { if (c()) break outer } d() } e()": "",
    "outer: for (; a(); b()) { while (true) { if (c()) continue outer } } d()": "",
    "while (a()) { part: { if (b()) break part; c() } d() } e()": "-b>d",
    "try { risky(); a() } catch { b() } finally { c() } d()": "",
    "try { if (a()) throw 1; b() } catch (error) { c() }": "",
    "try { try { risky() } finally { a() } b() } catch { c() }": "+risky>c -a>c",
    "try { return a() } finally { b() } c()": "",
    "try { risky(); a() } finally { b() }": "-risky>b",
    "for (const x of items()) { try { if (a()) break; if (b()) continue } finally { c() } d() } e()": "",
    "function inner() { a() } const x = () => b(); c()": "",
}
IN_NODE = """
const traces = JSON.parse(require("fs").readFileSync(0)).map(([text, names, ways]) => ways.map((way) => {
  const trace = ["^"], choices = [...way];
  const calls = names.map((name) => () => {
    if (trace.length > 99) throw "endless";
    trace.push(name);
    const choice = choices.shift() ?? trace.length % 3 == 0;
    if (name.startsWith("risky") && choice) throw new Error();
    return name.startsWith("items") ? (choice ? [1, 2] : []) : choice;
  });
  try { new Function(...names, `${text}; main()`)(...calls); trace.push("$") } catch {}
  return trace;
}));
console.log(JSON.stringify(traces));
"""
WAYS = list(product([False, True], repeat=CHOICES))


def called_in(body):
    return sorted(set(re.findall(r"(\w+)\(", body)))


def trace_in_python(code, names, way):
    trace, choices = ["^"], iter(way)

    def call(name):
        if len(trace) > 99:
            raise SystemExit
        trace.append(name)
        choice = next(choices, len(trace) % 3 == 0)
        if name.startswith("risky") and choice:
            raise OSError
        return ([1, 2] if choice else []) if name.startswith("items") else choice

    try:
        exec(code, {name: lambda *_, name=name: call(name) for name in names})
    except (OSError, SystemExit):
        return trace
    return [*trace, "$"]


@cache
def traces_in_node():
    given = json.dumps([(as_function("typescript", body), called_in(body), WAYS) for body in TYPESCRIPT])
    done = subprocess.run(["node", "-e", IN_NODE], input=given, capture_output=True, text=True, check=True)
    return dict(zip(TYPESCRIPT, json.loads(done.stdout), strict=True))


def pairs_in_graph(body):
    graph = body.graph
    names = body.names | {0: "^", graph.end: "$"}
    heads = {loop.latch: [loop.head] for loop in graph.loops.values()}
    # The graph takes any call to raise. Here only some do.
    calm = {0, *(node for node, name in body.names.items() if not name.startswith("risky"))}
    entries = {node for node in graph.handlers if graph.events[node] is None}

    def following(node):
        may_raise = node not in calm | entries or isinstance(graph.events[node], Exit)
        return [*graph.after[node], *heads.get(node, ()), *(graph.handlers.get(node, ()) if may_raise else ())]

    return {
        f"{names[node]}>{names[other]}"
        for node in closure([0], following)
        if node in names
        for other in closure(following(node), lambda each: () if each in names else following(each))
        if other in names
    }


def assert_agrees(body, traces, differences):
    real = {f"{one}>{other}" for trace in traces for one, other in pairwise(trace)}
    drawn = pairs_in_graph(body)
    assert {f"+{each}" for each in drawn - real} | {f"-{each}" for each in real - drawn} == set(differences.split())


@pytest.mark.parametrize("body", PYTHON)
def test_the_graph_has_the_paths_that_python_takes(body):
    code = compile(as_function("python", body) + "main()", "body", "exec")
    traces = [trace_in_python(code, called_in(body), way) for way in WAYS]
    assert_agrees(Body("python", body), traces, PYTHON[body])


@pytest.mark.skipif(not shutil.which("node"), reason="needs Node, to run the bodies")
@pytest.mark.parametrize("body", TYPESCRIPT)
def test_the_graph_has_the_paths_that_node_takes(body):
    assert_agrees(Body("typescript", body), traces_in_node()[body], TYPESCRIPT[body])


@pytest.mark.parametrize(
    ("language", "body"), [*(("python", each) for each in PYTHON), *(("typescript", each) for each in TYPESCRIPT)]
)
def test_every_edge_leads_to_a_higher_number(language, body):
    graph = Body(language, body).graph
    edges = [(node, other) for node, others in (*enumerate(graph.after), *graph.handlers.items()) for other in others]
    assert edges
    assert all(node < other <= graph.end for node, other in edges)
