"""`drill --model`, with real processes. The pass-through goes only to a mock on loopback."""

import json
import os
import shutil
import socket
import subprocess
import sys
import textwrap
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

CLIENTS = Path(__file__).parent / "drill_clients"
NODE_MODULES = Path(__file__).parent / "node" / "node_modules"
KEY = "sk-secret-of-the-user"

PRELUDE = """
import json, os, sys, time, uuid
from pathlib import Path
from urllib.request import Request, urlopen

first = not Path("started").exists()
Path("started").touch()
saves = sys.argv[1:] == ["saves"]
saved = json.loads(Path("saved").read_text()) if Path("saved").exists() else []

def save(value):
    if saves:
        Path("saved").write_text(json.dumps(value))

def send(body, path="/chat/completions"):
    headers = {"Authorization": "Bearer " + os.environ["OPENAI_API_KEY"]}
    return urlopen(Request(os.environ["OPENAI_BASE_URL"] + path, body and json.dumps(body).encode(), headers))

def ask(text):
    return json.load(send({"messages": [{"role": "user", "content": text}]}))["choices"][0]["message"]["content"]
"""

PLAIN_LOOP = """
for item in range(len(saved), 5):
    saved.append(ask(f"Item {item}, after {saved}, at {time.time()}, trace {uuid.uuid4()}"))
    save(saved)
print("done", *saved)
"""

TOOL_LOOP = """
messages = saved or [{"role": "user", "content": "Go."}]
tools = [{"type": "function", "function": {"name": name}} for name in ("search", "delete_all")]
body = {"messages": messages, "tools": tools}
while calls := (reply := json.load(send(body))["choices"][0]["message"]).get("tool_calls"):
    messages.append(reply)
    EARLY
    print("ran", calls[0]["function"]["name"])
    messages.append({"role": "tool", "tool_call_id": calls[0]["id"], "content": "found"})
    LATE
"""
SAVES_WHOLE_ROUNDS = TOOL_LOOP.replace("EARLY", "").replace("LATE", "save(messages)")
SAVES_BEFORE_THE_RESULT = TOOL_LOOP.replace("EARLY", "save(messages)").replace("LATE", "")


@pytest.fixture(autouse=True)
def in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("OPENAI_API_KEY", KEY)


def drill(*options, job=None, argument="", model="stand-in", after=3, command=None):
    if job is not None:
        Path("job.py").write_text(PRELUDE + textwrap.dedent(job))
    ours = ["drill", "--model", model, "--interrupt-after", str(after), "--timeout", "200", "--format", "json"]
    command = command or [sys.executable, "job.py", argument]
    done = subprocess.run(
        [sys.executable, "-m", "ax_audit", *ours, *options, "--", *command], capture_output=True, text=True, timeout=500
    )
    assert KEY not in done.stdout + done.stderr
    return done.returncode, json.loads(done.stdout or "{}"), done.stderr


def counts(result):
    return result["verdict"], *("".join(result[key]) for key in ("initialSteps", "repeatedSteps", "newRecoverySteps"))


@pytest.mark.parametrize(("job", "options"), [(PLAIN_LOOP, []), (SAVES_WHOLE_ROUNDS, ["--any-tool", "--turns", "4"])])
@pytest.mark.parametrize(
    ("argument", "code", "expected"),
    [("", 1, ("restarts", "123", "123", "45")), ("saves", 0, ("resumes", "123", "", "45"))],
)
def test_it_tells_a_program_that_saves_from_one_that_does_not(job, options, argument, code, expected):
    status, result, log = drill(*options, job=job, argument=argument)
    assert (status, counts(result)) == (code, expected), log
    assert (result["repeatedTokens"] > 0) == bool(code)
    assert log.startswith("note: the command gets a stand-in model")


def test_only_allowed_tools_are_called():
    _, _, log = drill("--tool", "search", job=SAVES_WHOLE_ROUNDS, argument="saves")
    assert [line for line in log.splitlines() if line.startswith("ran")] == ["ran search"] * 6


@pytest.mark.parametrize("options", [[], ["--tool", "serach"]])
def test_tools_that_are_not_allowed_are_listed(options):
    status, result, log = drill(*options, job=SAVES_WHOLE_ROUNDS)
    assert (status, result) == (2, {})
    assert "may call none of them: search, delete_all" in log
    assert "ran " not in log
    assert "Traceback" not in log


def test_a_saved_tool_call_with_no_result_fails_the_recovery():
    status, result, _ = drill("--any-tool", job=SAVES_BEFORE_THE_RESULT, argument="saves")
    assert (status, result["verdict"]) == (1, "recovery-failed")
    assert "a tool call with no result" in result["notes"][0]


def test_a_fan_out_gets_exactly_n_replies():
    job = """
        from concurrent.futures import ThreadPoolExecutor
        list(ThreadPoolExecutor(9).map(ask, "abcdefghi"))
    """
    assert counts(drill(job=job)[1]) == ("restarts", "123", "123", "456789")


