"""What a scan with a warm cache does again, and what it does not."""

import os
import subprocess
import sys
import time

import pytest
from expectations import FIXTURES, read
from scratch import BAD_PY, BAD_TS, BROKEN_STORE, GOOD_TS, RULE, SPLIT

from ax_audit import analysis, judging
from ax_audit.catalog import basis
from ax_audit.discovery import reading, stamps
from ax_audit.syntax import loader

CONCISE = ("--format", "concise")
HOOK = (*CONCISE, "--diff", "HEAD", "--tracked-only")
TWO_GROUPS = SPLIT | {"store.py": BROKEN_STORE, "tasks.ts": BAD_TS, "test_book.py": "from book import translate\n"}


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("AX_AUDIT_CACHE_DIR", str(tmp_path / "cache"))
    return tmp_path / "cache"


@pytest.fixture
def judged(project, monkeypatch):
    """Scans, checks the output against a scan with no cache, and gives the files that had to be judged."""
    result, paths = judging._result, []
    monkeypatch.setattr(judging, "_result", lambda *given: paths.append(given[-1].path) or result(*given))

    def scan(*arguments):
        cold = project.run("--no-cache", *(arguments or CONCISE))
        paths.clear()
        warm = project.run(*(arguments or CONCISE))
        assert (warm.exit_code, warm.output) == (cold.exit_code, cold.output)
        assert warm.exit_code in (0, 1), warm.output
        return sorted(paths)

    return scan


def settle(project):
    """Waits until each file is old enough for its stamp to count."""
    while not all(stamps.stamp_of(str(path)) for path in project.root.glob("*.*")):
        time.sleep(0.05)


@pytest.mark.parametrize(
    ("change", "again"),
    [
        ({}, []),
        ({"README.md": "# Book\n"}, []),
        ({"test_book.py": "from book import translate\nimport store\n"}, []),
        ({"test_more.py": "from llm import ask\n"}, []),
        ({"unrelated.py": "print(1)\n"}, []),
        ({"package.json": '{"name": "book"}'}, []),
        ({".ax-audit.yaml": "tier: release-blocker\n"}, []),
        ({"tasks.ts": GOOD_TS}, ["tasks.ts"]),
        ({"store.py": f"\n{BROKEN_STORE}"}, []),
        ({"store.py": f"{BROKEN_STORE}x = 1\n"}, sorted(SPLIT)),
        ({".ax-audit.yaml": "steps: [record]\n"}, [*sorted(SPLIT), "tasks.ts"]),
    ],
)
def test_only_a_group_that_a_change_can_affect_is_judged_again(project, judged, change, again):
    project.write(TWO_GROUPS)
    assert judged() == [*sorted(SPLIT), "tasks.ts"]
    project.write(change)
    assert judged() == again


def test_scans_of_other_files_and_formats_share_their_results(project, judged):
    project.write(TWO_GROUPS)
    assert judged(*CONCISE, "book.py") == ["book.py"]
    assert judged() == ["llm.py", "store.py", "tasks.ts"]
    assert judged("--format", "json") == ["test_book.py"]
    project.write({"test_book.py": f"from book import translate\n{BAD_PY}"})
    assert judged("--format", "json") == ["test_book.py"]


def test_both_sides_of_a_diff_are_reused(project, judged):
    project.commit(TWO_GROUPS)
    assert judged(*HOOK) == [*sorted(SPLIT), "tasks.ts"]
    project.write({"store.py": f"x = 1\n{BROKEN_STORE}"})
    assert judged(*HOOK) == sorted(SPLIT)
    project.commit({})
    assert judged(*HOOK) == []
    project.write({"tasks.ts": f"let x;\n{BAD_TS}"})
    assert judged(*HOOK) == ["tasks.ts"]


RUNNING = "    for chapter in chapters:\n"
STEP = "messages=[chapter])\n"
TS_STEP = "await agent.execute(t);\n"


@pytest.mark.parametrize(
    ("path", "old", "new", "is_judged"),
    [
        ("a.py", RUNNING, f"    # One by one.\n\n{RUNNING}", False),
        ("a.py", RUNNING, f'    """Translates."""\n{RUNNING}', False),
        ("a.py", RUNNING, f"    count = len(chapters)\n{RUNNING}", False),
        ("a.py", RUNNING, f"{RUNNING}        logger.info('next')\n", False),
        ("a.py", STEP, f"{STEP}        print('done')\n", True),
        ("a.py", RUNNING, f"    # ax-audit-ignore-next-line:{RULE}, cheap\n{RUNNING}", False),
        ("a.ts", "  for", "  const x = String(tasks);\n  console.log('go');\n      for", False),
        ("a.py", RUNNING, f"    count = len(chapters)\n{RUNNING}        print(count)\n", True),
        ("a.py", RUNNING, f"    count = measure(chapters)\n{RUNNING}", True),
        ("a.py", RUNNING, f"    # INSERT it\n{RUNNING}", True),
        ("a.py", STEP, f"{STEP}        print(chapter)\n", True),
        ("a.py", STEP, f"{STEP}        print('done', file=log)\n", True),
        ("a.py", '"m"', '"n"', True),
        ("a.ts", TS_STEP, "agent.execute(t);\n", True),
        ("a.ts", TS_STEP, f"\n{TS_STEP}const late = await pending;\n", True),
    ],
)
def test_an_edit_that_leaves_the_facts_alone_costs_no_analysis(project, judged, path, old, new, is_judged):
    files = {"a.py": BAD_PY, "a.ts": BAD_TS}
    project.commit(files)
    judged(*HOOK)
    assert old in files[path]
    project.write({path: files[path].replace(old, new)})
    assert judged("--format", "json") == [path] * is_judged
    assert judged(*HOOK) == judged(*CONCISE, path) == []


