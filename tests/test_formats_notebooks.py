"""The analysis counts a notebook's lines through all its code; every output counts them within a cell."""

import json
import re
from html import unescape

import pytest
from reports import judge_as, verdict

import ax_audit
from ax_audit import model
from ax_audit.discovery import Project

CODE = b"""\
import acme_agents
def ask(text):
    return client.responses.create(input=text)
notes = []
for page in pages:
    notes.append(ask(page))
ask(notes)
"""
NOTEBOOK = model.SourceFile("book.ipynb", CODE, cells=((2, 1), (4, 4), (5, 7)))
TRACE = (
    model.Hop("book.ipynb", 5, "run", "loops"),
    model.Hop("book.ipynb", 6, "call", "calls `ask`"),
    model.Hop("book.ipynb", 3, "step", "calls the model"),
)


@pytest.fixture
def output(project, monkeypatch):
    monkeypatch.delenv("GITHUB_ACTIONS", raising=False)
    monkeypatch.setattr("ax_audit.policy.packages.discover", lambda *_: [Project(project.root, {""}, [NOTEBOOK])])
    judge_as(
        monkeypatch,
        verdict("book.ipynb", 5, end_line=7, trace=TRACE, includes=(model.Place("book.ipynb", 2),)),
        verdict("book.ipynb", 7, result="skip", reason="single-step"),
        problems=(model.Problem("book.ipynb", 7, "syntax-error", "bad code"),),
        blind_spots=(model.BlindSpot("book.ipynb", 1, "unknown-library", "no rule"),),
    )
    return lambda format: project.run("--format", format, "--all").stdout


def test_json_and_the_api_give_each_place_its_cell(output):
    document = json.loads(output("json"))
    [found] = document["findings"]
    places = [found, *found["trace"], *found["includes"], *document["runs"], *document["problems"]]
    expected = [(4, 2), (4, 2), (4, 3), (2, 3), (2, 2), (4, 2), (5, 1), (5, 1), (2, 1)]
    assert [(place["cell"], place["line"]) for place in [*places, *document["blindSpots"]]] == expected
    assert found["endLine"] == 3
    assert found["evidence"][2] == "book.ipynb:cell 2:3: calls the model"
    assert ax_audit.scan().findings[0].trace[2] == ax_audit.Hop("book.ipynb", 3, "step", "calls the model", cell=2)


def test_text_quotes_each_line_from_its_own_cell(output):
    assert [line for line in output("text").splitlines() if re.match(r"\d|book| -->|  = incl", line)] == [
        "book.ipynb:cell 4:2:1: fail[no-checkpoint] nothing is saved as the run goes",
        "2 | for page in pages:",
        "3 |     notes.append(ask(page))",
        " --> book.ipynb:cell 2:3",
        "3 | return client.responses.create(input=text)",
        "  = includes: book.ipynb:cell 2:2",
        "book.ipynb:cell 5:1:1: skip[single-step] one step only",
        "book.ipynb:cell 2:1: blind-spot[unknown-library] no rule",
        "book.ipynb:cell 5:1: unread[syntax-error] bad code",
    ]


def test_concise_and_markdown_name_the_cell(output):
    assert output("concise").startswith("book.ipynb:cell 4:2:1: fail[")
    assert "### `book.ipynb:cell 4:2`" in output("markdown")
    assert "```python\nfor page in pages:\n```" in output("markdown")


def test_html_numbers_its_source_within_the_cell(output):
    page = output("html").split('<details class="run')[1]
    text = unescape(re.sub("<[^>]*>", "", page))
    assert "book.ipynb:cell 4:2:1" in text
    assert "for page in pages:\n    notes.append(ask(page))\n" in text
    assert re.findall(r'data-number="(\d+)"', page) == ["2", "3"]
    assert "return client.responses.create(input=text)" in text


def test_code_hosts_get_line_one_and_the_cell_in_words(output):
    assert re.match(r"::error file=book.ipynb,line=1,col=1,.*::book.ipynb:cell 4:2:1: ", output("github"))
    item = json.loads(output("gitlab"))[0]
    assert item["location"]["lines"] == {"begin": 1}
    assert "cell 4, line 2: " in item["description"]
    [result] = json.loads(output("sarif"))["runs"][0]["results"]
    assert "cell 4, line 2: " in result["message"]["text"]
    locations = [*result["locations"], *result["relatedLocations"]]
    assert [each["physicalLocation"]["region"] for each in locations] == [{"startLine": 1}] * 4
    assert [tuple(each["properties"].values()) for each in locations] == [(4, 2), (4, 3), (2, 3), (2, 2)]
