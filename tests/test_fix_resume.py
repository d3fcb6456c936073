"""Patched programs, run for real: whole, and then crashed in their third step and started again."""

import shutil
import sys
from pathlib import Path
from textwrap import dedent, indent

import pytest
from fixing import node, patch_marked, run, tsc, write

MODEL_PY = """
    import os

    steps = 0

    def ask(text):
        global steps
        steps += 1
        if str(steps) == os.environ.get("CRASH_AT"):
            os._exit(9)
        print("step", flush=True)
        return str(text).upper()

    def touch(record):
        record["seen"] = record.get("seen", 0) + 1
"""
MODEL_TS = """
    let steps = 0;

    export async function ask(text: unknown): Promise<string> {
      if (String(++steps) === process.env["CRASH_AT"]) process.exit(9);
      console.log("step");
      return JSON.stringify(text).toUpperCase();
    }

    export function touch(record: { seen: number }): void {
      record.seen++;
    }
"""
LOOP_PY = "for x in xs:  # here\n    out.append({})"
LOOP_TS = "for (const x of xs) out.push({}); // here"

PYTHON = {
    "plain": LOOP_PY.format("{'text': ask(x + lang), 'score': 0.1}"),
    "one line": "for x in xs: r = ask(x); out.append(r)  # here",
    "aliased and not empty": "out.append('first')\nsame = out\nfor x in xs:  # here\n    same.extend([ask(x), x])",
    "history": "for x in xs:  # here\n    out.append(ask([*out[-2:], x]))",
    "two lists": "odd = []\nfor i, x in enumerate(xs):  # here\n    r = ask(x)\n    if i % 2:\n        odd += [r]\n"
    "        continue\n    out.append(r)\nout.append(odd)",
    "copied": "new = []\nfor x in xs:  # here\n    new = new + [ask(x)]\nout = new",
    "zip and range": "for i, (a, b) in zip(range(9), zip(xs, xs[1:])):  # here\n    out.append(ask((i, a, b)))",
    "dict": "for k, v in dict.fromkeys(xs, 1).items():  # here\n    out.append(ask(k * v))",
    "duplicates": "for x in ['a'] * 5:  # here\n    out.append(ask(x))",
    "set": "for x in set(xs):  # here\n    out.append(ask(x))\nout.sort()",
    "endless": "for n in itertools.count():  # here\n    out.append(ask(n))\n    if n == 4:\n"
    "        break\nout.append(n)",
    "one shot": "it = iter(xs)\nfor x in it:  # here\n    out.append(ask(x))\n"
    "    if x == 'd': break\nout.append(list(it))",
    "early return": "for x in xs:  # here\n    out.append(ask(x))\n    if x == 'd': return [*out, 'early']",
    "search": "for x in xs:  # here\n    if ask(x) != 'E':\n        continue\n    return x",
    "else": "for x in xs:  # here\n    out.append(ask(x))\nelse:\n    return [*out, 'all']",
    "errors": "for x in xs:  # here\n    try:\n        out.append(int(ask(x), 11))\n    except ValueError as error:\n"
    "        out.append(str(error))\n        continue",
    "finally": "for x in xs:  # here\n    try:\n        ask(x)\n        if x == 'd':\n            continue\n"
    "    finally:\n        out.append(x)",
    "inner loop": "for x in xs:  # here\n    r = ask(x)\n    for n in range(3):\n        if n == 1:\n"
    "            continue\n        out.append(r * n)",
    "objects": "for doc in [Doc(x) for x in xs]:  # here\n    out.append(ask(doc.text))",
    "field": "doc = Doc(lang)\ndoc.parts = out\nfor x in xs:  # here\n    doc.parts.append(ask(x + doc.text))",
    "async": "async def each():\n    for x in xs:\n        yield x\nasync def go():\n"
    "    async for x in each():  # here\n        out.append(ask(x))\nasyncio.run(go())",
}
SCRIPT = {
    "plain": LOOP_TS.format("{ text: await ask(x + lang), score: 0.1 }"),
    "untyped list": "const got = [];\nfor (const x of xs) { got.push(await ask(x)); } // here\nreturn got;",
    "history": "out.push('first');\nfor (const x of xs) { // here\n  out.push(await ask([out.slice(-1), x]));\n}",
    "entries": "for (const [i, x] of xs.entries()) { // here\n  const r = await ask(x);\n  if (i % 2) continue;\n"
    "  else out.push(r);\n}",
    "record": "const all = { a: 1, b: 2, c: 3, d: 4 };\nfor (const [k, v] of Object.entries(all)) // here\n"
    "  out.push(await ask([k, v]));",
    "counter": "for (let i = 0; i < xs.length; i += 1) { // here\n  out.push(...(await ask(xs.slice(i, i + 2))));\n}",
    "copied": "let got: string[] = [];\nfor (const x of xs) got = [...got, await ask(x)]; // here\nreturn got;",
    "endless": "function* count() { for (let n = 0; ; n++) yield n; }\nfor await (const n of count()) { // here\n"
    "  out.push(await ask(n));\n  if (n === 4) break;\n}",
    "early return": "for (const x of xs) { // here\n  out.push(await ask(x));\n  if (x === 'd')\n    return [out];\n}",
    "labels": "all: {\n  next: for (const x of xs) { // here\n    const r = await ask(x);\n"
    "    for (const n of [1, 2]) {\n"
    "      switch (x) {\n        case 'a': continue next;\n        case 'b': break;\n        case 'e': break all;\n"
    "      }\n      out.push(r + n);\n    }\n  }\n}",
    "body of an if": "if (lang) for (const x of xs) out.push(await ask(x)); // here\nelse out.push('none');",
    "class": "class Job {\n  #lang = lang;\n  done: string[] = [];\n  async run() {\n"
    "    for (const x of xs) this.done.push(await ask(x + this.#lang)); // here\n    return this.done;\n  }\n}\n"
    "return new Job().run();",
    "objects": "class Doc { constructor(public text: string) {} }\nconst docs = xs.map((x) => new Doc(x));\n"
    "for (let i = 0; i < docs.length; i++) out.push(await ask(docs[i]?.text)); // here",
}
UNSTORABLE_PY = {
    "tuple": "[(ask(x), 1)]",
    "number key": "{1: ask(x)}",
    "nan": "[ask(x), float('nan')]",
    "instance": "[Doc(ask(x))]",
    "late": "ask(x) if x != 'b' else {ask(x)}",
    "input changed elsewhere": "[ask(x), touch(state), state['seen']]",
}
UNSTORABLE_TS = {
    "date": "[await ask(x), new Date(0)]",
    "undefined": "{ text: await ask(x), more: undefined }",
    "nan": "[await ask(x), NaN]",
    "bigint": "[await ask(x), 1n]",
    "instance": "[new Map([[x, await ask(x)]])]",
    "input changed elsewhere": "[await ask(x), String(touch(state)), state.seen]",
}


