"""Ways in which other linters have hurt their users. Those of the output formats are tested with the formats."""

import json
import os
from pathlib import Path

import pytest
import yaml
from scratch import BAD_PY, BAD_TS, BROKEN_STORE, CHECKOUT, RULE, SPLIT, Scratch

ESCAPE = "\x1b["


def test_named_files_do_not_slip_past_excludes(project):
    project.write({"old/a.ts": BAD_TS, "fixtures/b.ts": BAD_TS, "c.ts": BAD_TS, ".ax-audit.yaml": "exclude: [old/]"})
    named = ("old/a.ts", "fixtures/b.ts", "c.ts")
    assert project.flagged(*named) == ["c.ts:2"]
    notes = project.run(*named).stderr
    assert "left out old/a.ts: excluded" in notes
    assert "left out fixtures/b.ts: test code" in notes
    assert "c.ts" not in notes


@pytest.mark.parametrize("above", ["build", "tests", "fixtures", "node_modules"])
def test_folders_above_the_project_exclude_nothing(project, monkeypatch, above):
    checkout = Scratch(project.root.parent / above)
    checkout.write({"app/package.json": "{}", "app/a.ts": BAD_TS})
    monkeypatch.chdir(checkout.root.parent)
    assert checkout.flagged(f"{above}/app", "--exclude", above) == [f"{above}/app/a.ts:2"]
    monkeypatch.chdir(checkout.root / "app")
    assert checkout.flagged("a.ts", "--exclude", above) == ["a.ts:2"]


def test_each_file_alone_gets_the_findings_of_the_whole_scan(project):
    files = SPLIT | {"a.ts": BAD_TS, "notes.py": "from llm import ask\nfor line in open('in'):\n    ask(line)\n"}
    project.write(files)
    whole = project.report()
    alone = [project.report(name) for name in sorted(files)]
    assert [finding["file"] for finding in whole["findings"]] == ["a.ts", "notes.py"]
    # A rank is among the findings of one scan.
    assert [each for report in alone for each in report["findings"]] == [it | {"rank": 1} for it in whole["findings"]]
    assert [run for report in alone for run in report["runs"]] == whole["runs"]


def test_hooks_are_serial():
    hooks = yaml.safe_load((CHECKOUT / ".pre-commit-hooks.yaml").read_text())
    assert {hook["id"]: hook["require_serial"] for hook in hooks} == {"ax-audit": True, "ax-audit-new": True}


def test_a_missing_path_exits_2(project):
    project.write({"a.ts": BAD_TS})
    assert "gone.ts: no such file" in project.error("a.ts", "gone.ts")


@pytest.mark.parametrize("arguments", [["README.md"], ["--exclude", "*.ts"], ["a.ts", "--exclude", "a.ts"]])
def test_nothing_to_scan_is_said_and_exits_0(project, arguments):
    project.write({"a.ts": BAD_TS, "README.md": "Hello"})
    result = project.run(*arguments)
    assert result.exit_code == 0
    assert "nothing to scan" in result.stderr


@pytest.mark.parametrize("name", ["text", "concise", "sarif", "github", "gitlab", "markdown", "html"])
def test_the_number_of_files_read_is_always_printed(project, name):
    project.write({"a.ts": "", "b.py": ""})
    assert "2 files" in project.run("--format", name).output
    assert "2 files" in project.run("--format", name, "--output", "out").stderr


@pytest.mark.parametrize("name", ["text", "json", "sarif"])
def test_unread_files_are_named_and_can_fail_the_run(project, name):
    project.write({"huge.py": "x = 1\n" * 400_000, "video.ts": b"G@\x00\x10" + bytes(range(256)) * 8})
    result = project.run("--format", name)
    assert result.exit_code == 0
    assert all(word in result.stdout for word in ("huge.py", "2 MB", "video.ts", "binary"))
    assert project.run("--format", name, "--fail-on-unread").exit_code == 1
    project.write({"a.ts": BAD_TS})
    assert project.flagged() == ["a.ts:2"]


