"""A store that holds nothing of a run's progress gets no warning, whatever else the run is judged to be."""

import pytest
from expectations import judge

PROBE = """\
import json
from pathlib import Path

from openai import OpenAI

client = OpenAI()


def ask(prompt):
    return client.responses.create(model="m", input=prompt).output_text


def can_think(model):
    known = json.loads(Path("models.json").read_text())
    if model not in known:
        known[model] = True if "<think>" in ask("Say hello") else False
        Path("models.json").write_text(json.dumps(known))
    return known[model]


def translate(pages):
    for page in pages:
        print(ask(page) if can_think("m") else page)
"""
DOWNLOAD = """\
import shutil
from pathlib import Path

from openai import OpenAI

client = OpenAI()


def entitle(recordings):
    for recording in recordings:
        copy = Path("work") / recording
        shutil.copy2(Path("uploads") / recording, copy)
        text = copy.read_text()
        if text:
            print(client.responses.create(model="m", input=text).output_text)
"""
SETTINGS = """\
import json
from pathlib import Path

from openai import OpenAI

client = OpenAI()


def settings():
    if not Path("settings.json").exists():
        Path("settings.json").write_text(json.dumps({"languages": []}))
    return json.loads(Path("settings.json").read_text())


def translate(pages):
    for page in pages:
        if page.language not in settings()["languages"]:
            print(client.responses.create(model="m", input=page.text).output_text)
"""
REQUEST = """\
import { generateText } from "ai";

const FILES = "https://sidecar.example/files";

export async function summarise(names: string[]) {
  const summaries: string[] = [];
  for (const name of names) {
    const listing = await (await fetch(FILES)).json();
    if (listing.locked.includes(name)) continue;
    await fetch(FILES, { method: "POST", body: JSON.stringify({ refresh: true }) });
    summaries.push((await generateText({ model: "m", prompt: name })).text);
  }
  return summaries;
}
"""
TEXTS = {"probe.py": PROBE, "download.py": DOWNLOAD, "settings.py": SETTINGS, "request.ts": REQUEST}


@pytest.mark.parametrize("name", TEXTS)
def test_a_store_for_something_else_gets_no_warning(name):
    (verdict,) = judge({name: TEXTS[name]}).verdicts
    assert verdict.result in ("pass", "fail")
