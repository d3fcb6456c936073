"""Where the replay patch puts its mark and its imports, and what it leaves. These programs are read, not run."""

import ast
import json
from textwrap import dedent

import pytest
from fixing import ax_audit, node, run, tsc, write
from replaying import patch_scanned

from ax_audit import scan
from ax_audit.catalog.clients import load_clients

STEP_PY = 'client.chat.completions.create(model="m", messages=item)'
STEP_TS = 'await client.chat.completions.create({ model: "m", messages: item })'
LOOP_PY = f"def job(items):\n    for item in items:\n        print({STEP_PY})\n"
LOOP_TS = f"export async function job(items) {{\n  for (const item of items) {{\n    use({STEP_TS});\n  }}\n}}\n"
TOP_PY = "from openai import OpenAI\n\nclient = OpenAI()\n"
TOP_TS = 'import OpenAI from "openai";\n\nconst client = new OpenAI();\n'
CHAIN_PY = "def job(items):\n    for item in items:\n        print(llm.invoke(item))\n"


def patched(folder, files):
    """The text of all the files once they are patched, or else the reasons."""
    write(folder, files)
    patch = patch_scanned(folder)
    for path in folder.rglob("*.py"):
        ast.parse(path.read_bytes())
    assert patch.patched or (patch.left and not patch.text)
    reasons = [f"{unfit.cause}: {unfit.detail}" for _, unfit in patch.left]
    return "\n".join(reasons or [(folder / name).read_text() for name in files])


MARKED = "resumable("
LLM_TS = TOP_TS.replace("const", "export const")
USES_LLM_TS = 'import { client } from "./llm";\n' + LOOP_TS
OLD_OPENAI = {"package.json": '{"dependencies": {"openai": "^4.20.0"}}'}
BEDROCK = "from langchain_aws import ChatBedrock\nfrom langchain.agents import create_agent\n"
LITELLM = "from litellm import completion\nfor x in xs:\n    print(completion(model=MODEL, messages=x))\n"


def calling(step, top=""):
    """A loop that the patch that skips items does not fit."""
    return f"{top}\ndef job(item):\n    while item:\n        item = {step}\n"


CLIENTS = {
    "handed in": (
        {"a.py": "from openai import OpenAI\n" + LOOP_PY.replace("(items)", "(items, client: OpenAI)")},
        MARKED,
    ),
    "a method that is handed on": (
        {
            "a.py": f"{TOP_PY}def patiently(ask, **options):\n    return ask(**options)\n"
            + LOOP_PY.replace("client.chat.completions.create(", "patiently(client.chat.completions.create, ")
        },
        MARKED,
    ),
    "made by a framework": (
        {
            "a.py": "from langchain.agents import create_agent\n"
            "def build():\n    return create_agent('openai:gpt-5', tools=tools)\n",
            "main.py": "from a import build\nagent = build()\ndef main():\n    agent.invoke(task)\n",
        },
        '@resumable("main.py:main")\ndef main():',
    ),
    "a framework on another protocol": (
        {"a.py": f"{BEDROCK}create_agent(ChatBedrock(), tools=t).invoke(x)\n"},
        "does not use a protocol that is replayed",
    ),
    "LiteLLM with any model": ({"a.py": LITELLM.replace("MODEL", "chosen()")}, MARKED),
    "LiteLLM on another protocol": ({"a.py": LITELLM.replace("MODEL", "'bedrock/nova'")}, "the model bedrock/nova"),
    "a thread that the provider holds": (
        {"a.py": calling("client.beta.threads.runs.create_and_poll(thread_id=item)", TOP_PY)},
        "does not use a protocol",
    ),
    "a command line": (
        {"a.py": calling("subprocess.check_output(['claude', '-p', item])", "import subprocess")},
        "nothing shows how `check_output` reaches a model",
    ),
    "gRPC": (
        {"a.py": calling("genai.GenerativeModel('m').generate_content(item)", "import google.generativeai as genai")},
        "is not among the clients that replay",
    ),
    "urllib": (
        {"a.py": calling("urlopen(f'{base}/chat/completions', item)", "from urllib.request import urlopen")},
        "urllib is not among the HTTP libraries",
    ),
    "made in another file": ({"llm.ts": LLM_TS, "a.ts": USES_LLM_TS}, '"openai";\nimport "./replay-store'),
    "made between two imports": (
        {
            "a.cjs": 'const OpenAI = require("openai");\nconst client = new OpenAI();\nconst os = require("os");\n'
            + LOOP_TS[7:]
        },
        'require("./replay-store.cjs");\nconst client',
    ),
    "on node-fetch": ({"a.ts": TOP_TS + LOOP_TS, **OLD_OPENAI}, "openai uses the global `fetch` only from 5 on"),
    "old, and given the global fetch": ({"a.ts": TOP_TS.replace("()", "({ fetch })") + LOOP_TS, **OLD_OPENAI}, MARKED),
    "given another fetch": (
        {"a.ts": 'import { fetch } from "undici";\n' + TOP_TS.replace("()", "({ fetch })") + LOOP_TS},
        "given a `fetch` from undici",
    ),
    "made in a browser's file": ({"llm.ts": f'"use client";\n{LLM_TS}', "a.ts": USES_LLM_TS}, "runs in a browser"),
    "behind a route": (
        {
            "package.json": '{"dependencies": {"next": "15"}}',
            "app/api/ask/route.ts": f"{TOP_TS}export async function POST(item) {{\n  return {STEP_TS};\n}}\n",
            "scripts/a.ts": LOOP_TS.replace(STEP_TS, 'await fetch("/api/ask", { method: "POST", body: item })'),
        },
        "in another process",
    ),
}


