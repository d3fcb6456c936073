"""Which assignments reach a use, and which variables are live. An assignment is known by the call that it holds."""

import pytest
from bodies import Body


def reaching(language, text):
    body = Body(language, text)
    use = body.sites["use"]
    (name,) = use.call.args
    binds, may_be_given = use.scope.declaring(name.id).reaching(name, use.scope)
    return " ".join(
        sorted({body.calls_in(bind.value) for bind in binds if bind.value} | ({"^"} if may_be_given else set()))
    )


@pytest.mark.parametrize(
    ("body", "found"),
    [
        ("x = a()\nx = b()\nuse(x)\nx = c()", "b"),
        ("x = a()\nif t: x = b()\nuse(x)", "a b"),
        ("x = a()\nif t: x = b()\nelse: x = c()\nuse(x)", "b c"),
        ("x = a()\nif t:\n  x = b()\n  return\nuse(x)", "a"),
        ("x = a()\nx = use(x)", "a"),
        ("use(given)\ngiven = a()", "^"),
        ("if t: given = a()\nuse(given)", "^ a"),
        ("given = a()\nuse(given)", "a"),
        ("x = a()\nt and (x := b())\nuse(x)", "a b"),
        ("x = a()\nwhile t:\n  use(x)\n  x = b()", "a b"),
        ("x = a()\nwhile t:\n  use(x)\n  x = b()\n  break", "a"),
        ("x = a()\nwhile True:\n  x = b()\n  if t: break\nuse(x)", "b"),
        ("x = a()\nfor y in z:\n  x = b()\n  break\nelse: use(x)", "a"),
        ("x = a()\nfor y in z:\n  x = b()\n  if t: break\nelse: x = c()\nuse(x)", "b c"),
        ("x = a()\nfor x in b(): use(x)", "b"),
        ("x = a()\nfor x in b(): pass\nuse(x)", "a b"),
        ("for x in a():\n  if t: break\nuse(x)\nx = b()", "a"),
        ("for x in a():\n  x = b()\nuse(x)", "b"),
        ("x = a()\nfor y in z:\n  for x in b(): pass\n  use(x)", "a b"),
        ("for given in use(given): pass", "^"),
        ("x = a()\n[x for x in b()]\nuse(x)", "a"),
        ("x = a()\n[use(x) for x in b()]", "b"),
        ("[given for given in use(given)]", "^"),
        ("x = a()\ntry: x = b()\nexcept Error: use(x)", "a"),
        ("try:\n  x = a()\n  x = b()\nexcept Error: use(x)", "a"),
        ("x = a()\ntry: x = b()\nexcept Error: pass\nuse(x)", "a b"),
        ("x = a()\ntry:\n  if t: return\n  x = b()\nfinally: use(x)", "a b"),
        ("x = a()\ntry: pass\nfinally: x = b()\nuse(x)", "b"),
        ("x = a()\nx: int\nuse(x)", "a"),
        ("x = a()\ndef inner(): use(x)\nx = b()", "a b"),
    ],
)
def test_what_reaches_a_use_in_python(body, found):
    assert reaching("python", body) == found


@pytest.mark.parametrize(
    ("body", "found"),
    [
        ("let x = a(); if (t) x = b(); use(x)", "a b"),
        ("const x = a(); if (t) { const x = b() } use(x)", "a"),
        ("const x = a(); if (t) { const x = b(); use(x) }", "b"),
        ("var x = a(); if (t) { var x = b() } use(x)", "a b"),
        ("if (t) { const given = a(); use(given) }", "a"),
        ("const x = a(); for (const x of b()) {} use(x)", "a"),
        ("let x = a(); do { x = b() } while (t); use(x)", "b"),
        ("let x = a(); do { if (t) continue; x = b() } while (use(x))", "a b"),
        ("for (let x = a(); t; x = b()) use(x)", "a b"),
        ("for (let x = a(); t; use(x)) x = b()", "b"),
        ("let x = a(); out: while (t) { for (;;) { x = b(); break out } x = c() } use(x)", "a b"),
        ("let x = a(); x ??= b(); use(x)", "a b"),
        ("let x = a(); try { if (t) return; x = b() } finally { use(x) }", "a b"),
        ("let x = a(); const inner = () => use(x); x = b()", "a b"),
    ],
)
def test_what_reaches_a_use_in_typescript(body, found):
    assert reaching("typescript", body) == found


@pytest.mark.parametrize(
    ("language", "text", "live"),
    [
        ("python", "x = 1\nhere()\nreturn x", "x"),
        ("python", "x = 1\nf(x)\nhere()", ""),
        ("python", "x = 1\nhere()\nx = 2\nreturn x", ""),
        ("python", "x = 1\nhere()\nif given: x = 2\nreturn x", "given x"),
        ("python", "x = 1\nhere()\nx += 2", "x"),
        ("python", "x = {}\nhere()\nx.a = 2", "x"),
        ("python", "x = 1\nwhile True:\n  y = f(x)\n  x = f(y)\n  here()", "x"),
        ("python", "x = []\nfor y in f():\n  x.append(y)\n  here()", "x"),
        ("python", "x = 1\ntry: here()\nexcept Error: f(x)", "x"),
        ("python", "x = 1\ntry: return here()\nfinally: f(x)", "x"),
        ("python", "x = 1\nhere()\nreturn\nf(x)", ""),
        ("typescript", "for (let x = 0; x < 9; x++) here()", "x"),
        ("typescript", "let x = 1; do { here() } while (x)", "x"),
        ("typescript", "while (true) { let y; f(y); y = 1; here() }", ""),
        ("typescript", "let x = 1; out: for (;;) { for (;;) { here(); break out } f(given) } return x", "x"),
    ],
)
def test_what_is_live(language, text, live):
    body = Body(language, text)
    assert " ".join(sorted(body.scope.variables.live(body.nodes["here"]) & {"given", "x", "y"})) == live
