"""Each real client, patched, killed and started again, with a whole reply and a streamed one in each pass."""

import pytest
from fixing import tsc, write
from replaying import Model, kept, link_packages, patch_scanned

SAID = 'model="m", max_tokens=9, messages=[{"role": "user", "content": item}]'
PYTHON = {
    "openai": f"""
        from openai import AsyncOpenAI, OpenAI

        client, later = OpenAI(timeout=60), AsyncOpenAI(**dict(timeout=60))

        async def job(items):
            for item in items:
                print(client.chat.completions.create({SAID}).choices[0].message.content)
                stream = await later.chat.completions.create({SAID}, stream=True)
                print([chunk.choices[0].delta.content async for chunk in stream])
    """,
    "anthropic": f"""
        import anthropic

        hooks = {{"response": [lambda response: print("hook", response.status_code)]}}
        client = anthropic.Anthropic(http_client=anthropic.DefaultHttpxClient(event_hooks=hooks))

        async def job(items):
            later = anthropic.AsyncAnthropic()
            for item in items:
                print((await later.messages.create({SAID})).content[0].text)
                with client.messages.stream({SAID}) as stream:
                    print(list(stream.text_stream))
    """,
    "google.genai": """
        from google import genai

        client = genai.Client(http_options=genai.types.HttpOptions(timeout=60000))

        async def job(items):
            for item in items:
                print(client.models.generate_content(model="m", contents=item).text)
                stream = await client.aio.models.generate_content_stream(model="m", contents=item)
                print([chunk.text async for chunk in stream])
    """,
}
SAID = 'model: "m", max_tokens: 9, messages: [{ role: "user", content: item }]'
SCRIPT = {
    "openai": f"""
        import OpenAI from "openai";

        const fetch: typeof globalThis.fetch = (...given) => globalThis.fetch(...given);
        const client = new OpenAI({{ fetch }});

        async function job(items: string[]) {{
          for (const item of items) {{
            console.log((await client.chat.completions.create({{ {SAID} }})).choices[0].message.content);
            const stream = await client.chat.completions.create({{ {SAID}, stream: true }});
            for await (const chunk of stream) console.log(chunk.choices[0].delta.content);
          }}
        }}
    """,
    "@anthropic-ai/sdk": f"""
        import Anthropic from "@anthropic-ai/sdk";

        const options = {{ timeout: 60000 }};
        const client = new Anthropic(options);

        async function job(items: string[]) {{
          for (const item of items) {{
            console.log((await client.messages.create({{ {SAID} }})).content);
            console.log(await client.messages.stream({{ {SAID} }}).finalText());
          }}
        }}
    """,
    "@google/genai": """
        import { GoogleGenAI } from "@google/genai";

        const client = new GoogleGenAI({ apiKey: "secret-key" });

        async function job(items: string[]) {
          for (const item of items) {
            console.log((await client.models.generateContent({ model: "m", contents: item })).text);
            const stream = await client.models.generateContentStream({ model: "m", contents: item });
            for await (const chunk of stream) console.log(chunk.text);
          }
        }
    """,
    "@ai-sdk/openai": """
        import { openai } from "@ai-sdk/openai";
        import { generateText, streamText } from "ai";

        async function job(items: string[]) {
          for (const item of items) {
            console.log((await generateText({ model: openai.chat("m"), prompt: item })).text);
            console.log(await streamText({ model: openai.chat("m"), prompt: item }).text);
          }
        }
    """,
}


@pytest.fixture
def model():
    with Model() as server:
        yield server


def check_resumes(model, program, expected):
    killed = model.run(program, faults={5: "kill"})
    assert len(kept(program.parent)) == 4, killed.stderr
    assert not any(b"secret" in path.read_bytes() for path in kept(program.parent))
    again = model.run(program)
    assert (again.returncode, again.requests, again.stdout) == (0, 2, expected.stdout), again.stderr
    assert (expected.requests, "replay" in again.stderr) == (6, False)
    assert list(program.parent.glob(".checkpoints/*")) == []


@pytest.mark.parametrize("library", PYTHON)
def test_python(library, model, tmp_path):
    pytest.importorskip(library)
    write(tmp_path, {"job.py": PYTHON[library] + "\n        import asyncio\n        asyncio.run(job('abc'))\n"})
    expected = model.run(tmp_path / "job.py")
    assert patch_scanned(tmp_path).left == []
    check_resumes(model, tmp_path / "job.py", expected)


@pytest.fixture(scope="module")
def scripts(tmp_path_factory):
    """Each program as it was written and as it was patched, both checked and compiled by tsc."""
    folder = tmp_path_factory.mktemp("scripts")
    link_packages(folder, "ai", *SCRIPT)
    files = {f"job{n}.ts": f'{code}\n        await job([..."abc"]);\n' for n, code in enumerate(SCRIPT.values())}
    for version in ("before", "after"):
        write(folder / version, {"package.json": '{"type": "module"}', **files})
    assert len(patch_scanned(folder / "after").patched) == len(SCRIPT)
    tsc(folder, "--module", "nodenext", *folder.glob("[ab]*/*.ts"))
    return folder


@pytest.mark.parametrize("library", SCRIPT)
def test_typescript(library, model, scripts):
    name = f"job{list(SCRIPT).index(library)}.js"
    check_resumes(model, scripts / "after" / name, model.run(scripts / "before" / name))
