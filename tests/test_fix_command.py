"""`ax-audit fix` as a user meets it: apply the patch, scan clean, and drill to a resume."""

import json
import sys

import pytest
from fixing import ax_audit, git_apply, node, run, tsc, write

PYTHON = {
    "book.py": """
        from fake_agents import agent


        def translate(chapters, language: str):
            pages = []
            for number, chapter in enumerate(chapters, 1):
                if not chapter.strip():
                    continue
                text = agent.execute(f"{language}: {chapter}")
                pages.append({"number": number, "text": text})
            return pages


        print("result", "|".join(page["text"] for page in translate(list("abc def"), "fr")))
    """,
}
# The first run stalls in its fourth step, where the kill is due.
FAKE_AGENTS = """
    import os, time


    class agent:
        def execute(task):
            stalls = task[-1] == "d" and not os.path.exists("stalled")
            if stalls:
                os.mkdir("stalled")
            print("step", task[-1], flush=True)
            time.sleep(300 * stalls)
            return task.upper()
"""
TYPESCRIPT = {
    "package.json": '{"type": "module"}',
    "book.ts": """
        import { agent } from "fake-agents";

        export async function translate(chapters: string[], language: string) {
          const pages = [];
          for (const [number, chapter] of chapters.entries()) {
            if (!chapter.trim()) continue;
            const text = await agent.execute(`${language}: ${chapter}`);
            pages.push({ number, text });
          }
          return pages;
        }

        const pages = await translate([..."abc def"], "fr");
        console.log("result", pages.map((page) => page.text).join("|"));
    """,
    "node_modules/fake-agents/package.json": '{"type": "module", "main": "index.js"}',
    "node_modules/fake-agents/index.d.ts": "export const agent: { execute(task: string): Promise<string> };",
    "node_modules/fake-agents/index.js": """
        import { mkdirSync } from "node:fs";

        export const agent = {
          async execute(task) {
            const stalls = task.endsWith("d") && mkdirSync("stalled", { recursive: true });
            console.log("step", task.at(-1));
            if (stalls) await new Promise((resolve) => setTimeout(resolve, 300_000));
            return task.toUpperCase();
          },
        };
    """,
}
RESULT = r"^result FR: A\|FR: B\|FR: C\|FR: D\|FR: E\|FR: F$"


def scan(folder):
    return json.loads(ax_audit(folder, "--format", "json").stdout)


def fix_and_scan_clean(folder):
    assert len(scan(folder)["findings"]) == 1
    before = {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}
    done = ax_audit(folder, "fix")
    assert (done.returncode, b"1 finding patched, 0 left" in done.stderr) == (0, True), done.stderr
    assert before == {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}
    git_apply(folder, done.stdout)
    report = scan(folder)
    assert report["findings"] == []
    assert [(each["result"], each["reason"]) for each in report["runs"]] == [("pass", "own-checkpoint")]
    assert ax_audit(folder, "fix").stdout == b""


def drill(folder, *command):
    """A step prints as it starts, so the one that the kill lands in is the only one to repeat."""
    options = ["--step", r"step (\w)", "--interrupt-after", "4", "--max-repeated", "1", "--expect", RESULT]
    done = ax_audit(folder, "drill", *options, "--format", "json", "--", *command)
    assert (done.returncode, json.loads(done.stdout)["verdict"]) == (0, "resumes"), done.stdout
    assert list(folder.glob(".checkpoints/*")) == []


def test_python_is_patched_scans_clean_and_resumes(tmp_path):
    write(tmp_path / "app", PYTHON)
    write(tmp_path / "site", {"fake_agents.py": FAKE_AGENTS})
    fix_and_scan_clean(tmp_path / "app")
    drill(tmp_path / "app", "env", f"PYTHONPATH={tmp_path / 'site'}", sys.executable, "book.py")


def test_typescript_is_patched_scans_clean_compiles_and_resumes(tmp_path):
    write(tmp_path, TYPESCRIPT)
    fix_and_scan_clean(tmp_path)
    tsc(tmp_path, "--module", "nodenext", "book.ts")
    drill(tmp_path, node(), "book.js")


@pytest.mark.parametrize(
    ("name", "code"),
    [
        ("a.ts", "for (const t of tasks) await agent.execute(t)\n"),
        ("a.cjs", "exports.go = async (agent, tasks) => {\n  for (const t of tasks) await agent.execute(t);\n};\n"),
        (
            "a.py",
            "class Job:\n    async def go(self, tasks):\n        async for t in tasks:\n"
            "            self.done.append(await self.agent.execute(t))\n",
        ),
        (
            "a.py",
            "def go(agent, tasks, good, bad):\n    for t in tasks:\n        try:\n"
            "            reply = agent.execute(t)\n        except OSError:\n            bad.append(t)\n"
            "            continue\n        good.append(reply)\n",
        ),
    ],
)
def test_untyped_loops_scan_clean_once_patched(name, code, tmp_path):
    write(tmp_path, {name: code})
    fix_and_scan_clean(tmp_path)


def test_a_finding_that_is_left_keeps_its_advice(tmp_path):
    code = "def go(agent, tasks):\n    notes = ''\n    for t in tasks:\n        notes = agent.execute(t, notes)\n"
    write(tmp_path, {"a.py": code})
    done = ax_audit(tmp_path, "fix")
    assert (done.returncode, done.stdout) == (0, b"")
    assert b"left: a.py:3: carries other state: `notes` is carried" in done.stderr
    assert scan(tmp_path)["findings"][0]["fix"].encode() in done.stderr


def test_a_suppressed_finding_is_not_patched(tmp_path):
    comment = "// ax-audit-ignore:context-no-checkpoint-resume, cheap\n"
    write(tmp_path, {"a.ts": comment + "for (const t of tasks) await agent.execute(t)\n"})
    assert scan(tmp_path)["summary"]["suppressed"] == 1
    assert ax_audit(tmp_path, "fix").stdout == b""


def test_the_note_says_where_to_apply_a_patch_for_another_repository(tmp_path):
    write(tmp_path / "my app", {"a.ts": "for (const t of tasks) await agent.execute(t)\n"})
    run(tmp_path / "my app", "git", "init")
    done = ax_audit(tmp_path, "fix", "my app")
    assert b"`git -C 'my app' apply`" in done.stderr
    git_apply(tmp_path / "my app", done.stdout)


def test_a_missing_path_exits_2(tmp_path):
    done = ax_audit(tmp_path, "fix", "nowhere")
    assert (done.returncode, done.stdout, b"nowhere" in done.stderr) == (2, b"", True)


def test_a_loop_whose_iterator_takes_the_steps_is_left(tmp_path):
    code = """
        class Turns:
            def __iter__(self):
                return self

            def __next__(self):
                return self.agent.execute("go on")

        for reply in Turns():
            show(reply)
    """
    write(tmp_path, {"a.py": code})
    done = ax_audit(tmp_path, "fix")
    assert (done.stdout, b"left: a.py:8: its steps are not in its body" in done.stderr) == (b"", True)


def test_a_risky_loop_is_patched_only_on_request_and_with_its_risks(tmp_path):
    write(tmp_path, {"a.py": "def go(agent, tasks, db):\n    for t in tasks:\n        db.note(agent.execute(t))\n"})
    done = ax_audit(tmp_path, "fix")
    assert (done.stdout, b"--unsafe" in done.stderr) == (b"", True)
    done = ax_audit(tmp_path, "fix", "--unsafe")
    assert b"checkpoint.restore(t)" in done.stdout
    assert b"risk: a skipped pass would not repeat `" in done.stderr
