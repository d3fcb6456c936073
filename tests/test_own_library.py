"""A team takes the manual's example of a library file from no finding, to the right ones, to a pass."""

import re

import pytest
from scratch import CHECKOUT

PAGE = (CHECKOUT / "docs/adding-a-library.md").read_text(encoding="utf-8")
LIBRARY = re.search(r"```yaml\n(.*?)```", PAGE, re.DOTALL)[1]
CONFIG = {".ax-audit.yaml": re.search(r"echo '(libraries: .*)' >>", PAGE)[1]}

# `«before|after»` is what the team changes on the advice of a finding.
PYTHON = {
    "acme.yaml": LIBRARY,
    "gateway.py": """\
from acme import Relay, Shelf

relay, shelf = Relay(), Shelf("digests")


def digest(tickets):
    for ticket in tickets:
        «print(relay.submit(ticket.text))|if not shelf.has(ticket.id):
            shelf.put(ticket.id, relay.submit(ticket.text))»
""",
    "desk.py": """\
from acme.desk import Clerk, DiskJournal, MemoryJournal


def triage(ticket, lookup):
    clerk = Clerk(skills=[lookup], rounds=20, journal=«MemoryJournal()|DiskJournal("runs")»)
    return «|clerk.resume(ticket.id) or »clerk.handle(ticket.text)
""",
    "nightly.py": """\
from acme import Relay
from acme.conveyor import flow, stage


«|@stage(retries=2)»
def label(ticket):
    return Relay().submit(ticket.text)


@flow
def nightly(tickets):
    for ticket in tickets:
        label(ticket)
""",
    "weekly.py": """\
from acme import Relay, conveyor


def weekly(context: conveyor.Context, tickets):
    for ticket in tickets:
        «Relay().submit(ticket.text)|context.stage(ticket.id, lambda: Relay().submit(ticket.text))»


conveyor.flow("weekly", weekly)
""",
}
TYPESCRIPT = {
    "acme.yaml": LIBRARY.replace("language: python", "language: typescript").replace("[acme]", '["@acme/sdk"]'),
    "gateway.ts": """\
import { Relay, Shelf } from "@acme/sdk";

const relay = new Relay();
const shelf = new Shelf("digests");

export async function digest(tickets: Ticket[]) {
  for (const ticket of tickets) {
    «console.log(await relay.submit(ticket.text));|if (await shelf.has(ticket.id)) continue;
    await shelf.put(ticket.id, await relay.submit(ticket.text));»
  }
}
""",
    "desk.ts": """\
import { Clerk, DiskJournal, MemoryJournal } from "@acme/sdk/desk";

export async function triage(ticket: Ticket, lookup: Skill) {
  const journal = new «MemoryJournal()|DiskJournal("runs")»;
  const clerk = new Clerk({ skills: [lookup], rounds: 20, journal });
  return «|(await clerk.resume(ticket.id)) ?? »clerk.handle(ticket.text);
}
""",
    "nightly.ts": """\
import { Relay } from "@acme/sdk";
import { flow, stage } from "@acme/sdk/conveyor";

export class Nightly {
  «|@stage({ retries: 2 })»
  async label(ticket: Ticket) {
    return new Relay().submit(ticket.text);
  }

  @flow()
  async run(tickets: Ticket[]) {
    for (const ticket of tickets) await this.label(ticket);
  }
}
""",
    "weekly.ts": """\
import { Relay, conveyor } from "@acme/sdk";

const relay = new Relay();

export const weekly = conveyor.flow("weekly", async (context, tickets: Ticket[]) => {
  for (const ticket of tickets) {
    await «relay.submit(ticket.text)|context.stage(ticket.id, () => relay.submit(ticket.text))»;
  }
});
""",
}


def app(files, *, repaired=False):
    return {name: re.sub(r"«([^|]*)\|([^»]*)»", r"\2" if repaired else r"\1", text) for name, text in files.items()}


def by_name(items, *fields):
    return {item["file"].partition(".")[0]: " ".join(item[field] for field in fields) for item in items}


