"""Small programs, and a scratch project in which to run the command on them."""

import json
import os
import subprocess
import sys
from pathlib import Path

from click.testing import CliRunner

from ax_audit.cli import main

CHECKOUT = Path(__file__).parent.parent
RULE = "context-no-checkpoint-resume"

# The loop is on line 2.
BAD_TS = """\
export async function migrateAll(agent, tasks) {
  for (const t of tasks) await agent.execute(t);
}
"""
GOOD_TS = """\
export async function migrateAll(agent, tasks, id) {
  const start = await loadCheckpoint(id);
  for (let i = start; i < tasks.length; i++) {
    await agent.execute(tasks[i]);
    await saveCheckpoint(id, i + 1);
  }
}
"""
# The loop is on line 7.
BAD_PY = """\
from openai import OpenAI

client = OpenAI()


def translate(chapters):
    for chapter in chapters:
        client.chat.completions.create(model="m", messages=[chapter])
"""
# A loop, on line 7 of book.py, that is judged by what two other files do.
SPLIT = {
    "llm.py": """\
from openai import OpenAI


def ask(text):
    return OpenAI().chat.completions.create(model="m", messages=[text])
""",
    "store.py": """\
def finished():
    with open("done.txt") as log:
        return set(log.read().split())


def record(name):
    with open("done.txt", "a") as log:
        log.write(name + "\\n")
""",
    "book.py": """\
from llm import ask
from store import finished, record


def translate(chapters):
    done = finished()
    for chapter in chapters:
        if chapter in done:
            continue
        ask(chapter)
        record(chapter)
""",
}
BROKEN_STORE = SPLIT["store.py"].partition("def record")[0] + "def record(name):\n    print(name)\n"
WARNED_PY = """\
import json
from pathlib import Path

from openai import OpenAI

STATE = Path("state.json")


def translate(chapters):
    done = json.loads(STATE.read_text()) if STATE.exists() else {}
    for chapter in chapters:
        if chapter in done:
            continue
        done[chapter] = OpenAI().responses.create(model="m", input=chapter).output_text
        STATE.write_text(json.dumps(done))
"""


class Scratch:
    """A project at `root`. Commands run in the working folder, which the `project` fixture sets to it."""

    def __init__(self, root):
        self.root = root

    def write(self, files):
        for name, content in files.items():
            path = self.root / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content if isinstance(content, bytes) else content.encode())

    def git(self, *arguments):
        identity = ["-c", "user.name=Test", "-c", "user.email=test@example.com", "-c", "commit.gpgsign=false"]
        done = subprocess.run(["git", *identity, *arguments], cwd=self.root, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout.strip()

    def commit(self, files):
        if not (self.root / ".git").exists():
            self.root.mkdir(exist_ok=True)
            self.git("init", "-q", "-b", "main")
        self.write(files)
        self.git("add", "-A")
        self.git("commit", "-q", "--allow-empty", "-m", "Change")

    def run(self, *arguments, **settings):
        return CliRunner().invoke(main, [str(word) for word in arguments], **settings)

    def spawn(self, *arguments, env=None, **settings):
        settings = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, **settings}
        command = [sys.executable, "-m", "ax_audit", *arguments]
        return subprocess.run(command, env=os.environ | (env or {}), timeout=120, **settings)

    def report(self, *arguments, **settings):
        result = self.run("--format", "json", *arguments, **settings)
        assert result.exit_code in (0, 1), result.output
        return json.loads(result.stdout)

    def flagged(self, *arguments, **settings):
        """`file:line` of each finding that is neither suppressed nor baselined."""
        findings = self.report(*arguments, **settings)["findings"]
        return [f"{it['file']}:{it['line']}" for it in findings if not it["suppressed"] and not it["baselined"]]

    def error(self, *arguments):
        result = self.run(*arguments)
        assert (result.exit_code, result.stdout) == (2, ""), result.output
        assert "internal error" not in result.stderr
        return result.stderr
