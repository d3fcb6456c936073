"""Notebooks, and Vue and Svelte components."""

import json

import pytest
from scratch import BAD_PY, BAD_TS, SPLIT

from ax_audit.discovery.reading import source_of
from ax_audit.syntax.second_opinion import judge


def notebook(*cells, **metadata):
    cells = [
        each if isinstance(each, dict) else {"cell_type": "code", "source": each.splitlines(True)} for each in cells
    ]
    return json.dumps({"nbformat": 4, "metadata": metadata, "cells": cells})


def source(path, text):
    return source_of(path, text.encode())


def test_a_notebook_is_one_module_and_every_cell_counts(project):
    heading = {"cell_type": "markdown", "source": "# Books"}
    loop = "%%time\nfor chapter in chapters:\n    !echo {chapter}\n    %time ask(chapter)"
    picture = {"cell_type": "code", "source": "", "outputs": [{"data": {"image/png": "A" * 3_000_000}}]}
    text = notebook(heading, "%pip install openai\nfrom llm import ask\n", "%%bash\nfor x in *; do", picture, loop)
    project.write({"llm.py": SPLIT["llm.py"], "a.ipynb": text, ".ipynb_checkpoints/a-checkpoint.ipynb": text})
    assert source("a.ipynb", text).cells == ((2, 1), (5, 3))
    report = project.report()
    assert [(each["file"], each["cell"], each["line"]) for each in report["findings"]] == [("a.ipynb", 5, 2)]
    assert report["problems"] == []


@pytest.mark.parametrize(
    "cell",
    [
        "!pip install a \\\n  b",
        "!echo it's (\n%cd ..",
        "if x:\n    %matplotlib inline",
        "files = !ls\na, b = %sx pwd",
        "client.chat??\n?client",
        "pip install -U openai\ncd ../data",
        "  x = 1\r\n  await y",
    ],
)
def test_a_magic_is_no_syntax_error_and_keeps_its_lines(cell):
    read = source("a.ipynb", notebook(cell, "done()"))
    assert judge(read.text) is None
    assert read.cells[1] == (2, cell.count("\n") + 2)
    assert read.text.split(b"\n")[read.cells[1][1] - 1] == b"done()"


@pytest.mark.parametrize(
    "cell",
    ['x = ("%s"\n  % a\n  != b)', 'x = """\n!no\n%no\n"""', "x = a \\\n  % b", "run = 1\nenv if a else b # why?"],
)
def test_python_that_looks_like_a_magic_is_kept(cell):
    assert source("a.ipynb", notebook(cell)).text.decode() == f"{cell}\n"


def test_a_notebook_in_another_language_has_no_code():
    assert source("a.ipynb", notebook("x <- 1", kernelspec={"language": "R"})).text == b""


@pytest.mark.parametrize("text", ["{", "[]", '{"worksheets": []}', '{"cells": [1]}', '{"cells": [{"source": 1}]}'])
def test_a_broken_notebook_is_named_and_costs_no_other_file(project, text):
    project.write({"a.ipynb": text, "b.py": BAD_PY})
    report = project.report()
    assert [(each["file"], "notebook" in each["message"]) for each in report["problems"]] == [("a.ipynb", True)]
    assert [each["file"] for each in report["findings"]] == ["b.py"]


def test_diff_knows_a_notebook_whose_outputs_changed(project):
    project.commit({"a.ipynb": notebook(BAD_PY)})
    project.write({"a.ipynb": notebook(BAD_PY, edited=True), "b.ipynb": notebook("x = 1", BAD_PY)})
    assert project.flagged("--diff", "HEAD") == ["b.ipynb:7"]


@pytest.mark.parametrize(
    ("path", "before", "after"),
    [
        ("A.vue", '<template>\n<p>é</p></template><script setup lang="ts" generic="T extends A<B>">', "<T>x</script>"),
        ("A.vue", '<script src="./a.js" />\n<script lang="tsx">\n', "const p = <p>a</p>\n</script>"),
        (
            "A.svelte",
            "<!-- <script>if (</script> -->\n<script module>let a</script><script>",
            "$: b = a\n</script>{#if a}",
        ),
        ("A.svelte", '<svelte:head><script>{a b}</script></svelte:head>\n<script lang="ts">\n', "</script >"),
        ("A.vue", '<script type="application/ld+json">{"a": 1, "b": 2}</script>\n<script>\n', "</script>"),
    ],
)
def test_a_component_keeps_its_lines_and_columns(project, path, before, after):
    text = before + " ".join(BAD_TS.split()) + "\n" + after
    project.write({path: text})
    above = text[: text.index("for (")].split("\n")
    report = project.report()
    assert [(each["line"], each["column"]) for each in report["findings"]] == [(len(above), len(above[-1]) + 1)]
    assert report["problems"] == []


def test_a_step_is_followed_out_of_a_component_and_into_one(project):
    project.write(
        {
            "src/lib/llm.ts": 'import { generateText } from "ai";\nexport const foo = (x) => generateText(x);',
            "src/A.svelte": '<script module>\nimport { foo } from "$lib/llm";\nexport const bar = foo;\n</script>',
            "src/all.ts": 'import { bar } from "./A.svelte";\nfor (const x of xs) await bar(x);',
        }
    )
    assert project.flagged() == ["src/all.ts:2"]
