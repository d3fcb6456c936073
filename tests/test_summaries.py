"""What a call of a function does, in terms of its parameters, filled in at each call."""

from textwrap import dedent

import pytest
from expectations import program_of

from ax_audit.effects.keys import text_of
from ax_audit.effects.sources import Field
from ax_audit.effects.touches import Touch
from ax_audit.resolve.kinds import Parameter

HEAD = {
    "py": """
        import json
        from concurrent.futures import ThreadPoolExecutor
        from pathlib import Path
        from openai import OpenAI
        def ask(prompt): return OpenAI().responses.create(model="m", input=prompt)
        def idle(value): return 1
        def same(value): return value
        def apply(work, value): return work(value)
        def relay(work): return apply(work, 1)
        def put(path, text): Path(path).write_text(text)
        def take(path): return Path(path).read_text()
    """,
    "ts": """
        import fs from "node:fs";
        import OpenAI from "openai";
        function ask(prompt) { return new OpenAI().responses.create({ model: "m", input: prompt }) }
        function idle(value) { return 1 }
        function same(value) { return value }
        function apply(work, value) { return work(value) }
        function relay(work) { return apply(work, 1) }
        function put(path, text) { fs.writeFileSync(path, text) }
        function take(path) { return fs.readFileSync(path) }
    """,
}


class Sample:
    def __init__(self, text):
        suffix = "py" if "def " in text else "ts"
        self.program = program_of({f"a.{suffix}": dedent(HEAD[suffix]) + dedent(text)})
        self.module = self.program.project.files[f"a.{suffix}"].module
        self.program.calls.link(self.module)
        self.functions = {scope.name: scope for scope in self.module.scopes}
        self.main = self.functions["main"]


def in_both(calls):
    return [f"def main(given):\n  {calls}\n", f"function main(given) {{ {calls} }}\n"]


@pytest.mark.parametrize("text", in_both("apply(ask, 1); apply(idle, 1); relay(ask); relay(idle); same(ask)"))
def test_a_call_hands_over_only_its_own_functions(text):
    sample = Sample(text)
    handed = [sample.program.calls.handed(site) for site in sample.main.sites]
    assert [{each.name: [site.name for site in way] for each, way in found.items()} for found in handed] == [
        {"ask": ["work"]},
        {"idle": ["work"]},
        {"ask": ["apply", "work"]},
        {"idle": ["apply", "work"]},
        {},
    ]
    assert [sample.program.steps.at(site) for site in sample.main.sites] == [True, False, True, False, False]


@pytest.mark.parametrize("text", in_both("relay(ask)"))
def test_a_called_parameter_is_a_step_only_by_way_of_a_caller(text):
    sample = Sample(text)
    for name in ("apply", "relay"):
        (site,) = sample.functions[name].sites
        assert list(sample.program.calls.uses(site)) == [Parameter(sample.functions[name], "work")]
        assert (sample.program.steps.at(site), sample.program.steps.is_own(site)) == (True, False)
    assert sample.program.calls.callers(sample.functions["ask"]) == sample.main.sites


@pytest.mark.parametrize(
    ("text", "path"),
    [
        ("def main(): relay(ask)", "relay apply work create"),
        ("def main(): apply(value=1, work=ask)", "apply work create"),
        ("def main(): apply(lambda each: ask(each), 1)", "apply work ask create"),
        ("def main(): ThreadPoolExecutor().submit(ask, 1)", "submit create"),
        ("def a(): b()\ndef b(): a(); ask(1)\ndef main(): a()", "a b ask create"),
        ("def a(): b(); ask(1)\ndef b(): ask(1)\ndef main(): a()", "a ask create"),
        ("def a(f, n): return a(f, n - 1) if n else f(1)\ndef main(): a(ask, 3)", "a f create"),
        ("def a(): b()\ndef b(): a()\ndef main(): a()", ""),
        ("def keep(f): return lambda: f(1)\ndef main(): keep(ask)", ""),
        ("def a():\n  def unused(): ask(1)\ndef main(): a()", ""),
        ("def second(f, g): g(1)\ndef main(): second(ask, idle)", ""),
        ("function main(items) { items.map(ask) }", "map create"),
        ("function a({ work }) { work(1) } function main() { a({ work: ask }) }", "a work create"),
        ("function a({ work }) { work(1) } function main() { a({ work: idle, other: ask }) }", ""),
        ("class A { go() { ask(1) } } function main() { new A().go() }", "go ask create"),
        ("const keep = (f) => () => f(1); function main() { keep(ask) }", ""),
    ],
)
def test_the_way_from_a_call_down_to_its_step(text, path):
    sample = Sample(text)
    steps, site = sample.program.steps, sample.main.sites[-1]
    assert " ".join(each.name for each in (steps.path(site) if steps.at(site) else ())) == path