@pytest.mark.parametrize("files", [PYTHON, TYPESCRIPT], ids=["python", "typescript"])
def test_from_no_finding_to_the_right_ones_to_a_pass(project, files):
    project.write(app(files))
    assert project.report()["runs"] == []

    project.write(CONFIG)
    findings = project.report()["findings"]
    assert by_name(findings, "reason", "framework") == {
        "gateway": "no-checkpoint acme",
        "desk": "volatile-store acme",
        "nightly": "no-checkpoint acme",
        "weekly": "no-checkpoint acme",
    }
    advice = by_name(findings, "fix")
    assert advice["desk"].startswith("Give `clerk` a `DiskJournal`")
    assert advice["nightly"] == advice["weekly"] == "Make each pass a `stage` of the `flow`."

    project.write(app(files, repaired=True))
    assert by_name(project.report()["runs"], "result", "reason") == {
        "gateway": "pass own-checkpoint",
        "desk": "pass framework-store",
        "nightly": "pass durable-engine",
        "weekly": "pass durable-engine",
    }
    result = project.run()
    assert (result.exit_code, result.stderr) == (0, "")


GATEWAY = app(PYTHON)["gateway.py"]
STEPS_ONLY = LIBRARY.partition("stores:")[0]


@pytest.mark.parametrize(
    ("files", "why"),
    [
        ({"acme.yaml": LIBRARY.replace("[acme]", "[acme-sdk]")}, "no python file imports `acme-sdk`"),
        ({"acme.yaml": TYPESCRIPT["acme.yaml"]}, "no typescript file imports `@acme/sdk`"),
        ({"acme.yaml": STEPS_ONLY.replace("submit", "send")}, "no file names any of its calls, such as `send`"),
        ({"acme/__init__.py": "class Relay: ...\nclass Shelf: ..."}, "`acme` is the project's own code"),
    ],
)
def test_a_library_with_no_effect_gets_a_note_in_a_whole_scan(project, files, why):
    project.write({"gateway.py": GATEWAY, "acme.yaml": LIBRARY} | CONFIG | files)
    assert f"the library `acme` has no effect: {why}" in project.run().stderr
    assert project.run("gateway.py").stderr == ""


def test_a_library_that_is_used_in_part_gets_no_note(project):
    project.write({"gateway.py": GATEWAY, "acme.yaml": LIBRARY} | CONFIG)
    assert project.run().stderr == ""


@pytest.mark.parametrize(
    ("right", "wrong", "message"),
    [
        ("acme 2.1.0", "2.1", "`checked` must be text; put quotes around a number"),
        ("call: [Clerk] ", "call: Clerk ", "`runs[0].call` must be a list, in square brackets"),
        ("  workflow:", "  workflows:", "unknown key `workflows`. The keys of `engine` are workflow, unit, advice,"),
        ("volatile:", "memory:", "unknown key `memory`. The keys of `runs[0].store` are options, default,"),
        ("{option: skills}", "{given: skills}", "unknown key `given`. The keys of `runs[0].when[0]` are option,"),
        ("title:", "label:", "unknown key `label`. The keys of the file are name, title,"),
        (", kind: key}", "}", "`stores[0]` needs the key `kind`"),
        ("does: write", "does: save", "`stores[0].does` is `save`, and must be one of move, open, read,"),
        ("[Shelf.put]", "[Shelf.put()]", "`Shelf.put()` is no pattern"),
        ("decorators: [flow]", "decorators: ['@flow']", "`@flow` is no pattern"),
        ('"Relay.{submit,stream}"', '"Relay.{submit"', "`Relay.{submit` is no pattern"),
    ],
)
def test_a_mistake_in_the_file_is_explained(project, right, wrong, message):
    project.write({"gateway.py": GATEWAY, "acme.yaml": LIBRARY.replace(right, wrong, 1)} | CONFIG)
    assert project.error().startswith(f"error: acme.yaml: {message}")