def python_program(body):
    return dedent(
        """\
        import asyncio, itertools, sys
        from model import ask, touch

        class Doc:
            def __init__(self, text): self.text = text
            def __repr__(self): return f"Doc({{self.text}})"

        def run(xs, lang):
            out, state = [], {{}}
        {}
            return out

        print(repr(run(list(sys.argv[1]), sys.argv[2])))
        """
    ).format(indent(body, "    "))


def script_program(body):
    return (
        'import { inspect } from "node:util";\nimport { ask, touch } from "./model.js";\n\n'
        "async function run(xs: string[], lang: string) {\n  const out: unknown[] = [];\n  const state = { seen: 0 };\n"
        f"{indent(body, '  ')}\n  return out;\n}}\n\n"
        "run([...process.argv[2]!], process.argv[3]!).then((result) => console.log(inspect(result, { depth: 9 })));\n"
    )


class Programs:
    """Each case as it was written, in `before`, and as it was patched, in `after`."""

    def __init__(self, folder, cases, files, suffix, command):
        self.folder, self.names, self.command = folder, list(cases), command
        files = files | {f"case{number}{suffix}": text for number, text in enumerate(cases.values())}
        write(folder / "before", files)
        write(folder / "after", files)
        assert patch_marked(folder / "after").left == []

    def run(self, name, where, version="after", items="abcde", language="fr", **environment):
        program = self.folder / version / f"case{self.names.index(name)}{self.command[1]}"
        done = run(where, self.command[0], program, items, language, **environment)
        assert done.returncode == (9 if "CRASH_AT" in environment else 0), done.stderr
        return done.stdout.count("step\n"), done.stdout.replace("step\n", ""), done.stderr


@pytest.fixture(scope="module")
def python(tmp_path_factory):
    bodies = PYTHON | {f"unstorable {name}": LOOP_PY.format(value) for name, value in UNSTORABLE_PY.items()}
    cases = {name: python_program(body) for name, body in bodies.items()}
    return Programs(tmp_path_factory.mktemp("python"), cases, {"model.py": MODEL_PY}, ".py", (sys.executable, ".py"))


@pytest.fixture(scope="module")
def script(tmp_path_factory):
    bodies = SCRIPT | {f"unstorable {name}": LOOP_TS.format(value) for name, value in UNSTORABLE_TS.items()}
    cases = {name: script_program(body) for name, body in bodies.items()}
    folder = tmp_path_factory.mktemp("script")
    programs = Programs(folder, cases, {"model.ts": MODEL_TS}, ".ts", (node(), ".js"))
    stricter = ["--noUncheckedIndexedAccess", "--noPropertyAccessFromIndexSignature", "--exactOptionalPropertyTypes"]
    tsc(folder, *stricter, "--module", "nodenext", *folder.glob("*/*.ts"))
    return programs


