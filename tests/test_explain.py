"""What `explain FILE:LINE` and the HTML report add to a finding."""

import json
import shutil
from html import unescape

import pytest
from scratch import BAD_PY, BAD_TS, CHECKOUT

from ax_audit.report.repairs import load_repairs

CELLS = ["from openai import OpenAI\nclient = OpenAI()\n", "x = 1\nfor page in pages:\n    client.responses.create()\n"]
NOTEBOOK = {
    "nbformat": 4,
    "metadata": {},
    "cells": [{"cell_type": "markdown", "source": "# Book"}, *({"cell_type": "code", "source": c} for c in CELLS)],
}


@pytest.mark.parametrize(
    ("name", "code", "line", "config"),
    [("a.ts", BAD_TS, 2, "min-confidence: high"), ("a.py", BAD_PY, 7, "min-impact: high")],
)
def test_the_key_that_hides_a_finding_is_named(project, name, code, line, config):
    project.write({name: code, ".ax-audit.yaml": config})
    assert f"because of `{config.partition(':')[0]}`" in project.run("explain", f"{name}:{line}").stdout


def test_a_place_in_a_notebook_is_a_cell_and_a_line(project):
    project.write({"book.ipynb": json.dumps(NOTEBOOK)})
    page = project.run("explain", "book.ipynb:cell 3:3:5:").stdout
    assert page.startswith("book.ipynb:cell 3:3 is inside the run at book.ipynb:cell 3:2.")
    assert "  book.ipynb:cell 3:2  fail" in project.run("explain", "book.ipynb:cell 2:1").stdout


@pytest.mark.parametrize(
    ("place", "message"),
    [
        ("book.ipynb:2", 'give a cell, as in "book.ipynb:cell 2:1"'),
        ("book.ipynb:cell 1:1", "has no code in cell 1"),
        ("book.ipynb:cell 2:9", "so there is no line 9"),
        ("a.ts:cell 1:1", "a.ts has no cells"),
    ],
)
def test_a_cell_that_is_none_is_refused(project, place, message):
    project.write({"book.ipynb": json.dumps(NOTEBOOK), "a.ts": BAD_TS})
    assert message in project.error("explain", place)


@pytest.mark.parametrize(("variant", "is_shown"), [("failing", True), ("passing", False)])
def test_the_html_report_shows_the_worked_repair(project, variant, is_shown):

    shutil.copy(CHECKOUT / f"proof/programs/python-langgraph/{variant}/main.py", project.root)
    page, repair = unescape(project.run("--format", "html").stdout), load_repairs()["python-langgraph"]
    assert [part in page for part in (repair.heading, repair.code.rstrip(), repair.tested)] == [is_shown] * 3
