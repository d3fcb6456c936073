"""Programs of many shapes and effects, made from a seed: patched, killed at some request, and started again.

Set FIX_SEEDS to try more of them.
"""

import os
import random
import shutil
from textwrap import indent

import pytest
from replaying import Model, patch_scanned, project

SEEDS = range(int(os.environ.get("FIX_SEEDS", "9")))

# In a shape, PASS stands for one pass: a step on `item`, an effect, and perhaps a way out.
PYTHON = {
    "shapes": [
        "def job(items, out):\n    for item in items:\n        PASS\n",
        "def job(items, out):\n    todo = list(items)\n    while todo:\n        item = todo.pop(0)\n        PASS\n",
        "class Job:\n    def run(self, items, out):\n        for item in items:\n            PASS\njob = Job().run\n",
        "def each(items, out):\n    for item in items:\n        PASS\n        yield reply\n"
        "def job(items, out):\n    out.append(list(each(items, out)))\n",
        "async def go(items, out):\n    for item in items:\n        PASS\n"
        "def job(items, out):\n    asyncio.run(go(items, out))\n",
        "async def each(items, out):\n    for item in items:\n        PASS\n        yield reply\n"
        "async def go(items, out):\n    out.append([x async for x in each(items, out)])\n"
        "def job(items, out):\n    asyncio.run(go(items, out))\n",
        "def job(items, out):\n    with ThreadPoolExecutor(2) as pool:\n"
        "        out.extend(pool.map(ask, [item['text'] for item in items]))\n",
        "async def go(items, out):\n    out.extend(await asyncio.gather(*[ask_later(x['text']) for x in items]))\n"
        "def job(items, out):\n    asyncio.run(go(items, out))\n",
        "def job(items, out):\n    a = ask(items[0]['text'])\n    b = ask_stream(a)\n    c = ask(a + b)\n"
        "    out.append(ask(c))\n",
    ],
    "steps": ["reply = ask(PROMPT)", "reply = ask_stream(PROMPT)"],
    "async steps": ["reply = await ask_later(PROMPT)"],
    "prompts": ["item['text']", "item['text'] + str(out[-1:])", "item['text'][:0] + 'the same'"],
    "effects": [
        "out.append((item['text'], reply))",
        "item['reply'] = reply",
        "Path(f'out/{id(out) in FIRST}{item[\"text\"]}').write_text(reply)",
        "with one_at_a_time: db.execute('insert into rows values (?)', [reply])",
    ],
    "exits": [
        "",
        "if item['text'] == 'e': break",
        "if item['text'] == 'e': return",
        "if item['text'] == 'e': raise ValueError(reply)",
    ],
    "frame": """\
import asyncio, shutil, sqlite3, threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from llm import ask, ask_later, ask_stream
SHAPE
def attempt(out):
    items = [{'text': text} for text in 'abcdef']
    try:
        job(items, out)
    except ValueError as error:
        out.append(str(error))
    return out, items
shutil.rmtree('out', ignore_errors=True)
Path('out').mkdir()
db = sqlite3.connect('rows.db', check_same_thread=False)
db.execute('create table if not exists rows (reply)')
one, two, one_at_a_time = [], [], threading.Lock()
FIRST = {id(one)}
with db, ThreadPoolExecutor(2) as runs:
    started = START
    print(started[0].result(), started[-1].result())
print(sorted(db.execute('select * from rows')), sorted((p.name, p.read_text()) for p in Path('out').iterdir()))
""",
    "starts": ["[runs.submit(attempt, one)]", "[runs.submit(attempt, one), runs.submit(attempt, two)]"],
}
SCRIPT = {
    "shapes": [
        "async function job(items, out) {\n  for (const item of items) {\n    PASS\n  }\n}\n",
        "const job = async (items, out) => {\n  const todo = [...items];\n  while (todo.length) {\n"
        "    const item = todo.shift();\n    PASS\n  }\n};\n",
        "class Job {\n  async run(items, out) {\n    for (const item of items) {\n      PASS\n    }\n  }\n}\n"
        "const job = (items, out) => new Job().run(items, out);\n",
        "async function* each(items, out) {\n  for (const item of items) {\n    PASS\n    yield reply;\n  }\n}\n"
        "async function job(items, out) {\n  for await (const x of each(items, out)) out.push(x);\n}\n",
        "class Job {\n  mark = '!';\n  async *each(items, out) {\n    for (const item of items) {\n      PASS\n"
        "      yield reply + this.mark;\n    }\n  }\n}\n"
        "async function job(items, out) {\n  for await (const x of new Job().each(items, out)) out.push(x);\n}\n",
        "async function job(items, out) { for (const item of items) out.push(await ask(item.text)); }\n",
        "const all = async (items) => Promise.all(items.map((item) => ask(item.text)));\n"
        "const job = async (items, out) => out.push(await all(items));\n",
        "function all(items) {\n  return Promise.all(items.map((item) => askStream(item.text)));\n}\n"
        "const job = async (items, out) => out.push(await all(items));\n",
        "async function job(items, out) {\n  const a = await ask(items[0].text);\n  const b = await askStream(a);\n"
        "  const c = await ask(`${a}\n${b}`);\n  out.push(await ask(c));\n}\n",
    ],
    "steps": ["const reply = await ask(PROMPT);", "const reply = await askStream(PROMPT);"],
    "prompts": ["item.text", "item.text + out.slice(-1)", "item.text.slice(1) + 'the same'"],
    "effects": [
        "out.push(new Map([[item.text, reply]]));",
        "item.reply = reply;",
        "writeFileSync(`out/${out === one}${item.text}`, reply);",
    ],
    "exits": [
        "",
        "if (item.text === 'e') break;",
        "if (item.text === 'e') return;",
        "if (item.text === 'e') throw new RangeError(reply);",
    ],
    "frame": """\
import { mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { ask, askStream } from "./llm.mjs";
SHAPE
async function attempt(out) {
  const items = [..."abcdef"].map((text) => ({ text }));
  await job(items, out).catch((error) => {
    if (!(error instanceof RangeError)) throw error;
    out.push(error.message);
  });
  return [out, items];
}
rmSync("out", { recursive: true, force: true });
mkdirSync("out");
const [one, two] = [[], []];
console.dir(await Promise.all(START), { depth: 9 });
console.log(readdirSync("out").map((name) => name + readFileSync(`out/${name}`)));
""",
    "starts": ["[attempt(one)]", "[attempt(one), attempt(two)]"],
}