@pytest.mark.parametrize("name", CLIENTS)
def test_a_run_replays_only_if_its_client_goes_through_the_hook(name, tmp_path):
    files, expected = CLIENTS[name]
    write(tmp_path, files)
    patch = patch_scanned(tmp_path)
    texts = [(tmp_path / each).read_text() for each in files]
    assert expected in "\n".join(texts if patch.replays else [unfit.detail for _, unfit in patch.left])


@pytest.mark.parametrize(
    ("name", "code", "expected"),
    [
        ("a.py", "@app.get('/')\n" + LOOP_PY, "@app.get('/')\n@resumable(\"a.py:job\")\ndef job"),
        ("a.py", f"def job(items):\n    return ({STEP_PY} for item in items)\n", "before they are taken"),
        ("a.py", "resumable = 1\n" + LOOP_PY, "@resumable_("),
        (
            "a.py",
            "@app.get('/')\n" + LOOP_PY.replace("(items):", "(items: 'Items'):\n    '''Doc.'''"),
            "'''Doc.'''\n    with resumable('a.py:job'):\n        for item",
        ),
        (
            "a.py",
            f"for item in items:\n    text = '''a\nb'''\n\n    {STEP_PY}\nprint(1)\n",
            f"):\n    for item in items:\n        text = '''a\nb'''\n\n        {STEP_PY}\nprint(1)",
        ),
        (
            "a.py",
            f"def chat():\n    while True:\n        xs = input()\n        for item in xs:\n            {STEP_PY}\n",
            '    while True:\n        with resumable("a.py:chat"):\n            xs = input()\n',
        ),
        ("a.mjs", f"for (const item of items) {STEP_TS};\n", 'await resumable("a.mjs", async () => {\n  for ('),
        (
            "a.mjs",
            f"export const all = await Promise.all(items.map(async (item) => {STEP_TS}));\n",
            'const all = await resumable("a.mjs", async () => Promise.all(',
        ),
        ("a.ts", LOOP_TS.replace("{\n", '{\n  "use server";\n', 1), '"use server";\n  return resumable('),
        ("a.ts", LOOP_TS.replace("{\n", "{\n  var items = items || [];\n", 1), "declares a parameter again"),
        ("a.ts", f"async function job() {{\n  items.forEach(async (item) => {STEP_TS});\n}}\n", "nothing waits"),
    ],
)
def test_the_run_is_marked(name, code, expected, tmp_path):
    assert expected in patched(tmp_path, {name: (TOP_PY if name == "a.py" else TOP_TS) + code})


