"""Neither depth nor bulk changes a verdict: no search gives up on the way and says no."""

from random import Random

import pytest
from expectations import judge

DEPTH, BULK = 40, 400
# What a run does with its results, by the reason that it must get: (reads first, writes in each pass, writes after).
RUNS = {
    "own-checkpoint": (True, True, False),
    "no-resume": (False, True, False),
    "saved-only-at-end": (False, False, True),
    "no-checkpoint": (False, False, False),
}


class Python:
    suffix = "py"
    head = "import os\nfrom pathlib import Path\nfrom openai import OpenAI\n"
    step = 'OpenAI().responses.create(model="gpt-5", input=a).output_text'
    write = "Path(a).write_text(b)"
    read = "os.path.exists(a)"
    path = 'f"out/{item}.txt"'

    def function(name, *lines):
        return f"def {name}(a, b=None):\n" + "".join(f"    {line}\n" for line in lines)

    def method(cls, value, base=""):
        return f"class {cls}({base}):\n    def go(self, a, b=None):\n        return {value}\n"

    def new(cls):
        return f"{cls}()"

    def variable(name, value):
        return f"{name} = {value}"

    def table(name, handlers):
        return f"{name} = {{{', '.join(f'{each!r}: {each}' for each in handlers)}}}\n"

    def link(module, name):
        return f"from {module} import {name}\n"

    def skip_if(test):
        return f"if {test}: continue"

    def run(inside, after):
        loop = "".join(f"        {line}\n" for line in inside)
        return f"def work(items, worker: Base):\n    results = []\n    for item in items:\n{loop}" + (
            f"        results.append(text)\n    {after}\n    return results\n"
        )


class TypeScript:
    suffix = "ts"
    head = 'import fs from "node:fs";\nimport OpenAI from "openai";\n'
    step = '(await new OpenAI().responses.create({ model: "gpt-5", input: a })).output_text'
    write = "fs.writeFileSync(a, b)"
    read = "fs.existsSync(a)"
    path = "`out/${item}.txt`"

    def function(name, *lines):
        return f"export async function {name}(a, b?) {{\n" + "".join(f"  {line};\n" for line in lines) + "}\n"

    def method(cls, value, base=""):
        return f"export class {cls} {base and f'extends {base}'} {{ async go(a, b?) {{ return {value}; }} }}\n"

    def new(cls):
        return f"new {cls}()"

    def variable(name, value):
        return f"const {name} = await {value}"

    def table(name, handlers):
        return f"export const {name} = {{ {', '.join(handlers)} }};\n"

    def link(module, name):
        return f'import {{ {name} }} from "./{module}";\n'

    def skip_if(test):
        return f"if (await {test}) continue"

    def run(inside, after):
        loop = "".join(f"    {line};\n" for line in inside)
        return "export async function work(items, worker: Base) {\n  const results = [];\n" + (
            f"  for (const item of items) {{\n{loop}    results.push(text);\n  }}\n  {after};\n  return results;\n}}\n"
        )


class Project:
    """A loop that calls `step_0`, `write_0` and `read_0`. Each does its own work until a test puts it elsewhere."""

    def __init__(self, language, reason):
        self.language = language
        self.reason = reason
        self.parts = {part: self.function(f"{part}_0", getattr(language, part)) for part in ("step", "write", "read")}
        self.others = [language.method("Base", "a")]
        self.beside = []
        self.files = {}

    def function(self, name, value):
        return self.language.function(name, f"return {value}")

    def assert_verdict(self, random):
        language, (reads, writes, writes_after) = self.language, RUNS[self.reason]
        inside = [language.skip_if(f"read_0({language.path})")] * reads
        inside += [language.variable("text", "step_0(item, worker)")]
        inside += [f"write_0({language.path}, text)"] * writes
        for line in self.beside:
            inside.insert(random.randint(0, len(inside)), line)
        run = language.run(inside, 'write_0("out/all.txt", "".join(results))' if writes_after else "results")
        main = "".join([*self.others, *self.parts.values(), run])
        files = {
            f"{name}.{language.suffix}": language.head + text for name, text in (self.files | {"main": main}).items()
        }
        analysis = judge(files)
        assert analysis.problems == ()
        assert [(each.surface, each.reason) for each in analysis.verdicts] == [("work", self.reason)]