@pytest.fixture
def programs(request):
    return request.getfixturevalue(request.param)


def each(python_names, script_names):
    cases = [("python", name) for name in python_names] + [("script", name) for name in script_names]
    return pytest.mark.parametrize(("programs", "name"), cases, indirect=["programs"])


both = pytest.mark.parametrize("programs", ["python", "script"], indirect=True)


def checkpoints(folder):
    return sorted(folder.glob(".checkpoints/*"))


@each(PYTHON, SCRIPT)
def test_resumes_with_the_same_result(programs, name, tmp_path):
    steps, result, _ = programs.run(name, tmp_path, "before")
    assert programs.run(name, tmp_path) == (steps, result, "")
    assert checkpoints(tmp_path) == []
    programs.run(name, tmp_path, CRASH_AT="3")
    assert programs.run(name, tmp_path) == (steps - 2, result, "")
    assert checkpoints(tmp_path) == []


@each(UNSTORABLE_PY, UNSTORABLE_TS)
def test_what_cannot_be_resumed_exactly_runs_as_before_with_one_warning(programs, name, tmp_path):
    name = f"unstorable {name}"
    expected = programs.run(name, tmp_path, "before")[:2]
    programs.run(name, tmp_path, CRASH_AT="3")
    *outcome, warnings = programs.run(name, tmp_path)
    assert tuple(outcome) == expected
    assert warnings.count("\n") == warnings.count("runs without a checkpoint") == 1
    assert checkpoints(tmp_path) == []


@each(["plain", "objects", "field"], ["plain", "objects", "class"])
def test_other_input_never_resumes(programs, name, tmp_path):
    programs.run(name, tmp_path, CRASH_AT="3")
    for other in [{"items": "abcdz"}] + ([] if name == "objects" else [{"language": "de"}]):
        assert programs.run(name, tmp_path, **other) == programs.run(name, tmp_path, "before", **other)
    assert programs.run(name, tmp_path)[0] == 3


@both
def test_a_second_crash_keeps_the_steps_of_the_first_run(programs, tmp_path):
    programs.run("history", tmp_path, CRASH_AT="3")
    programs.run("history", tmp_path, CRASH_AT="2")
    assert programs.run("history", tmp_path) == (2, programs.run("history", tmp_path, "before")[1], "")


@both
@pytest.mark.parametrize("damage", ["", '{"version": 2, "na', "null\n", '{"version": 2}\n["a", 1]\n', "version"])
def test_a_damaged_checkpoint_starts_over_and_is_replaced(programs, damage, tmp_path):
    programs.run("plain", tmp_path, CRASH_AT="3")
    (path,) = checkpoints(tmp_path)
    path.write_text(path.read_text().replace("2,", "3,", 1) if damage == "version" else damage)
    steps, _, warnings = programs.run("plain", tmp_path, CRASH_AT="4")
    assert (steps, warnings.count("\n"), warnings.count("starts over")) == (3, 1, 1)
    assert programs.run("plain", tmp_path) == (2, programs.run("plain", tmp_path, "before")[1], "")


@both
def test_a_folder_that_cannot_be_made_costs_one_warning(programs, tmp_path):
    (tmp_path / "file").write_text("")
    *outcome, warnings = programs.run("plain", tmp_path, CHECKPOINT_DIR="file/below")
    assert tuple(outcome) == programs.run("plain", tmp_path, "before")[:2]
    assert warnings.count("\n") == warnings.count("runs without a checkpoint") == 1


@both
def test_a_line_that_was_cut_short_costs_only_its_step(programs, tmp_path):
    programs.run("plain", tmp_path, CRASH_AT="4")
    (path,) = checkpoints(tmp_path)
    path.write_text(path.read_text()[:-5])
    programs.run("plain", tmp_path, CRASH_AT="2")
    assert programs.run("plain", tmp_path) == (2, programs.run("plain", tmp_path, "before")[1], "")


@both
@pytest.mark.parametrize("name", ["plain", "objects"])
def test_a_checkpoint_of_version_1_resumes(programs, name, tmp_path):
    """The store of the first release wrote these, as the same programs crashed in their third step."""
    shutil.copytree(Path(__file__).parent / "data" / "checkpoints-1", tmp_path / ".checkpoints")
    others = len(checkpoints(tmp_path)) - 1
    programs.run(name, tmp_path, CRASH_AT="2")
    assert programs.run(name, tmp_path) == (2, programs.run(name, tmp_path, "before")[1], "")
    assert len(checkpoints(tmp_path)) == others
