"""What can follow what in a function, what must, and which tests decide it."""

import pytest
from bodies import Body

LOOP = {
    "python": """
        first()
        for x in items():
            if done(): continue
            step()
            if bad():
                note()
                raise Error
            try: risky()
            except Error: mend()
            save()
        last()
    """,
    "typescript": """
        first();
        for (const x of items()) {
            if (done()) continue;
            step();
            if (bad()) { note(); throw error }
            try { risky() } catch { mend() }
            save();
        }
        last();
    """,
}


@pytest.fixture(params=LOOP)
def loop(request):
    return Body(request.param, LOOP[request.param])


def those(body, holds):
    return " ".join(name for name, node in body.nodes.items() if holds(node))


def test_a_normal_path_goes_forward_and_through_no_handler(loop):
    assert those(loop, lambda node: loop.paths.leads_to(loop.nodes["step"], node)) == "step bad note risky save last"
    assert those(loop, lambda node: loop.paths.leads_to(loop.nodes["note"], node)) == "note"
    assert those(loop, lambda node: loop.paths.may_lead_to(loop.nodes["risky"], node)) == "risky mend save last"


def test_a_call_before_a_raise_does_not_complete(loop):
    assert those(loop, lambda node: not loop.paths.completes(node)) == "note"


@pytest.mark.parametrize(
    ("call", "dominators"),
    [("save", "first items done step bad risky save"), ("last", "first items last"), ("mend", "")],
)
def test_dominators(loop, call, dominators):
    assert those(loop, lambda node: loop.paths.dominates(node, loop.nodes[call])) == dominators


def test_a_pass_can_avoid_the_step_but_a_step_cannot_avoid_the_save(loop):
    (around,) = loop.paths.loops_around(loop.nodes["step"])
    assert those(loop, around.holds) == "done step bad note risky mend save"
    assert loop.paths.passes_by(around.head, around.latch, [loop.nodes["step"]])
    assert not loop.paths.passes_by(loop.nodes["step"], around.latch, [loop.nodes["save"]])


def deciding(body, call):
    return [body.calls_in(branch.test) for branch, _ in body.paths.deciding(body.nodes[call])]


@pytest.mark.parametrize(
    ("language", "body", "tests"),
    [
        ("python", "if a(): step()", ["a"]),
        ("python", "if a(): b()\nstep()", []),
        ("python", "if a(): return\nif b(): c()\nelse: step()", ["a", "b"]),
        ("python", "a() or step()", ["a"]),
        ("python", "for x in items():\n  if a(): continue\n  step()", ["items", "a"]),
        ("python", "for x in items():\n  if a(): break\nstep()", []),
        ("python", "[step() for x in items() if a()]", ["items", "a"]),
        ("python", "try: return a()\nexcept OSError: pass\nstep()", ["a"]),
        ("python", "try: a()\nexcept OSError: return\nstep()", []),
        ("python", "try:\n  a()\n  step()\nfinally: b()", []),
        ("python", "try:\n  a()\n  b()\nfinally: step()", []),
        ("typescript", "a() ? b() : step()", ["a"]),
        ("typescript", "a() ?? step()", ["a"]),
        ("typescript", "do { step() } while (a())", []),
        ("typescript", "for (; a(); step()) { if (b()) continue; c() }", ["a"]),
        ("typescript", "out: while (a()) { for (;;) { if (b()) continue out; break } step() }", ["a", "b"]),
        ("typescript", "try { a(); return } catch {} step()", ["a"]),
    ],
)
def test_the_tests_that_decide_a_call(language, body, tests):
    assert deciding(Body(language, body), "step") == tests


@pytest.mark.parametrize(
    ("language", "body", "longest"),
    [
        ("python", "a()\nif x: b()\nelse: c(); d()\ne()", "a c d e"),
        ("python", "if x: return a()\nb(); c()", "b c"),
        ("python", "try: a()\nexcept Error: b(); c(); d()\ne()", "a e"),
        ("python", "a()\nfor x in given: b()\nc()", "a b c"),
        ("python", "a()\nwhile True: b()\nc()", "a b"),
        ("python", "if x == 1: a()\nif x == 2: b(); c()\nd()", "b c d"),
        ("python", "if x == 1: a()\nif y == 2: b()", "a b"),
        ("python", "if x.kind == 1: a()\nif y.kind == 2: b()", "a b"),
        ("python", "if x == 1:\n  a()\n  x = 2\nif x == 2: b()", "a b"),
        ("typescript", "if (x.at === 1) { a(); x.at = 2 } if (x.at === 2) b()", "a b"),
        ("typescript", "if (x.at === 1) a(); if (x.at === 2) { b(); c() }", "b c"),
        ("typescript", "switch (x) { case 1: a(); break; default: b(); c() } d()", "b c d"),
    ],
)
def test_the_most_calls_on_one_path(language, body, longest):
    found = Body(language, body)
    assert " ".join(found.names[node] for node in found.paths.longest(found.names)) == longest


def test_loops_around_come_innermost_first():
    body = Body("typescript", "while (a()) { for (const x of b()) c() } d()")
    kinds = {name: [each.block.kind for each in body.paths.loops_around(node)] for name, node in body.nodes.items()}
    assert kinds == {"a": ["while"], "b": ["while"], "c": ["for", "while"], "d": []}