def written(sample, site):
    return sorted({text_of(key) for write in sample.program.writes.under([site]) for key in write.touch.keys})


@pytest.mark.parametrize(
    ("text", "keys"),
    [
        *((each, [["a"], ["b"], []]) for each in in_both('put("a", 1); put("b", 1); take("c")')),
        ('def a(name): put(f"out/{name}.json", 1)\ndef main(): a("x"); a("y")', [["out/x.json"], ["out/y.json"]]),
        ('function a(n) { put(`out/${n}`, 1) } function main(m) { a("x"); a(m) }', [["out/x"], ["out/*"]]),
        ('def a(n): put("log", 1); put(n, 1)\ndef main(): a("x"); a("y")', [["log", "x"], ["log", "y"]]),
        ('def a(n="x"): put(n, 1)\ndef main(): a(); a(n="y")', [["x"], ["y"]]),
        ('def a(n): b(n)\ndef b(n):\n  if n: a(n)\n  put(n, 1)\ndef main(): a("x"); b("y")', [["x"], ["y"]]),
        ('def a(): put("x", 1)\ndef main(): relay(a); relay(idle)', [["x"], []]),
        ('def a():\n  return\n  put("x", 1)\ndef main(): a()', [[]]),
        ('def a():\n  try: idle(1)\n  except OSError: put("x", 1)\ndef main(): a()', [[]]),
        ('function a() { try { idle(1) } finally { put("x", 1) } } function main() { a() }', [["x"]]),
        ('function a(n) { if (n) { put("x", 1); throw n } } function main() { a(1) }', [[]]),
    ],
)
def test_each_call_writes_its_own_keys(text, keys):
    sample = Sample(text)
    assert [written(sample, site) for site in sample.main.sites] == keys


@pytest.mark.parametrize("text", in_both('put(given, 1); put("a", 1)'))
def test_a_write_stays_open_while_its_key_is_a_parameter(text):
    sample = Sample(text)
    touches, site = sample.program.touches, sample.functions["put"].sites[-1]
    own = touches.at(sample.program.stores.access(site))
    assert own.is_open
    assert [touches.lifted(own, call).is_open for call in sample.main.sites] == [True, False]


def spelt(source):
    """A module's variable is a slot, as a field is. `?` marks what is tested rather than kept."""
    match source.what:
        case Touch(keys=keys):
            name = f"read({'|'.join(map(text_of, keys))})"
        case Parameter(name=name):
            pass
        case Field(name=name):
            name = f"field({name})"
        case _:
            name = "step"
    return ".".join([name, *source.path]) + "?" * source.selects


@pytest.mark.parametrize(
    ("text", "sources"),
    [
        ("def main(a, b): return same(a)", "a"),
        ("def main(a, b): return idle(a)", ""),
        ("def main(a, b):\n  same(a)\n  return same(b)", "b"),
        ("def main(a, b): return same(a).x", "a.x"),
        ("def main(a, b):\n  c = a\n  c = b\n  return c", "b"),
        ('def main(a, b): return {"x": a, "y": b}["y"]', "b"),
        ("def pair(a, b): return a, b\ndef main(a, b):\n  c, d = pair(b, a)\n  return d", "a"),
        ("def main(a, b): return a if b else None", "a b?"),
        ("def main(a, b): return [each for each in a if each not in b]", "a a? b?"),
        ("def main(a, b): return a[b:]", "a b?"),
        ("def main(a, b):\n  c = []\n  if b: c.append(a)\n  return c", "a b?"),
        ("def f(a, b): return f(b, a) if idle(1) else a\ndef main(a, b, c): return f(a, b)", "a b"),
        ('def main(a):\n  take("x")\n  return json.loads(take("y"))["z"]', "read(y).z"),
        ("def main(a): return ask(a)", "step"),
        ("def main(a): return apply(ask, a)", "step"),
        ("def other(): apply(take, 'x')\ndef main(a): return apply(idle, a)", "a"),
        ("LIMIT = int(input())\ndef main(a): return LIMIT", "field(LIMIT)"),
        ("function main(a, b) { const { x } = same({ x: a, y: b }); return x }", "a"),
        ("function main(a, b) { return a ?? b }", "a b"),
        ("function main(a, b) { return a && b }", "a? b"),
        ("function main(a, b) { return a.filter((each) => !b.has(each)) }", "a a? b?"),
        ("function main(a, b) { let c = a; do { c = b } while (idle(1)); return c }", "b"),
        ('function main(a) { take("x"); return JSON.parse(take("y")).z }', "read(y).z"),
        ("function main(a) { return ask(a).text }", "step"),
    ],
)
def test_what_a_result_depends_on(text, sources):
    sample = Sample(text)
    dependence = sample.program.dependence
    assert " ".join(sorted(map(spelt, dependence.spelt_out(dependence.returned(sample.main, ()))))) == sources