def test_a_stream_that_is_read_elsewhere_is_left(tmp_path):
    code = """
        import { openai } from "@ai-sdk/openai";
        import { stepCountIs, streamText } from "ai";
        export async function POST(prompt) {
          return streamText({ model: openai("m"), prompt, tools, stopWhen: stepCountIs(20) }).toTextStreamResponse();
        }
    """
    assert "its stream is read elsewhere" in patched(tmp_path, {"a.ts": code})


@pytest.mark.parametrize(
    ("ending", "expected"), [("return result", "read elsewhere"), ("await result.completed", MARKED)]
)
def test_an_agents_stream_must_end_within_its_function(ending, expected, tmp_path):
    code = f"""
        import {{ Agent, run }} from "@openai/agents";
        export async function answer(prompt) {{
          const result = await run(new Agent({{ tools: [search] }}), prompt, {{ stream: true }});
          {ending};
        }}
    """
    assert expected in patched(tmp_path, {"a.ts": code})


@pytest.mark.parametrize(
    ("users", "expected"),
    [
        ({"app/api/x/route.ts": ""}, MARKED),
        ({"app/api/x/route.ts": 'export const runtime = "edge";'}, "into an edge runtime"),
        ({"app/api/x/route.ts": "", "app/api/x/page.tsx": ""}, "nothing shows that this file runs on Node"),
    ],
)
def test_what_imports_a_file_shows_where_it_runs(users, expected, tmp_path):
    files = {name: f'import {{ job }} from "../../../a";\n{text}\n' for name, text in users.items()}
    files |= {"a.ts": TOP_TS + LOOP_TS, "package.json": '{"dependencies": {"react-dom": "19"}}'}
    assert expected in patched(tmp_path, files)


def test_a_patch_that_would_uncover_an_inner_run_is_not_printed(tmp_path):
    inner = "def rank(parts):\n    return [cohere.Client().chat(message=part) for part in parts]\n"
    review = f"def review(item):\n    {STEP_PY}\n    return {STEP_PY} or rank(item)\n"
    code = f"import cohere\n{TOP_PY}{inner}{review}{calling('review(item)')}"
    assert "a run within it would not replay" in patched(tmp_path, {"a.py": code})


@pytest.mark.parametrize(
    ("name", "code"),
    [
        ("a.py", f"{TOP_PY}{LOOP_PY}    while input():\n        for item in items:\n            print({STEP_PY})\n"),
        (
            "a.ts",
            TOP_TS + LOOP_TS[:-2] + f"  while (prompt()) {{\n    for (const item of items) use({STEP_TS});\n  }}\n}}\n",
        ),
    ],
)
def test_a_function_that_is_marked_whole_gets_no_mark_on_a_turn(name, code, tmp_path):
    write(tmp_path, {name: code})
    assert len(patch_scanned(tmp_path).replays) == 2
    assert (tmp_path / name).read_text().count(MARKED) == 1


def test_a_mark_makes_no_run_of_its_callers(tmp_path):
    """Calls that write nothing and share nothing are unrelated, and stay so."""
    patched(tmp_path, {"a.ts": TOP_TS + LOOP_TS + "async function main() {\n" + '  await job("abc");\n' * 3 + "}\n"})
    assert scan(tmp_path, jobs=1).findings == ()


@pytest.mark.parametrize("name", ["a.vue", "a.svelte", "a.ipynb"])
def test_a_component_or_a_notebook_is_left_alone(name, tmp_path):
    notebook = {"nbformat": 4, "metadata": {}, "cells": [{"cell_type": "code", "source": TOP_PY + LOOP_PY}]}
    code = json.dumps(notebook) if name == "a.ipynb" else f"<script>\n{TOP_TS}{LOOP_TS}</script>\n"
    assert patched(tmp_path, {name: code}).startswith("not a plain source file")