def test_the_wording_of_a_log_may_change(project, judged):
    for words, again in (("got", ["a.py"]), ("has now got", [])):
        project.write({"a.py": f"{BAD_PY}        log.info(f'{words} {{size(chapter)}}')\n"})
        assert judged() == again


def test_a_deep_expression_can_be_compared(project, judged):
    deep = "(a + b - " * 60 + "c" + " + d - e)" * 60
    for comment, again in (("", ["a.py"]), ("# deep\n", [])):
        project.write({"a.py": f"{comment}{BAD_PY}x = {deep}\n"})
        assert judged() == again


def test_a_word_in_a_comment_that_decides_an_import_is_seen(project, judged):
    project.write({"loop.py": LOOP_PY.format("litellm", "completion, cost", "completion")})
    for comment, flagged in (("", ["loop.py:3"]), ("# cost\n", [])):
        project.write({"litellm.py": f"import loop\ndef completion(x):\n    return x\n{comment}"})
        judged()
        assert project.flagged() == flagged


def test_other_code_or_rules_share_nothing(project, judged, monkeypatch):
    project.write({"tasks.ts": BAD_TS})
    judged()
    monkeypatch.setattr(basis, "code_version", lambda: "another")
    assert judged() == ["tasks.ts"]


LOOP_TS = "import { hum } from 'app/x';\nexport async function all(xs) {\n  for (const x of xs) await hum(x);\n}\n"
ASK_TS = "import OpenAI from 'openai';\nexport const hum = (x) => new OpenAI().responses.create(x);\n"
LOOP_PY = "from {0} import {1}\ndef every(xs):\n    for x in xs:\n        {2}(x)\n"
PACKAGE = {"loop.py": "import openai\n" + LOOP_PY.format("app", "tools", "tools.llm.ask"), "app/tools/__init__.py": ""}
ACME = "{name: acme, title: Acme, language: python, modules: [acme], checked: acme 1, steps: [{call: [%s]}]}"
# The files before, and a change to files other than loop.py or loop.ts that takes its finding away or brings one.
FROM_AFAR = {
    "a bundler's alias": (
        {"loop.ts": LOOP_TS, "src/x.ts": ASK_TS, "vite.config.ts": "import 'vite'; f({alias: {'app': 'src'}})"},
        {"vite.config.ts": "import 'vite'; f({alias: {'app': 'old'}})"},
    ),
    "a module that hides a library": (
        {"loop.py": LOOP_PY.format("litellm", "completion", "completion"), "litellm.py": "x = 1\n"},
        {"litellm.py": "def completion(x):\n    return x\n"},
    ),
    "a submodule that no file imports": (
        PACKAGE,
        {"app/tools/llm.py": SPLIT["llm.py"]},
    ),
    "an edit to that submodule": (
        PACKAGE | {"app/tools/llm.py": "x = 1\n"},
        {"app/tools/llm.py": SPLIT["llm.py"]},
    ),
    "a test that is imported": (
        {"loop.py": LOOP_PY.format("fixtures.x", "agent", "agent.execute"), "fixtures/x.py": "agent = make()\n"},
        {"fixtures/x.py": "import sqlite3\nagent = sqlite3.connect('a')\n"},
    ),
    "a team's library": (
        {
            "loop.py": LOOP_PY.format("acme", "hum", "hum"),
            ".ax-audit.yaml": "libraries: [a.yaml]",
            "a.yaml": ACME % "x",
        },
        {"a.yaml": ACME % "hum"},
    ),
}


@pytest.mark.parametrize("name", FROM_AFAR)
def test_a_change_from_afar_is_seen(project, judged, name):
    files, change = FROM_AFAR[name]
    project.write(files)
    judged()
    before = project.flagged()
    project.write(change)
    judged()
    assert project.flagged() != before


