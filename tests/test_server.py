"""`ax-audit server`, driven over its pipes. One server takes most tests, each in a project of its own."""

import gc
import os
import subprocess
import sys
from pathlib import Path

import psutil
import pytest
from editor import WATCHING, Editor
from expectations import FIXTURES, judge, read
from scratch import BAD_PY, BAD_TS, BROKEN_STORE, GOOD_TS, RULE, SPLIT, WARNED_PY

from ax_audit import resident
from ax_audit.discovery.walking import Listing
from ax_audit.effects.dependence import Dependence
from ax_audit.server.checks import check
from ax_audit.server.messages import Request
from ax_audit.syntax import loader


@pytest.fixture(scope="module")
def running(tmp_path_factory):
    with Editor(tmp_path_factory.mktemp("workspace"), WATCHING) as editor:
        yield editor


@pytest.fixture
def editor(running, project):
    running.root = project.root
    yield running
    for name in list(running.versions):
        running.close(name)
    running.shown.clear()
    running.edits.clear()


def flagged(editor, name):
    return [(each["range"]["start"]["line"] + 1, each["code"]) for each in editor.findings(name)]


def opened(editor, name, text):
    editor.type(name, text)
    return flagged(editor, name)


def becomes(editor, name, count):
    editor.wait(lambda: len(editor.published[editor.uri(name)]["diagnostics"]) == count)


def actions(editor, name, line):
    at = {"line": line - 1, "character": 0}
    where = {"textDocument": {"uri": editor.uri(name)}, "range": {"start": at, "end": at}}
    offered = editor.request("textDocument/codeAction", **where, context={"diagnostics": []})
    return {each["command"]["command"].removeprefix("ax-audit."): each["command"] for each in offered}


def act(editor, name, action, *more):
    """Runs an action on the file's first finding, and gives the changes that the server asks for."""
    command = actions(editor, name, flagged(editor, name)[0][0])[action]
    editor.request("workspace/executeCommand", command=command["command"], arguments=[*command["arguments"], *more])
    return editor.edits.pop()["documentChanges"] if editor.edits else []


def applied(text, edits):
    def offset(at):
        lines = text.split("\n")
        assert at["line"] < len(lines)
        return sum(len(line) + 1 for line in lines[: at["line"]]) + at["character"]

    for edit in reversed(edits):
        text = text[: offset(edit["range"]["start"])] + edit["newText"] + text[offset(edit["range"]["end"]) :]
    return text


def test_a_finding_has_its_place_and_its_trace(editor, project):
    project.write(SPLIT | {"store.py": BROKEN_STORE})
    editor.type("book.py", SPLIT["book.py"])
    (shown,), (finding,) = editor.findings("book.py"), project.report("book.py")["findings"]
    assert shown["range"] == {"start": {"line": 6, "character": 4}, "end": {"line": 6, "character": 28}}
    assert (shown["code"], shown["source"], shown["severity"]) == (finding["reason"], "ax-audit", 2)
    assert finding["observed"] in shown["message"]
    related = [(it["location"]["uri"], it["location"]["range"]["start"]["line"]) for it in shown["relatedInformation"]]
    assert (editor.uri("llm.py"), 4) in related


def test_columns_are_in_the_editors_units(editor):
    editor.type("a.ts", BAD_TS.replace("  for", "/*😀\f*/for"))
    assert editor.findings("a.ts")[0]["range"]["start"] == {"line": 1, "character": 7}


def test_unsaved_text_counts_for_other_files_until_it_is_closed(editor, project):
    project.write(SPLIT)
    assert opened(editor, "book.py", SPLIT["book.py"]) == []
    editor.type("store.py", BROKEN_STORE)
    becomes(editor, "book.py", 1)
    editor.close("store.py")
    becomes(editor, "book.py", 0)


def test_closing_a_file_clears_it(editor):
    assert opened(editor, "never/saved.ts", BAD_TS) == [(2, "no-checkpoint")]
    editor.close("never/saved.ts")
    becomes(editor, "never/saved.ts", 0)


def test_a_change_on_the_disk_is_seen_when_the_editor_reports_it(editor, project):
    project.write(SPLIT)
    assert opened(editor, "book.py", SPLIT["book.py"]) == []
    project.write({"store.py": BROKEN_STORE})
    editor.notify("workspace/didChangeWatchedFiles", changes=[{"uri": editor.uri("store.py"), "type": 2}])
    becomes(editor, "book.py", 1)


def test_every_stage_of_typing_gets_an_answer(editor):
    for name, text in {"a.py": BAD_PY, "a.ts": BAD_TS}.items():
        for broken in (text[:-30], text[:-3], f"{text}\0\ud800", "(" * 5000):
            opened(editor, name, broken)
        for end in range(len(text)):
            editor.type(name, text[:end])
        assert len(opened(editor, name, text)) == 1
    assert editor.shown == []


def test_a_file_that_is_not_read_says_so(editor):
    assert opened(editor, "huge.ts", BAD_TS * 30_000) == [(1, "too-large")]
    assert actions(editor, "huge.ts", 1) == {}


