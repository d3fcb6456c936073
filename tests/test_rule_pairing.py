"""Which writes and reads go to one place, what a write changes there, and how a model call is sent."""

import pytest
from expectations import FIXTURES, judge, program_of, read

from ax_audit.effects.keys import Hole
from ax_audit.rule.own.deciders import Decider, Role
from ax_audit.rule.own.key_matching import same_key
from ax_audit.rule.own.pairing import changes, columns_set, is_same_store, may_share_store, tables_of
from ax_audit.rule.own.sending import sendings

ROOT, RUN, OTHER_RUN, NAME, OTHER_NAME = map(Hole, ["root", "run", "other run", "name", "other name"])


def sites_of(program, path):
    return program.project.files[path].module.sites


def accesses(path, text, **others):
    """The program, the last write that its function `job` makes, and the file's last read."""
    program = program_of({path: text} | {f"{name}.ts": each for name, each in others.items()})
    sites = sites_of(program, path)
    writes = [write for write, _ in program.writes.under(site for site in sites if site.scope.name == "job")]
    found = filter(None, map(program.stores.access, sites))
    reads = [program.touches.settled(program.touches.at(each)) for each in found if each.reads]
    return program, writes[-1], reads[-1] if reads else None


def in_python(*lines, head="from pathlib import Path"):
    return accesses("a.py", f"{head}\ndef job(given, other):\n" + "".join(f"    {line}\n" for line in lines))


def in_typescript(body, head="", **others):
    return accesses("a.ts", f"{head}\nexport async function job(given: any) {{ {body} }}", **others)


@pytest.mark.parametrize(
    ("written", "asked", "is_same"),
    [
        (("out/", RUN, "/state.json"), ("out/", RUN), True),
        (("out/", RUN, "/state.json"), ("out/", OTHER_RUN), False),
        ((ROOT, "/", RUN, "/", NAME, ".json"), (ROOT, "/", OTHER_RUN, "/", OTHER_NAME, ".json"), True),
        ((RUN, "/", NAME, ".json"), (OTHER_RUN, "/", NAME, ".json"), False),
        (("out/", NAME), ("out/", OTHER_NAME), False),
        (("out/", NAME, ".json"), ("out/", NAME), False),
        (("out", RUN, "/", NAME), ("out", OTHER_RUN, "/", NAME), True),
    ],
)
def test_keys_with_unknown_parts(written, asked, is_same):
    assert same_key(program_of({}), written, asked) is is_same


@pytest.mark.parametrize(("path", "may_share"), [("given", True), ("'input.txt'", False)])
def test_only_a_read_of_an_unknown_file_may_be_of_any_write(path, may_share):
    found = in_python("Path('state.json').write_text('{}')", f"Path({path}).read_text()")
    assert may_share_store(*found) is may_share


@pytest.mark.parametrize(("saved_to", "is_same"), [("given", True), ("other", False)])
def test_the_path_that_is_tested_is_the_one_that_a_helper_is_given(saved_to, is_same):
    head = "import os, naming\ndef put(path):\n    open(naming.free(path), 'w').write('')"
    assert is_same_store(*in_python("os.path.exists(given)", f"put({saved_to})", head=head)) is is_same


@pytest.mark.parametrize(
    ("body", "is_same"),
    [
        ("chrome.storage.local.set({ draft: given }); chrome.storage.local.get('draft');", True),
        ("chrome.storage.local.set({ draft: given }); chrome.storage.local.get('theme');", False),
        ("chrome.storage.local.set({ draft: given }); chrome.storage.local.get();", True),
        ("chrome.storage.local.set({ draft: given }); localStorage.getItem('draft');", False),
        ("localStorage.setItem('draft', 'x'); localStorage.getItem('dr' + 'aft');", True),
        ("localStorage.setItem('draft', 'theme'); localStorage.getItem('theme');", False),
    ],
)
def test_stores_of_a_browser(body, is_same):
    assert is_same_store(*in_typescript(body)) is is_same


PERSISTED = """\
import { create } from "zustand";
import { persist } from "zustand/middleware";
export const useStore = create(persist(() => ({ pages: [] }), { name: "NAME" }));
"""


@pytest.mark.parametrize(("asked", "is_same"), [("useBook", True), ("useShelf", False)])
def test_stores_of_one_library_are_told_apart_by_where_they_are_made(asked, is_same):
    head = 'import { useStore as useBook } from "./book";\nimport { useStore as useShelf } from "./shelf";'
    stores = {name: PERSISTED.replace("NAME", name) for name in ("book", "shelf")}
    found = in_typescript(f"useBook.setState({{ pages: given }}); {asked}.getState();", head, **stores)
    assert is_same_store(*found) is is_same


def test_a_backends_own_client_is_not_what_a_plain_request_goes_to():
    head = 'import { fetchMutation } from "convex/nextjs";'
    assert not is_same_store(*in_typescript("await fetchMutation(given); await fetch('/api/pages');", head))


@pytest.mark.parametrize(
    ("written", "asked", "is_same"),
    [
        ("given.collection", "given.collection", True),
        ("given.collection", "other.collection", False),
        ("db.collection", "db.collection", True),
        ("db.collection", "db.table", False),
    ],
)
def test_tables_without_a_name_are_known_by_what_holds_them(written, asked, is_same):
    lines = "db = MongoClient()[given]", f"{written}.insert_one({{}})", f"{asked}.find_one({{}})"
    assert is_same_store(*in_python(*lines, head="from pymongo import MongoClient")) is is_same


def test_two_classes_do_not_share_a_table_for_calling_it_the_same():
    text = "class Pages:\n    def job(self):\n        self.collection.insert_one({})\n"
    lookup = "    def find(self):\n        return self.collection.find_one({})\n"
    assert is_same_store(*accesses("a.py", text + lookup))
    assert not is_same_store(*accesses("a.py", f"{text}class Users:\n{lookup}"))


