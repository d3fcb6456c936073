"""Each real client, patched, killed and started again, with a whole reply and a streamed one in each pass."""

import pytest
from fixing import tsc, write
from replaying import Model, kept, link_packages, patch_scanned, project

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
    "openai.resources.responses": """
        import uuid
        from openai import OpenAI

        client = OpenAI()

        async def job(items):
            for item in items:
                print(client.responses.create(model="m", input=item, prompt_cache_key=uuid.uuid4().hex).output_text)
                print([event.type for event in client.responses.create(model="m", input=item, stream=True)])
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
    "requests": f"""
        import os, requests

        url = os.environ["OPENAI_BASE_URL"] + "/chat/completions#as-mistral-has-it"

        async def job(items):
            for item in items:
                print(requests.post(url, json=dict({SAID})).json())
                print(list(requests.post(url, json=dict({SAID}, stream=True), stream=True).iter_lines()))
    """,
    "httpx2": f"""
        import os, pickle, httpx2

        client = httpx2.Client(base_url=os.environ["ANTHROPIC_BASE_URL"])

        async def job(items):
            for item in items:
                reply = client.post(f"{{client.base_url}}/api/chat", json=dict({SAID}))
                print(pickle.loads(pickle.dumps(reply)).raise_for_status().json(), reply.elapsed.days)
                with client.stream("POST", f"{{client.base_url}}/api/chat", json=dict({SAID}, stream=True)) as stream:
                    print(list(stream.iter_lines()))
    """,
    "aiohttp": f"""
        import os, aiohttp

        url = os.environ["OPENAI_BASE_URL"] + "/chat/completions"

        async def job(items):
            async with aiohttp.ClientSession(raise_for_status=True) as session:
                for item in items:
                    async with session.post(url, json=dict({SAID})) as reply:
                        print(reply.status, reply.ok, reply.url, reply.content_type, await reply.json())
                    async with session.post(url, json=dict({SAID}, stream=True)) as stream:
                        print([line async for line in stream.content])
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

        const client = new OpenAI();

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

        const fetch: typeof globalThis.fetch = (...given) => globalThis.fetch(...given);
        const client = new Anthropic({{ fetch }});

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
    "ai": """
        import { createGateway, generateText, streamText } from "ai";

        const gateway = createGateway({ baseURL: process.env.OPENAI_BASE_URL, apiKey: "secret-key" });

        async function job(items: string[]) {
          for (const item of items) {
            console.log((await generateText({ model: gateway("m"), prompt: item })).text);
            console.log(await streamText({ model: gateway("m"), prompt: item }).text);
          }
        }
    """,
    "@types/node": f"""
        const url = `${{process.env.ANTHROPIC_BASE_URL}}/api/chat`;

        async function job(items: string[]) {{
          for (const item of items) {{
            const said = {{ {SAID} }};
            console.log(await (await fetch(url, {{ method: "POST", body: JSON.stringify(said) }})).json());
            const stream = await fetch(url, {{ method: "POST", body: JSON.stringify({{ ...said, stream: true }}) }});
            console.log(await stream.text());
          }}
        }}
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
    link_packages(folder, *SCRIPT)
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


OTHER_REQUESTS = {
    ".py": """
        import os, httpx2
        from llm import ask

        def job(items):
            for item in items:
                said = {"input": ask(item)}
                print(httpx2.post(os.environ["OPENAI_BASE_URL"] + "/channels/1/messages", json=said).status_code)

        ask("before")
        job("abc")
    """,
    ".mjs": """
        import { ask } from "./llm.mjs";

        async function job(items) {
          for (const item of items) {
            const said = { method: "POST", body: JSON.stringify({ input: await ask(item) }) };
            console.log(await (await fetch(`${process.env.OPENAI_BASE_URL}/channels/1/messages`, said)).json());
          }
        }

        await ask("before");
        await job("abc");
    """,
}


@pytest.mark.parametrize("suffix", OTHER_REQUESTS)
def test_only_the_model_requests_of_the_run_are_replayed(suffix, model, tmp_path):
    """The message to a chat service has a path and a body like a model's."""
    environment = project(tmp_path, suffix, {f"job{suffix}": OTHER_REQUESTS[suffix]})
    job = tmp_path / "app" / f"job{suffix}"
    assert patch_scanned(job.parent).replays
    model.run(job, faults={6: "kill"}, **environment)
    assert len(kept(job.parent)) == 2
    assert model.run(job, **environment).requests == 7 - 2