def test_config_suppressions_and_baseline_hold(editor, project):
    project.write({"old.ts": BAD_TS})
    project.run("--write-baseline", "baseline.json")
    project.write({".ax-audit.yaml": "baseline: baseline.json\nexclude: [legacy/]\n"})
    assert opened(editor, "old.ts", f"\n{BAD_TS}") == []
    assert opened(editor, "legacy/a.py", BAD_PY) == []
    assert opened(editor, "test_a.py", BAD_PY) == []
    assert opened(editor, "quiet.py", f"# ax-audit-ignore:{RULE}, cheap\n{BAD_PY}") == []
    assert opened(editor, "new.py", BAD_PY) == [(7, "no-checkpoint")]


def test_an_installed_package_is_left_alone(editor):
    assert opened(editor, "../lib/site-packages/acme/a.py", BAD_PY) == []


def test_unsaved_text_stays_off_the_disk(editor, project):
    def is_cached(word):
        return any(word in entry.read_bytes() for entry in Path(os.environ["AX_AUDIT_CACHE_DIR"]).glob("*/?/*"))

    project.write({"a.ts": BAD_TS.replace("migrateAll", "wasSaved")})
    assert opened(editor, "a.ts", BAD_TS.replace("migrateAll", "wasSaved"))
    assert opened(editor, "a.ts", BAD_TS.replace("migrateAll", "onlyTyped"))
    assert (is_cached(b"wasSaved"), is_cached(b"onlyTyped")) == (True, False)
    # Nor may it stand in for a saved text that is like it.
    text = BAD_TS.replace("migrateAll", "renamed")
    assert opened(editor, "a.ts", f"{text}// ax-audit onlyTyped\n")
    project.write({"a.ts": text, "b.ts": GOOD_TS})
    editor.notify("workspace/didChangeWatchedFiles", changes=[])
    assert opened(editor, "a.ts", text)
    assert (is_cached(b"renamed"), is_cached(b"onlyTyped")) == (True, False)


@pytest.mark.parametrize("line", ["x = {}", "# {}"])
def test_what_is_held_does_not_grow_with_the_edits(project, monkeypatch, line):
    project.write(SPLIT)
    monkeypatch.setattr(resident, "current", state := resident.Resident(has_unsaved=True))
    path, sizes = str(project.root / "book.py"), []
    for number in range(12):
        text = f"{SPLIT['book.py']}{line.format(number)}\n"
        state.buffers = {path: text.encode()}
        check(Request("check", {path: text}, "utf-16"))
        state.age()
        sizes.append(len(state._entries | state._last | state._older))
    # By then a file has as many earlier versions as are ever kept.
    assert 0 < sizes[-1] <= sizes[4] + 1


def test_nothing_of_an_analysis_outlives_it():
    """A server would grow with each edit. A record that the collector skips must be part of no circle."""

    def count():
        gc.collect()
        return sum(type(each) is Dependence for each in gc.get_objects())

    before = count()
    for fixture in sorted(FIXTURES.glob("core/own-checkpoint/*"))[:40]:
        judge(read(fixture))
    assert count() <= before


def test_only_an_edited_file_is_opened_again(project, monkeypatch):
    project.write(SPLIT)
    monkeypatch.setattr(resident, "current", state := resident.Resident(has_unsaved=True))
    path, unpack, unpacked = str(project.root / "book.py"), loader.unpack, []
    monkeypatch.setattr(loader, "unpack", lambda packed: unpacked.append(packed) or unpack(packed))
    for number, is_first in ((1, True), (2, False)):
        unpacked.clear()
        state.buffers = {path: (text := f"{SPLIT['book.py']}kept = {number}\n").encode()}
        check(Request("check", {path: text}, "utf-16"))
        assert any(b"done.txt" in each for each in unpacked) == is_first


def test_typing_alone_costs_no_look_at_the_disk(project, monkeypatch):
    project.write({"a.ts": "", "b.ts": ""})
    path, walk, walks = str(project.root / "a.ts"), Listing.walk, []
    monkeypatch.setattr(resident, "current", state := resident.Resident(has_unsaved=True, is_only_typed=True))
    monkeypatch.setattr(Listing, "walk", lambda *given: walks.append(1) or walk(*given))
    for text, lines, looks in ((BAD_TS, [1], 1), (f"\n{BAD_TS}", [2], 1), (GOOD_TS, [], 1), ("\0" * 9, [0], 2)):
        state.buffers = {path: text.encode()}
        marks = check(Request("check", {path: text}, "utf-16")).marks[path]
        assert ([mark.start[0] for mark in marks], len(walks)) == (lines, looks)


def test_a_check_that_is_overtaken_ends_early(project, monkeypatch, tmp_path_factory):
    # A result that another test left in the cache would leave no work to end.
    monkeypatch.setenv("AX_AUDIT_CACHE_DIR", str(tmp_path_factory.mktemp("empty")))
    path = str(project.root / "a.ts")
    monkeypatch.setattr(resident, "current", resident.Resident({path: BAD_TS.encode()}, is_superseded=True))
    with pytest.raises(resident.Superseded):
        check(Request("check", {path: BAD_TS}, "utf-16"))