@pytest.fixture(
    params=[(each, reason) for each in (Python, TypeScript) for reason in RUNS],
    ids=lambda each: f"{each[0].suffix}-{each[1]}",
)
def sample(request, monkeypatch):
    monkeypatch.setenv("AX_AUDIT_DEBUG", "1")
    return Project(*request.param)


@pytest.fixture
def random(request):
    return Random(request.node.name)


def test_the_plain_run_has_its_verdict(sample, random):
    sample.assert_verdict(random)


def move_down(sample, part, random):
    """Each link of the chain returns the next one's result, keeps it in a variable, calls a method, or imports it."""
    language = sample.language
    text = sample.function(f"{part}_{DEPTH}", getattr(language, part))
    for level in reversed(range(DEPTH)):
        name, below = f"{part}_{level}", f"{part}_{level + 1}"
        call, lines = f"{below}(a, b)", []
        match random.choice(["return", "variable", "method", "import"]):
            case "variable":
                call, lines = "c", [language.variable("c", call)]
            case "method":
                text += language.method(f"Link_{below}", call)
                call = f"{language.new(f'Link_{below}')}.go(a, b)"
            case "import":
                sample.files[f"file_{below}"] = text
                text = language.link(f"file_{below}", below)
        text += language.function(name, *lines, f"return {call}")
    sample.parts[part] = text


@pytest.mark.parametrize("parts", ["step", "write", "read", "step write read"])
def test_moving_work_many_calls_down_changes_no_verdict(sample, parts, random):
    for part in parts.split():
        move_down(sample, part, random)
    sample.assert_verdict(random)


def among(random, one, others):
    return random.sample([one, *others], len(others) + 1)


def subclasses(sample, random):
    """The step is the method of one subclass among many."""
    language = sample.language
    idle = [language.method(f"Idle{number}", "a", "Base") for number in range(BULK)]
    sample.others += among(random, language.method("Busy", language.step, "Base"), idle)
    sample.parts["step"] = sample.function("step_0", "b.go(a)").replace("b=None", "b: Base").replace("b?", "b: Base")


def handlers(sample, random):
    """The step is one entry of a long table."""
    idle = [f"idle_{number}" for number in range(BULK)]
    sample.others += [sample.function(name, "a") for name in idle]
    sample.others += [sample.function("busy", sample.language.step)]
    sample.others += [sample.language.table("TABLE", among(random, "busy", idle))]
    sample.parts["step"] = sample.function("step_0", "TABLE[a.kind](a)")


def writes_in_the_loop(sample, random):
    """Each writes a constant to a file of its own, which is neither progress nor read."""
    sample.beside += [f'write_0("static/{number}.css", "p {{}}")' for number in range(BULK)]


def writes_elsewhere(sample, random):
    """Other callers give the run's own helpers other files."""
    for number in range(BULK):
        part = random.choice(["write", "read"])
        sample.others.append(sample.function(f"other_{number}", f'{part}_0("{part}/{number}.txt", b)'))


def calls_in_the_loop(sample, random):
    sample.others += [sample.function(f"idle_{number}", "a") for number in range(BULK)]
    sample.beside += [f"idle_{number}(item)" for number in range(BULK)]


def calls_in_the_helpers(sample, random):
    sample.others += [sample.function(f"idle_{number}", "a") for number in range(BULK)]
    idle = [f"idle_{number}(a)" for number in range(BULK)]
    for part in sample.parts:
        lines = among(random, sample.language.variable("c", getattr(sample.language, part)), idle)
        sample.parts[part] = sample.language.function(f"{part}_0", *lines, "return c")


@pytest.mark.parametrize(
    "add", [subclasses, handlers, writes_in_the_loop, writes_elsewhere, calls_in_the_loop, calls_in_the_helpers]
)
def test_much_unrelated_code_changes_no_verdict(sample, add, random):
    add(sample, random)
    sample.assert_verdict(random)