@pytest.mark.parametrize(
    ("fixture", "other"),
    [
        ("warnings/resumes-cancelled/orm_not_completed_ts", "cancel.ts"),
        ("libraries/python-claude-agent-sdk/defer_resumed_elsewhere", "approve.py"),
        ("libraries/typescript-ai-sdk/resume_served", "app/api/chat/[id]/stream/route.ts"),
    ],
)
@pytest.mark.parametrize("order", [1, -1], ids=["emptied", "filled"])
def test_a_verdict_that_rests_on_another_group_follows_it(project, judged, fixture, other, order):
    files, runs = read(FIXTURES / fixture), []
    for text in (files[other], "")[::order]:
        project.write(files | {other: text})
        judged()
        runs.append([run for run in project.report()["runs"] if run["file"] != other])
    assert runs[0] != runs[1]


def test_a_broken_manifest_is_named_each_time(project, judged):
    project.write({"loop.ts": LOOP_TS, "tasks.ts": BAD_TS, "tsconfig.json": "{"})
    judged()
    project.write({"tasks.ts": GOOD_TS})
    judged()
    assert "tsconfig.json:1: unread" in project.run(*CONCISE).output


def test_a_mishap_is_not_kept(project, judged, monkeypatch):
    project.write({"tasks.ts": BAD_TS})
    with monkeypatch.context() as patch:
        patch.setattr(loader, "perform", lambda *_: loader.pack(loader.unread("out-of-memory", "no memory")))
        assert "no memory" in project.run(*CONCISE).output
    with monkeypatch.context() as patch:
        patch.setattr(judging.Judge, "module", lambda *_: 1 / 0)
        assert "internal-error" in project.run(*CONCISE).output
    assert judged() == ["tasks.ts"]


needs_stamps = pytest.mark.skipif(sys.platform == "win32", reason="Windows keeps no time of the last change")


@needs_stamps
def test_unchanged_files_are_not_read(project, monkeypatch):
    project.commit(TWO_GROUPS)
    settle(project)
    first, on_disk, opened = project.run(*HOOK).output, reading._on_disk, []
    monkeypatch.setattr(reading, "_on_disk", lambda absolute, path: opened.append(path) or on_disk(absolute, path))
    assert (project.run(*HOOK).output, opened) == (first, [])
    project.write({"test_book.py": "import book\n"})
    project.run(*CONCISE)
    assert opened == ["test_book.py"]


@pytest.mark.parametrize("is_settled", [False, True])
def test_an_edit_that_keeps_size_and_time_is_seen(project, is_settled):
    project.write({"a.ts": BAD_TS})
    if is_settled:
        settle(project)
    assert project.flagged() == ["a.ts:2"]
    was = os.stat("a.ts")
    project.write({"a.ts": BAD_TS.replace("agent.execute", "lines.include")})
    os.utime("a.ts", ns=(was.st_atime_ns, was.st_mtime_ns))
    if is_settled:
        settle(project)
    assert (os.stat("a.ts").st_size, project.flagged()) == (was.st_size, [])


def test_a_young_stamp_does_not_count(project, monkeypatch):
    monkeypatch.setattr(time, "time_ns", lambda: os.stat("package.json").st_ctime_ns + 10**7)
    assert stamps.stamp_of("package.json") is None


@needs_stamps
def test_an_edit_during_a_scan_spoils_no_later_one(project, judged, monkeypatch):
    project.write({"tasks.ts": BAD_TS, "other.ts": ""})
    settle(project)
    project.run(*CONCISE, "other.ts")
    texts = analysis.Texts
    with monkeypatch.context() as patch:
        patch.setattr(analysis, "Texts", lambda files: project.write({"tasks.ts": GOOD_TS}) or texts(files))
        assert project.run(*CONCISE).exit_code == 0
    project.write({"tasks.ts": BAD_TS})
    assert judged() == ["tasks.ts"]


@pytest.mark.parametrize("damage", [lambda data: data[: len(data) // 2], lambda data: data.replace(b"book", b"look")])
def test_damage_to_any_entry_only_costs_time(project, judged, folder, damage):
    project.write(TWO_GROUPS)
    settle(project)
    judged()
    for number, entry in enumerate(sorted(folder.glob("*/?/*"))):
        entry.write_bytes(damage(entry.read_bytes()))
        project.write({"tasks.ts": BAD_TS + "\n" * number})
        judged()


def test_parallel_scans_agree_and_then_need_no_analysis(project):
    project.commit(TWO_GROUPS)
    expected = project.run("--no-cache", *HOOK).stdout_bytes
    command = [sys.executable, "-m", "ax_audit", *HOOK]
    scans = [subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) for _ in range(3)]
    assert [each.communicate(timeout=120)[0] for each in scans] == [expected] * 3
    imported = project.spawn(*HOOK, env={"PYTHONPROFILEIMPORTTIME": "1"}, text=True).stderr
    assert "ax_audit.analysis" in imported
    assert not any(part in imported for part in ("ax_audit.resolve", "ax_audit.rule"))
