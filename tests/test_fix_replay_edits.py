"""Where the replay patch puts its transport and its mark, and what it leaves. These programs are read, not run."""

import ast
import json
from textwrap import dedent

import pytest
from fixing import ax_audit, node, run, tsc, write
from replaying import patch_scanned

from ax_audit.fix.clients import load_clients

OURS = 'replaying(default_client("openai"))'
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


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        ("timeout=5", f"OpenAI(timeout=5, http_client={OURS})"),
        ("\n    timeout=5,  # slow\n", f"timeout=5,  # slow\n    http_client={OURS},\n)"),
        ("\n    timeout=5  # slow\n", f"timeout=5,  # slow\n    http_client={OURS}\n)"),
        ("http_client=httpx.Client(proxy=p)", "http_client=replaying(httpx.Client(proxy=p)))"),
        ("http_client=a if b else None", 'replaying((a if b else None) or default_client("openai"))'),
        ("**settings", f'OpenAI(**{{"http_client": {OURS}, **settings}})'),
        ("**dict(http_client=mine)", "options are made elsewhere"),
    ],
)
def test_a_python_clients_own_options_stay(given, expected, tmp_path):
    assert expected in patched(tmp_path, {"a.py": TOP_PY.replace("()", f"({given})") + LOOP_PY})


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        ("", "new OpenAI({ fetch: replaying() });"),
        ("({})", "new OpenAI({ fetch: replaying() });"),
        ("({ apiKey, fetch: mine })", "{ apiKey, fetch: replaying(mine) }"),
        ("({ apiKey, ...rest })", "{ apiKey, fetch: replaying(), ...rest }"),
        ("(settings())", "({ fetch: replaying(), ...settings() })"),
        ("({ httpAgent })", "would switch off"),
        ("({ dangerouslyAllowBrowser: true })", "would switch off"),
    ],
)
def test_a_script_clients_own_options_stay(given, expected, tmp_path):
    assert expected in patched(tmp_path, {"a.ts": TOP_TS.replace("()", given) + LOOP_TS})


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        pytest.param(
            {"a.py": "from langchain_openai import ChatOpenAI\nllm = ChatOpenAI()\n" + CHAIN_PY},
            '    http_async_client=replaying(default_client("openai", is_async=True)),\n'
            '    stream_usage=uses_own_endpoint("OPENAI"),\n)',
            id="LangChain",
        ),
        pytest.param(
            {
                "a.py": "from langchain_anthropic import ChatAnthropic\nllm = ChatAnthropic()\n" + CHAIN_PY,
                "requirements.txt": "langchain_anthropic==0.3.1\n",
            },
            "it needs langchain-anthropic 1.8, not 0.3.1",
            id="too old",
        ),
        pytest.param(
            {"a.py": "from langchain_ollama import ChatOllama\nllm = ChatOllama()\n" + CHAIN_PY},
            "`ChatOllama` has no option",
            id="no transport",
        ),
        pytest.param(
            {"a.py": 'from litellm import completion\nfor x in xs:\n    completion(model="gpt-5", messages=x)\n'},
            "import litellm\n\nlitellm.client_session = replaying(litellm.client_session or default_client())\n",
            id="LiteLLM",
        ),
        pytest.param(
            {"a.py": "from litellm import completion\nfor x in xs:\n    completion(model=chosen(), messages=x)\n"},
            "its provider may not replay",
            id="LiteLLM with any model",
        ),
        pytest.param(
            {
                "a.py": "from langchain_ollama import ChatOllama\nfrom langchain_openai import ChatOpenAI\n"
                "kind = ChatOllama if local else ChatOpenAI\nllm = kind()\n" + CHAIN_PY
            },
            "may make a class that takes other options",
            id="one of two classes",
        ),
        pytest.param(
            {
                "a.py": "from openai import OpenAI\n" + LOOP_PY.replace("(items)", "(items, client: OpenAI)"),
                "main.py": "import openai\nfrom a import job\njob([], openai.OpenAI())\n",
            },
            f"openai.OpenAI(http_client={OURS})",
            id="handed in",
        ),
        pytest.param(
            {
                "job.py": "from one import One\nfrom two import Two\ndef job(items, model: One | Two):\n"
                "    for item in items:\n        model.ask(item)\n",
                "one.py": TOP_PY + f"class One:\n    def ask(self, item):\n        return {STEP_PY}\n",
                "two.py": "import anthropic\nclass Two:\n    def ask(self, item):\n"
                "        return anthropic.Anthropic().messages.create(messages=item)\n",
            },
            'Anthropic(\n            http_client=replaying(default_client("anthropic")),\n        )',
            id="another provider",
        ),
        pytest.param(
            {
                "a.py": "from langchain.agents import create_agent\nfrom langchain_openai import ChatOpenAI\n"
                "def build():\n    return create_agent(ChatOpenAI(), tools=tools)\n",
                "main.py": "from a import build\nagent = build()\ndef main():\n    agent.invoke(task)\n",
            },
            '@resumable("main.py:main")\ndef main():',
            id="a framework's start",
        ),
    ],
)
def test_clients_are_found_where_they_are_made(files, expected, tmp_path):
    assert expected in patched(tmp_path, files)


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
    assert "other = OpenAI()\n" in patched(tmp_path, {"a.py": TOP_PY + "other = OpenAI()\n" + LOOP_PY})


def test_a_client_whose_method_is_handed_to_a_helper_is_found(tmp_path):
    helper = "def patiently(ask, **options):\n    return ask(**options)\n"
    loop = LOOP_PY.replace("client.chat.completions.create(", "patiently(client.chat.completions.create, ")
    assert OURS in patched(tmp_path, {"a.py": TOP_PY + helper + loop})


def test_a_patch_that_would_not_clear_its_finding_is_not_printed(tmp_path):
    others = "        print(ollama.chat(messages=item))\n        print(ollama.generate(prompt=item))\n"
    assert "too few of its steps" in patched(tmp_path, {"a.py": "import ollama\n" + TOP_PY + LOOP_PY + others})


def test_the_store_is_imported_before_a_client_that_stands_between_imports(tmp_path):
    text = patched(tmp_path, {"a.py": TOP_PY + "import os\n" + LOOP_PY})
    assert text.index("from replay_store") < text.index("client = ")


def test_a_later_patch_reuses_the_store_and_the_client(tmp_path):
    patched(tmp_path, {"a.py": TOP_PY + LOOP_PY})
    before = (tmp_path / "a.py").read_text()
    write(tmp_path, {"b.py": "from a import client\n" + LOOP_PY})
    assert [path.name for path in patch_scanned(tmp_path).paths] == ["b.py"]
    assert (tmp_path / "a.py").read_text() == before


def test_the_command_gives_its_notes_and_spares_an_excluded_client(tmp_path):
    write(tmp_path, {"llm.py": TOP_PY, "a.py": "from llm import client\n" + LOOP_PY})
    done = ax_audit(tmp_path, "fix", "a.py")
    assert b"+++ b/llm.py" in done.stdout
    assert all(note in done.stderr for note in (b"tools and other effects run again", b"a prompt with a timestamp"))
    assert b"llm.py" not in ax_audit(tmp_path, "fix", "--exclude", "llm.py").stdout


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


def test_a_client_that_takes_a_transport_names_the_version_that_was_checked():
    assert all(each.checked for each in load_clients() if each.options or each.settings)