def test_a_client_that_is_made_in_a_component_is_left_alone(tmp_path):
    component = f"<script>\n{TOP_TS.replace('const', 'export const')}</script>\n"
    files = {"llm.vue": component, "a.ts": 'import { client } from "./llm.vue";\n' + LOOP_TS}
    assert "llm.vue is a notebook or a component" in patched(tmp_path, files)


def test_a_client_that_no_step_of_the_run_uses_stays_as_it_is(tmp_path):
    write(tmp_path, {"llm.ts": LLM_TS, "a.ts": f'import "./llm";\n{TOP_TS}{LOOP_TS}'})
    assert [path.name for path in patch_scanned(tmp_path).paths] == ["a.ts", "replay-store.ts"]


def test_a_patch_that_would_not_clear_its_finding_is_not_printed(tmp_path):
    others = "        print(cohere.Client().chat(message=item))\n" * 2
    assert "too few of its steps" in patched(tmp_path, {"a.py": "import cohere\n" + TOP_PY + LOOP_PY + others})


def test_a_later_patch_reuses_the_store_and_the_client(tmp_path):
    patched(tmp_path, {"llm.ts": LLM_TS, "a.ts": USES_LLM_TS})
    write(tmp_path, {"b.ts": USES_LLM_TS})
    assert [path.name for path in patch_scanned(tmp_path).paths] == ["b.ts"]


def test_the_command_gives_its_notes_and_spares_an_excluded_client(tmp_path):
    write(tmp_path, {"llm.ts": LLM_TS, "a.ts": USES_LLM_TS})
    done = ax_audit(tmp_path, "fix", "a.ts")
    assert b"+++ b/llm.ts" in done.stdout
    assert all(note in done.stderr for note in (b"tools and other effects run again", b"a prompt with a timestamp"))
    assert b"llm.ts" not in ax_audit(tmp_path, "fix", "--exclude", "llm.ts").stdout


def test_the_script_store_runs_as_commonjs_in_a_style_without_semicolons(tmp_path):
    code = "const { OpenAI } = require('openai')\nconst client = new OpenAI()\n" + LOOP_TS.removeprefix("export ")
    patched(tmp_path, {"a.cjs": code.replace(";", "").replace('"', "'")})
    assert not any(line.lstrip()[:1] in tuple("([`") for line in (tmp_path / "replay-store.cjs").open())
    use = "require('./replay-store.cjs').resumable('a', async () => 'ran').then(console.log)"
    assert run(tmp_path, node(), "-e", use).stdout == "ran\n"


def test_a_typed_generator_and_the_store_compile_under_strict_options(tmp_path):
    code = """
        export class Job {
          mark = "!";
          async *each(items: string[]): AsyncGenerator<{ kind: "text"; text: string }, number> {
            for (const item of items) yield { kind: "text", text: (STEP) + this.mark };
            return 1;
          }
          async all(items: string[]): Promise<{ kind: "done" }> {
            for (const item of items) STEP;
            return { kind: "done" };
          }
        }
    """
    types = "declare module 'openai' { export default class { constructor(options?: object); chat: any } }"
    text = patched(tmp_path, {"a.ts": TOP_TS + dedent(code).replace("STEP", STEP_TS), "types.d.ts": types})
    assert "yield* resumableStream(" in text
    strict = ["--noUncheckedIndexedAccess", "--noPropertyAccessFromIndexSignature", "--exactOptionalPropertyTypes"]
    tsc(tmp_path, *strict, "--noEmit", "--lib", "es2022,dom", "--module", "nodenext", "a.ts", "types.d.ts")


def test_a_client_that_replays_names_the_version_that_was_checked():
    assert all(each.checked for each in load_clients() if each.through)