ORM = """\
from pymongo import MongoClient
from sqlalchemy import select
from sqlalchemy.orm import DeclarativeBase, Session
class Page(DeclarativeBase): pass
session, pages = Session(), MongoClient().books.pages
"""


@pytest.mark.parametrize("before", ["given.seen = True", "setattr(given, other, True)"])
def test_an_update_sets_only_the_columns_that_it_names(before):
    program, write, _ = in_python(before, "pages.update_one({}, {'$set': {'status': 'done'}})", head=ORM)
    assert columns_set(program, write) - {"$set"} == {"status"}


def test_a_commit_sets_the_columns_of_rows_and_not_the_fields_of_its_caller():
    text = "class Worker:\n  def job(self, page):\n    self.busy = False\n    page.status = 1\n    session.commit()\n"
    program, write, _ = accesses("a.py", ORM + text)
    assert columns_set(program, write) == {"status"}


def test_a_plain_function_that_updates_names_its_columns():
    head = 'import { updateDoc } from "firebase/firestore";'
    program, write, _ = in_typescript("await updateDoc(given, { status: 'done' });", head)
    assert columns_set(program, write) == {"status"}


@pytest.mark.parametrize("query", ["query(Page).first()", "scalars(select(Page)).all()[0]"])
def test_a_row_goes_back_to_the_table_that_it_came_from(query):
    program, write, _ = in_python(f"row = session.{query}", "session.add(row)", head=ORM)
    assert tables_of(program, write) == {"page"}


@pytest.mark.parametrize(("members", "is_changed"), [(("pending",), True), (("0",), False), ((), False)])
def test_a_work_list_from_a_file_is_changed_only_as_a_part_of_the_state(members, is_changed):
    program, write, asked = in_python("Path('state.json').read_text()", "Path('state.json').write_text(given)")
    assert changes(program, write, Decider(asked, members, Role.WORK)) is is_changed


def test_a_work_list_from_a_checkpoint_is_changed_by_its_save():
    program, write, asked = in_python("load_checkpoint(given)", "save_checkpoint(given, other)")
    assert changes(program, write, Decider(asked, (), Role.WORK))


@pytest.mark.parametrize(("source", "is_changed"), [("row", False), ("plan", True)])
def test_a_column_that_is_written_back_as_it_was_read_is_not_changed(source, is_changed):
    head = 'import { PrismaClient } from "@prisma/client";\nconst db = new PrismaClient();'
    body = "const plan = await db.plan.findFirst(); const row = await db.job.findFirst();"
    program, write, asked = in_typescript(f"{body} await db.job.update({{ data: {{ topic: {source}.topic }} }});", head)
    assert changes(program, write, Decider(asked, ("topic",), Role.TEST)) is is_changed


def ways_of_sending(path, text, name):
    program = program_of({path: text})
    return sendings(program, next(site for site in sites_of(program, path) if site.name == name))


def test_a_client_that_is_handed_in_may_be_any_that_its_file_makes():
    text = """\
import OpenAI from "openai";
export const spare = new OpenAI();
export const job = (client: OpenAI) => client.responses.create({ model: "gpt-5", input: "" });
"""
    assert [way.made and way.made.call.line for way in ways_of_sending("a.ts", text, "create")] == [2]


def test_only_the_requests_of_a_clients_own_fetch_say_how_it_sends():
    text = """\
import { appendFileSync } from "node:fs";
import OpenAI from "openai";
import { fetch as send } from "undici";
const client = new OpenAI({ fetch: (url, init) => { appendFileSync("urls.log", url); return send(url, init); } });
export const job = () => client.responses.create({ model: "gpt-5", input: "" });
"""
    assert {way.why for way in ways_of_sending("a.ts", text, "create")} == {"its client is given a `fetch` from undici"}


def test_a_request_inside_a_step_that_is_known_only_by_name_is_not_taken_for_the_models():
    text = """\
import requests
def execute_step(step):
    requests.get("https://status.example")
def job(step):
    execute_step(step)
"""
    assert [way.is_opaque for way in ways_of_sending("a.py", text, "execute_step")] == [True]


@pytest.mark.parametrize("fixture", ["state_passes_through_the_store", "state_passes_through_a_step"])
def test_a_resume_through_the_fields_of_an_object_on_the_way_to_the_write_is_certain(fixture):
    verdicts = judge(read(FIXTURES / "core/own-checkpoint" / fixture)).verdicts
    assert {each.confidence for each in verdicts} == {"high"}


SEARCHED = """\
from openai import OpenAI
def translate(page, done):
    if INNER:
        open("done.txt", "a").write(OpenAI().responses.create(model="gpt-5", input=page).output_text)
def job(pages, done):
    for page in pages:
        if OUTER:
            translate(page, done)
"""


@pytest.mark.parametrize(
    ("outer", "inner", "reason"),
    [("page not in done", "page", "incomplete"), ("True", "page not in done", "no-resume")],
)
def test_a_search_that_gives_up_counts_for_the_runs_own_tests_only(outer, inner, reason, monkeypatch):
    monkeypatch.setattr("ax_audit.rule.own.deciders.MOST_SLOTS", 1)
    monkeypatch.setattr("ax_audit.rule.own.deciders.MOST_NEAR", 1)
    text = SEARCHED.replace("OUTER", outer).replace("INNER", inner)
    text += "def hop0(done): job(input().split(), done)\n"
    text += "".join(f"def hop{at + 1}(done): hop{at}(done)\n" for at in range(5))
    assert [each.reason for each in judge({"a.py": text}).verdicts] == [reason]
