"""Shared by the tests of the replay patch: a model on loopback, and programs that are patched and run against it."""

import hashlib
import json
import os
import shutil
import subprocess
import sys
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
from fixing import NODE_MODULES, git_apply, node, write

import ax_audit
from ax_audit.fix.patch import make_patch


def events(*items):
    return [f"event: {each.get('type')}\n" * ("type" in each) + f"data: {json.dumps(each)}\n\n" for each in items]


def openai_reply(text, is_stream):
    head = {
        "id": "1",
        "object": "chat.completion.chunk" if is_stream else "chat.completion",
        "created": 0,
        "model": "m",
        "usage": {"prompt_tokens": 1, "completion_tokens": 1, "total_tokens": 2},
    }
    if not is_stream:
        return head | {
            "choices": [{"index": 0, "message": {"role": "assistant", "content": text}, "finish_reason": "stop"}]
        }
    halves = [({"role": "assistant", "content": text[:2]}, None), ({"content": text[2:]}, "stop")]
    chunks = [head | {"choices": [{"index": 0, "delta": delta, "finish_reason": end}]} for delta, end in halves]
    return [*events(*chunks), "data: [DONE]\n\n"]


def anthropic_reply(text, is_stream):
    usage = {"input_tokens": 1, "output_tokens": 1}
    message = {"id": "1", "type": "message", "role": "assistant", "model": "m", "content": [], "usage": usage}
    if not is_stream:
        return message | {"content": [{"type": "text", "text": text}], "stop_reason": "end_turn"}
    return events(
        {"type": "message_start", "message": message},
        {"type": "content_block_start", "index": 0, "content_block": {"type": "text", "text": ""}},
        {"type": "content_block_delta", "index": 0, "delta": {"type": "text_delta", "text": text}},
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", "delta": {"stop_reason": "end_turn"}, "usage": usage},
        {"type": "message_stop"},
    )


def google_reply(text, is_stream):
    reply = {"candidates": [{"content": {"role": "model", "parts": [{"text": text}]}, "finishReason": "STOP"}]}
    return events(reply) if is_stream else reply


def responses_reply(text, is_stream):
    content = [{"type": "output_text", "text": text, "annotations": []}]
    item = {"type": "message", "id": "1", "role": "assistant", "status": "completed", "content": content}
    reply = {"id": "1", "object": "response", "created_at": 0, "model": "m", "status": "completed", "output": [item]}
    done = {"type": "response.output_item.done", "item": item}
    return events(done, {"type": "response.completed", "response": reply}) if is_stream else reply


def ollama_reply(text, is_stream):
    first, last = (
        {"model": "m", "message": {"role": "assistant", "content": text}, "done": end} for end in (False, True)
    )
    return [f"{json.dumps(each)}\n" for each in (first, last)] if is_stream else last


def gateway_reply(text, is_stream):
    usage = {"inputTokens": {"total": 1}, "outputTokens": {"total": 1}}
    end = {"finishReason": {"unified": "stop"}, "usage": usage}
    if not is_stream:
        return {"content": [{"type": "text", "text": text}], "warnings": [], **end}
    parts = [{"type": f"text-{each}", "id": "1", "delta": text} for each in ("start", "delta", "end")]
    return events(*parts, {"type": "finish", **end})


# By a part of the path. The first is no model: it stands for a chat service that is sent a message.
SPEAKERS = {
    "/channels/": lambda text, _: {"id": text},
    "/models/": google_reply,
    "/messages": anthropic_reply,
    "/responses": responses_reply,
    "/api/chat": ollama_reply,
    "/language-model": gateway_reply,
    "": openai_reply,
}


class Handler(BaseHTTPRequestHandler):
    """A reply depends on its request alone, unless the model `counts`. `faults` has what befalls the nth request."""

    def do_POST(self):
        model, request = self.server, json.loads(self.rfile.read(int(self.headers["content-length"])))
        with model.lock:
            model.requests += 1
            number, fault = model.requests, model.faults.get(model.requests)
        if callable(fault):
            fault = fault()
        if fault == "kill":
            model.child.kill()
            model.child.wait()
            return
        said = json.dumps([request.get(each) for each in ("messages", "contents", "input", "prompt")])
        text = hashlib.sha1(said.encode()).hexdigest()[:8] + (f"#{model.starts}.{number}" if model.counts else "")
        speak = next(SPEAKERS[each] for each in SPEAKERS if each in self.path)
        is_stream = ":stream" in self.path or self.headers["ai-language-model-streaming"] == "true"
        reply = speak("bad" if fault == "bad" else text, request.get("stream") or is_stream)
        pieces = reply if isinstance(reply, list) else [json.dumps({"error": {}} if fault in (400, 500) else reply)]
        self.send_response(fault if fault in (400, 500) else 200)
        self.send_header("content-type", "text/event-stream" if isinstance(reply, list) else "application/json")
        self.send_header("set-cookie", "secret-cookie")
        self.send_header("retry-after-ms", "1")
        self.end_headers()
        with suppress(OSError):
            for piece in pieces[:1] if fault == "cut" else pieces:
                self.wfile.write(piece.encode())
                if fault == "wait":
                    fault = model.child.stdout.readline() and None

    def log_message(self, *_):
        pass