def program(parts, seed):
    """Each shape comes in turn, and chance fills it. Also returns whether its requests come one at a time."""
    chance, shape = random.Random(seed), parts["shapes"][seed % len(parts["shapes"])]
    step = chance.choice(parts["async steps" if "async def" in shape else "steps"])
    lines = [step.replace("PROMPT", chance.choice(parts["prompts"])), *chance.sample(parts["effects"], 2)]
    lines += [chance.choice(parts["exits"])]
    body = "".join(
        indent("\n".join(lines), line[: line.index("PASS")]) + "\n" if "PASS" in line else line
        for line in shape.splitlines(keepends=True)
    )
    start = chance.choice(parts["starts"])
    is_serial = start == parts["starts"][0] and not any(word in shape for word in ("pool", "gather", "Promise.all"))
    return parts["frame"].replace("SHAPE", body).replace("START", start), is_serial


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize(("suffix", "parts"), [(".py", PYTHON), (".mjs", SCRIPT)], ids=["python", "script"])
def test_a_restart_ends_as_the_unpatched_program_does(suffix, parts, seed, tmp_path):
    code, is_serial = program(parts, seed)
    environment, job = project(tmp_path, suffix, {f"job{suffix}": code}), tmp_path / "app" / f"job{suffix}"
    shutil.copytree(job.parent, tmp_path / "plain")
    assert patch_scanned(job.parent).patched, code
    with Model() as model:
        expected = model.run(tmp_path / "plain" / job.name, **environment)
        assert expected.returncode == 0, expected.stderr
        fatal = random.Random(seed).randint(2, expected.requests)
        assert model.run(job, faults={fatal: "kill"}, **environment).returncode != 0
        again = model.run(job, **environment)
    assert (again.returncode, again.stdout, again.stderr) == (0, expected.stdout, ""), job.read_text()
    assert again.requests == expected.requests - fatal + 1 or not is_serial