def test_a_baseline_survives_moved_lines_layout_and_edits_to_the_body(project):
    project.write({"a.ts": BAD_TS})
    project.run("--write-baseline", "base.json")
    before = Path("base.json").read_bytes()
    edited = "for (const t  of tasks) {\n    console.log(t);\n    await agent.execute(t, 1);\n  }"
    project.write({"a.ts": "// Moved.\n\n" + BAD_TS.replace("for (const t of tasks) await agent.execute(t);", edited)})
    assert [(it["line"], it["baselined"]) for it in project.report("--baseline", "base.json")["findings"]] == [
        (4, True)
    ]
    project.run("--write-baseline", "base.json")
    assert Path("base.json").read_bytes() == before


def test_a_baseline_tells_duplicates_apart(project):
    project.write({"a.ts": BAD_TS})
    project.run("--write-baseline", "base.json")
    first, loop, last = BAD_TS.splitlines(keepends=True)
    project.write({"a.ts": first + loop + loop + last})
    assert project.flagged("--baseline", "base.json") == ["a.ts:3"]


def test_a_baseline_has_one_sorted_entry_a_line(project):
    project.write(dict.fromkeys(("c.ts", "a.ts", "b.ts"), BAD_TS))
    project.run("--write-baseline", "base.json")
    _, *entries, version, _ = Path("base.json").read_text().splitlines()
    assert [json.loads(line.partition(":")[2].rstrip(","))["file"] for line in entries] == ["a.ts", "b.ts", "c.ts"]
    assert version.strip() == '"version": 1'


def test_stale_entries_are_reported_and_a_partial_scan_keeps_the_rest(project):
    project.write({"a.ts": BAD_TS, "b.ts": BAD_TS})
    project.run("--write-baseline", "base.json")
    project.write({"a.ts": "", "b.ts": ""})
    notes = project.run("a.ts", "--baseline", "base.json").stderr
    assert "stale baseline entry: a.ts" in notes
    assert "b.ts" not in notes
    project.run("a.ts", "--write-baseline", "base.json")
    assert "a.ts" not in Path("base.json").read_text()
    assert "b.ts" in Path("base.json").read_text()


def test_diff_finds_a_checkpoint_removed_in_another_file_and_touches_nothing(project):
    project.commit(SPLIT | {"old.ts": BAD_TS})
    project.write({"store.py": BROKEN_STORE})

    def snapshot():
        return {path: (path.stat().st_mtime_ns, path.is_file() and path.read_bytes()) for path in Path().rglob("*")}

    before = snapshot()
    assert project.flagged("--diff", "HEAD") == ["book.py:7"]
    assert snapshot() == before


@pytest.mark.parametrize("branches", ["--single-branch", "--no-single-branch"])
def test_diff_in_a_shallow_clone_names_fetch_depth(project, branches):
    project.commit({})
    project.git("checkout", "-qb", "feature")
    project.commit({"a.ts": BAD_TS})
    project.git("clone", "-q", "--depth=1", branches, project.root.as_uri(), "../clone")
    assert "fetch-depth: 0" in project.error("../clone", "--diff", "origin/main")


def test_diff_refuses_a_merge_base_that_a_shallow_clone_gets_wrong(project):
    project.commit({"1": ""})
    project.git("branch", "side")
    project.commit({"2": ""})
    project.git("checkout", "-qb", "feature")
    project.commit({"3": ""})
    boundary = project.git("rev-parse", "HEAD")
    project.git("checkout", "-q", "side")
    project.commit({"4": ""})
    project.git("checkout", "-q", "main")
    project.commit({"5": ""})
    project.git("checkout", "-q", "feature")
    project.git("merge", "-q", "--no-edit", "side")
    true_base = project.git("merge-base", "HEAD", "main")
    project.write({".git/shallow": f"{boundary}\n"})
    assert project.git("merge-base", "HEAD", "main") != true_base
    assert "fetch-depth: 0" in project.error("--diff", "main")


@pytest.mark.parametrize(
    ("line", "note"),
    [
        (f"// Do not add ax-audit-ignore:{RULE}, here", None),
        (f'const text = "// ax-audit-ignore:{RULE}, in a string";', None),
        ("// ax-audit flags this: see the docs", None),
        (f"// ax-audit-ignore:a11y-no-label, {RULE}", None),
        ("// ax-audit-ignore:context-no-compaction, another rule", None),
        ("// ax-audit-ignore", "malformed"),
        ("// ax-audit-ignore:, everything", "malformed"),
        (f"// ax-audit-ignore {RULE}", "malformed"),
        (f"// ax-audit-ingore:{RULE}, why", "malformed"),
        (f"// ax-audit: ignore {RULE}", "malformed"),
        ("// ax-audit-ignore:context-no-checkpoint, why", f"did you mean `{RULE}`"),
        ("// ax-audit-ignore:no-checkpoint, why", f"did you mean `{RULE}`"),
        (f"// ax-audit-ignore-next-line:{RULE}, above the function", "unused"),
    ],
)
def test_only_a_real_directive_for_this_rule_suppresses(project, line, note):
    project.write({"a.ts": f"{line}\n{BAD_TS}"})
    result = project.run()
    assert result.exit_code == 1
    assert (note in result.stderr and "a.ts:1" in result.stderr) if note else not result.stderr