class Model(ThreadingHTTPServer):
    counts, starts, child = False, 0, None
    request_queue_size = 64  # a fan-out connects all at once

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.lock, self.url = threading.Lock(), f"http://127.0.0.1:{self.server_port}"
        self.requests, self.faults = 0, {}
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def handle_error(self, *_):
        pass

    def start(self, program, *arguments, **environment):
        settings = {
            "OPENAI_BASE_URL": f"{self.url}/v1",
            "ANTHROPIC_BASE_URL": self.url,
            "GOOGLE_GEMINI_BASE_URL": self.url,
        }
        settings |= dict.fromkeys(["OPENAI_API_KEY", "ANTHROPIC_API_KEY", "GEMINI_API_KEY"], "secret-key")
        settings |= {"NO_PROXY": "127.0.0.1", "PYTHONDONTWRITEBYTECODE": "1", "CHECKPOINT_DIR": "", **environment}
        command = [sys.executable if program.suffix == ".py" else client_node(), program.name, *arguments]
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        return subprocess.Popen(command, cwd=program.parent, env=os.environ | settings, **pipes)

    def run(self, program, *arguments, faults=None, **environment):
        """The finished process, with the number of its `requests`."""
        with self.lock:
            self.requests, self.faults, self.starts = 0, faults or {}, self.starts + 1
            self.child = child = self.start(program, *arguments, **environment)
        if "wait" in self.faults.values():
            child.wait(timeout=120)
        done = subprocess.CompletedProcess(child.args, None, *child.communicate(timeout=120))
        done.returncode, done.requests = child.returncode, self.requests
        return done


def client_node():
    """The clients need a later Node than a system may have."""
    return shutil.which("node", path=NODE_MODULES / ".bin") or node()


def link_packages(folder, *names):
    if not all((NODE_MODULES / name).exists() for name in names):
        pytest.skip("needs `npm install --no-package-lock` in tests/node")
    (folder / "node_modules").symlink_to(NODE_MODULES.resolve())


def patch_scanned(folder):
    """Scan the folder, and apply the patch for its findings."""
    before = Path.cwd()
    os.chdir(folder)
    try:
        patch = make_patch(ax_audit.scan(".", jobs=1).active, folder, paths=["."])
    finally:
        os.chdir(before)
    if patch.text:
        git_apply(folder, patch.text)
    return patch


def kept(folder):
    return sorted(folder.glob(".checkpoints/*/*-*"))


# The real Python client takes seconds to import. This one makes the same calls of the real httpx2.
LIGHT_OPENAI = """
    import json, os
    from types import SimpleNamespace as Bag

    import httpx2

    class APIStatusError(Exception): ...

    def parse(text):
        return json.loads(text, object_hook=lambda fields: Bag(**fields))

    def request(client, extra_headers=None, **body):
        headers = {"authorization": "Bearer " + os.environ["OPENAI_API_KEY"], **(extra_headers or {})}
        url = os.environ["OPENAI_BASE_URL"] + "/chat/completions"
        return client.build_request("POST", url, json=body, headers=headers)

    def OpenAI():
        client = httpx2.Client(verify=False, timeout=60)
        def create(**body):
            for _ in range(2):
                response = client.send(request(client, **body), stream=body.get("stream", False))
                if response.status_code != 500:
                    break
            if response.status_code != 200:
                raise APIStatusError
            if not body.get("stream"):
                return parse(response.text)
            return (parse(line[6:]) for line in response.iter_lines() if line.startswith("data: {"))
        return Bag(chat=Bag(completions=Bag(create=create)))

    def AsyncOpenAI():
        async def create(**body):
            # Two runs have two event loops, which must not share a client.
            async with httpx2.AsyncClient(verify=False, timeout=60) as client:
                return parse((await client.send(request(client, **body))).text)
        return Bag(chat=Bag(completions=Bag(create=create)))
"""
LLM = {
    "llm.py": """
        import uuid

        from openai import AsyncOpenAI, OpenAI

        client, later = OpenAI(), AsyncOpenAI()

        def said(text):
            trace = {"traceparent": uuid.uuid4().hex}
            return {"model": "m", "messages": [{"role": "user", "content": text}], "extra_headers": trace}

        def ask(text):
            return client.chat.completions.create(**said(text)).choices[0].message.content

        def ask_stream(text, show=False):
            whole = ""
            for chunk in client.chat.completions.create(**said(text), stream=True):
                whole += chunk.choices[0].delta.content
                print(end="chunk\\n" * show, flush=True)
            return whole

        async def ask_later(text):
            return (await later.chat.completions.create(**said(text))).choices[0].message.content
    """,
    "llm.mjs": """
        import OpenAI from "openai";

        const client = new OpenAI({ maxRetries: 1, defaultHeaders: { traceparent: String(Math.random()) } });
        const said = (content) => ({ model: "m", messages: [{ role: "user", content }] });

        export async function ask(text) {
          return (await client.chat.completions.create(said(text))).choices[0].message.content;
        }

        export async function askStream(text, show) {
          let whole = "";
          for await (const chunk of await client.chat.completions.create({ ...said(text), stream: true })) {
            whole += chunk.choices[0].delta.content;
            if (show) console.log("chunk");
          }
          return whole;
        }
    """,
}


def project(folder, suffix, files):
    """Programs beside `llm`, in `folder / "app"`. Returns the environment that they need."""
    write(folder / "app", {f"llm{suffix}": LLM[f"llm{suffix}"], **files})
    if suffix != ".py":
        link_packages(folder, "openai")
        return {}
    pytest.importorskip("httpx2")
    write(folder / "site", {"openai.py": LIGHT_OPENAI})
    return {"PYTHONPATH": str(folder / "site")}