def test_a_restart_that_gives_up():
    status, result, _ = drill(job='first and [ask(item) for item in "abcd"]')
    assert (status, result["verdict"]) == (2, "no-new-steps")


def test_a_command_that_never_calls_is_told_how_to():
    status, _, log = drill(job="")
    assert status == 2
    assert "never called the drill's endpoint" in log
    assert "OPENAI_BASE_URL" in log


def test_with_step_the_lines_are_the_steps():
    job = """
        assert os.environ["OPENAI_API_KEY"] == "ax-audit-stand-in"
        ask("a"), ask("b"), print("did x"), first and time.sleep(300), print("did y")
    """
    _, result, _ = drill("--step", r"did (\w)", job=job, after=1)
    assert counts(result) == ("restarts", "x", "x", "y")
    assert result["repeatedTokens"] > 0


@pytest.mark.parametrize(("program", "apis"), [("clients.py", 4), ("clients.mjs", 6)])
def test_the_real_clients_understand_the_stand_in(program, apis):
    """Each API takes four requests, streamed and not. All but the very last are repeated, so all are replayed too."""
    shutil.copy(CLIENTS / program, program)
    runtime = sys.executable
    if program.endswith(".mjs"):
        runtime = NODE_MODULES / ".bin" / "node"
        if not (NODE_MODULES / "openai").exists():
            pytest.skip("needs `npm install --no-package-lock` in tests/node")
        Path("node_modules").symlink_to(NODE_MODULES.resolve())
    _, result, log = drill("--tool", "read", "--turns", "2", after=apis * 8 - 1, command=[runtime, program])
    assert (result.get("verdict"), len(result.get("newRecoverySteps", ""))) == ("restarts", 1), log
    rows = [json.loads(line) for line in log.partition("starting again")[2].splitlines() if line.startswith("{")]
    assert len(rows) == apis * 2
    for row in rows:
        assert (row["pages"], row["text"][:14]) == ([1, 2], "Stand-in reply"), row
        assert 10 <= row["stars"] <= 50


class Provider(BaseHTTPRequestHandler):
    """Never gives the same reply twice. The request's text can ask for a failure or a stream."""

    def do_GET(self):
        self.answer(200, b"{}")

    def do_POST(self):
        text = json.loads(self.rfile.read(int(self.headers["Content-Length"])))["messages"][0]["content"]
        reply = {"choices": [{"message": {"content": f"r{len(self.server.seen)}"}}], "usage": {"total_tokens": 10}}
        if text == "stream":
            self.answer(200, b"data: {}\n\n", length=24)
            self.server.first_event_was_read.wait(200)
            self.wfile.write(b"data: [DONE]\n\n")
        else:
            self.answer(429 if text == "busy" else 200, json.dumps(reply).encode(), 999 if text == "cut" else None)

    def answer(self, status, body, length=None):
        self.server.seen.append((self.path, self.headers["Authorization"]))
        if self.path.endswith("/got-it"):
            self.server.first_event_was_read.set()
        self.send_response(status)
        self.send_header("Content-Length", str(length or len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


@pytest.fixture
def provider():
    with ThreadingHTTPServer(("127.0.0.1", 0), Provider) as server:
        server.seen, server.first_event_was_read = [], threading.Event()
        server.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        yield server
        server.shutdown()


@pytest.mark.parametrize(("given", "asked"), [("", "/v1"), ("/gateway/v2/", "/gateway/v2")])
def test_the_pass_through_pays_for_each_request_once(provider, given, asked):
    _, result, log = drill("--expect", "^done r0 r1 r2 r3 r4$", job=PLAIN_LOOP, model=provider.url + given)
    assert counts(result) == ("restarts", "123", "123", "45"), log
    assert (result["expectMet"], result["repeatedTokens"]) == (True, 30)
    assert provider.seen == [(f"{asked}/chat/completions", f"Bearer {KEY}")] * 5
    assert sorted(os.listdir()) == ["job.py", "started"]


def test_errors_cut_replies_and_polls_are_passed_on_and_are_no_steps(provider):
    job = """
        for text in ("busy", "cut"):
            try:
                ask(text)
            except Exception as error:
                print("got", type(error).__name__)
        send(None, "/models").read()
        stream = send({"messages": [{"content": "stream"}]})
        stream.readline(), send(None, "/got-it").read(), stream.read()
        ask("last")
    """
    _, result, log = drill(job=job, model=provider.url, after=1)
    assert (counts(result), result["repeatedTokens"]) == (("restarts", "1", "1", "2"), None), log
    assert log.count("got HTTPError\ngot IncompleteRead\n") == 2
    assert [path for path, _ in provider.seen].count("/v1/models") == 2


def test_an_endpoint_that_is_down():
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{unheard.getsockname()[1]}/v1"
        status, _, log = drill(job=PLAIN_LOOP, model=url)
    assert (status, log.splitlines()[-1]) == (2, f"error: no reply from {url}: connection refused")