@pytest.mark.parametrize(
    ("flag", "environment", "colored"),
    [
        ("auto", {}, False),
        ("auto", {"FORCE_COLOR": "1"}, True),
        ("auto", {"FORCE_COLOR": "0"}, False),
        ("auto", {"FORCE_COLOR": "1", "NO_COLOR": "1"}, False),
        ("always", {"NO_COLOR": "1"}, True),
        ("never", {"FORCE_COLOR": "1"}, False),
    ],
)
def test_the_flag_outranks_the_environment_for_color(project, flag, environment, colored):
    project.write({"a.ts": BAD_TS})
    assert (ESCAPE in project.run("--color", flag, env=environment).stdout) is colored


def test_a_terminal_gets_the_same_format_in_color_unless_told_not_to(project):
    pty = pytest.importorskip("pty")
    project.write({"a.ts": BAD_TS})

    def on_terminal(**environment):
        ours, theirs = pty.openpty()
        project.spawn(stdout=theirs, env={"TERM": "xterm", **environment})
        os.close(theirs)
        with open(ours, "rb", buffering=0) as screen:
            return screen.read(65536).decode().replace("\r\n", "\n")

    assert ESCAPE in on_terminal()
    assert on_terminal(NO_COLOR="1") == project.run().stdout


@pytest.mark.parametrize("name", ["json", "sarif", "github", "gitlab", "markdown", "html"])
def test_machine_formats_have_no_color_and_no_notes(project, name):
    project.write({"a.ts": BAD_TS, "b.ts": f"// ax-audit-ignore:{RULE}, why\n"})
    result = project.run("--format", name, "--color", "always")
    assert result.exit_code == 1
    assert "a.ts" in result.stdout
    assert ESCAPE not in result.stdout
    assert "note: b.ts:1: unused suppression" in result.stderr
    assert "note: b.ts:1" not in result.stdout


@pytest.mark.parametrize(("source", "code"), [(BAD_TS, 1), ("", 0)])
def test_a_closed_pipe_ends_quietly_and_keeps_the_exit_code(project, source, code):
    project.write({"a.ts": source})
    reader, writer = os.pipe()
    os.close(reader)
    done = project.spawn(stdout=writer)
    os.close(writer)
    assert (done.returncode, done.stderr) == (code, b"")


@pytest.mark.parametrize(
    "saved",
    [
        f"# café\n{BAD_PY}".encode("utf-8-sig"),
        f"# café\n{BAD_PY}".encode("utf-16"),
        f"# café\n{BAD_PY}".replace("\n", "\r\n").encode("cp1252"),
        f"# coding: shift_jis 翻訳\n{BAD_PY}".encode("shift_jis"),
    ],
    ids=["byte order mark", "utf-16", "windows", "coding line"],
)
def test_sources_are_read_as_they_were_saved(project, saved):
    project.write({"a.py": saved})
    assert project.flagged() == ["a.py:8"]


def test_columns_count_characters(project):
    project.write({"a.ts": BAD_TS.replace("  for", "/* 翻訳 */ for")})
    assert project.report()["findings"][0]["column"] == 10


def test_a_narrow_console_gets_escapes_and_files_get_utf8(project):
    project.write({"翻é.ts": BAD_TS})
    narrow = {"PYTHONIOENCODING": "cp1252"}
    done = project.spawn(env=narrow)
    assert (done.returncode, done.stderr) == (1, b"")
    assert "\\u7ffbé.ts" in done.stdout.decode("cp1252")
    assert json.loads(project.spawn("--format", "json", env=narrow).stdout)["findings"][0]["file"] == "翻é.ts"
    project.spawn("--output", "out.txt", env=narrow)
    assert "翻é.ts" in Path("out.txt").read_text(encoding="utf-8")