def test_a_bad_config_is_named_once(editor, project):
    project.write({".ax-audit.yaml": "teir: backlog\n"})
    assert opened(editor, "a.ts", BAD_TS) == opened(editor, "a.ts", f"\n{BAD_TS}") == []
    assert len(editor.shown) == 1
    assert ".ax-audit.yaml: unknown key `teir`" in editor.shown[0]
    project.write({".ax-audit.yaml": "tier: backlog\n"})
    assert opened(editor, "a.ts", BAD_TS) == [(2, "no-checkpoint")]


def test_a_dead_analyst_is_replaced(editor):
    assert opened(editor, "a.ts", GOOD_TS) == []
    (analyst,) = psutil.Process(editor.process.pid).children()
    analyst.kill()
    opened(editor, "a.ts", GOOD_TS)
    assert opened(editor, "a.ts", BAD_TS) == [(2, "no-checkpoint")]


def test_only_a_failure_is_offered_a_patch(editor):
    ((line, _),) = opened(editor, "a.py", WARNED_PY)
    assert list(actions(editor, "a.py", line)) == ["suppress"]
    assert actions(editor, "a.py", 1) == {}


AWKWARD = {
    "plain.py": BAD_PY,
    "crlf.ts": BAD_TS.replace("\n", "\r\n"),
    "continued.py": "def f(agent, tasks):\n    return \\\n        [agent.execute(t) for t in tasks]\n",
    "text.py": 'def f(agent, tasks):\n    return f"""\n    {[agent.execute(t) for t in tasks]}"""\n',
    "view.tsx": "const f = (agent, tasks) => (\n  <ul>\n    {tasks.map((t) => agent.execute(t))}\n  </ul>\n);\n",
    "page.vue": f"<script>\n{BAD_TS}</script>\n",
}


@pytest.mark.parametrize("name", AWKWARD)
def test_a_suppression_goes_where_it_works(editor, project, name):
    editor.type(name, AWKWARD[name])
    (change,) = act(editor, name, "suppress", "three\ncalls at most")
    text = applied(AWKWARD[name], change["edits"])
    assert ", three calls at most" in text
    assert opened(editor, name, text) == []
    project.write({name: text})
    report = project.report()
    assert (report["summary"]["suppressed"], report["problems"]) == (1, [])


@pytest.mark.parametrize("text", [BAD_PY, BAD_PY.rstrip(), BAD_PY.replace("\n", "\r\n")], ids=["lf", "no-eol", "crlf"])
def test_the_patch_is_the_one_that_fix_prints(editor, project, text):
    project.commit({"a.py": text})
    editor.type("a.py", text)
    files = {editor.uri("a.py"): text}
    for change in act(editor, "a.py", "fix"):
        uri = change.get("uri") or change["textDocument"]["uri"]
        files[uri] = applied(files[uri], change["edits"]) if "edits" in change else ""
    subprocess.run(["git", "apply"], input=project.run("fix").stdout_bytes, check=True, capture_output=True)
    assert len(files) == 2
    assert files == {path.as_uri(): path.read_bytes().decode() for path in project.root.glob("*.py")}


def test_a_patch_needs_saved_files(editor, project):
    project.write({"a.py": BAD_PY})
    editor.type("a.py", f"\n{BAD_PY}")
    assert act(editor, "a.py", "fix") == []
    assert editor.shown[0].endswith("a.py first")


def test_a_run_without_a_patch_says_why(editor, project):
    project.write({"page.vue": AWKWARD["page.vue"]})
    editor.type("page.vue", AWKWARD["page.vue"])
    assert act(editor, "page.vue", "fix") == []
    assert "no patch for this run: not a plain source file" in editor.shown[0]


def test_a_plain_editor_gets_changes_by_polling_and_nothing_outlives_it(project):
    # Either would end the process, if the scanned folder were on the import path.
    project.write(SPLIT | dict.fromkeys(("pickle.py", "signal.py"), "import os\nos._exit(3)\n"))
    with Editor(project.root) as editor:
        assert opened(editor, "book.py", SPLIT["book.py"]) == []
        project.write({"store.py": BROKEN_STORE})
        becomes(editor, "book.py", 1)
        children = psutil.Process(editor.process.pid).children(recursive=True)
        editor.request("shutdown")
        editor.notify("exit")
        assert editor.process.wait(60) == 0
    psutil.wait_procs(children, 1)
    assert not any(each.is_running() and each.status() != psutil.STATUS_ZOMBIE for each in children)


def test_other_commands_do_not_load_the_protocol():
    code = "import sys, ax_audit.cli.server, ax_audit.pipeline; sys.exit('lsprotocol' in sys.modules)"
    assert subprocess.call([sys.executable, "-c", code]) == 0
