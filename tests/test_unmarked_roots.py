"""A project with no .git and no manifest, as an unpacked archive or a folder of scripts is."""

import pytest
from scratch import BAD_PY, SPLIT, Scratch

from ax_audit.discovery import discover
from ax_audit.options import Options

ASK_TS = """\
import OpenAI from "openai";
export const ask = (input) => new OpenAI().responses.create({ model: "m", input });
"""


def python_loop(module):
    return f"from {module} import ask\nfor question in questions:\n    ask(question)\n"


def script_loop(module):
    return f'import {{ ask }} from "{module}";\nfor (const question of questions) await ask(question);\n'


LAYOUTS = {
    "package": {"app/jobs/run.py": python_loop("app.llm"), "app/llm.py": SPLIT["llm.py"], "app/__init__.py": ""},
    "relative": {"app/jobs/run.py": python_loop("..llm"), "app/llm.py": SPLIT["llm.py"]},
    "indirect": {
        "app/run.py": python_loop(".model.client"),
        "app/model/client.py": "from app.llm import ask\n",
        "app/llm.py": SPLIT["llm.py"],
    },
    "scripts": {"jobs/run.py": python_loop("lib.llm"), "lib/llm.py": SPLIT["llm.py"]},
    "script": {"src/jobs/run.ts": script_loop("../lib/llm.js"), "src/lib/llm.ts": ASK_TS},
    "alias": {
        "src/jobs/run.ts": script_loop("@/llm"),
        "src/llm.ts": ASK_TS,
        "tsconfig.json": '{"compilerOptions": {"paths": {"@/*": ["./src/*"]}}}',
    },
}


@pytest.fixture
def bare(tmp_path, monkeypatch):
    scratch = Scratch(tmp_path / "bare")
    scratch.root.mkdir()
    monkeypatch.chdir(scratch.root)
    return scratch


@pytest.mark.parametrize("files", LAYOUTS.values(), ids=LAYOUTS)
def test_from_inside_a_part_gets_the_findings_of_the_whole(bare, files):
    bare.write(files)
    file = next(iter(files))
    whole = bare.report()["findings"]
    assert [finding["file"] for finding in whole] == [file]
    assert bare.report(file)["findings"] == whole
    assert bare.report(file.rpartition("/")[0])["findings"] == whole
    assert bare.report("-", "--stdin-filename", file, input=files[file])["findings"] == whole


@pytest.mark.parametrize("files", LAYOUTS.values(), ids=LAYOUTS)
def test_from_elsewhere_a_file_is_read_with_what_it_imports(bare, monkeypatch, files):
    bare.write({**files, "../elsewhere/notes.txt": ""})
    monkeypatch.chdir("../elsewhere")
    file = f"../bare/{next(iter(files))}"
    assert bare.flagged(file) == bare.flagged("../bare") == [f"{file}:2"]


def test_a_module_is_read_with_its_whole_package(bare, monkeypatch):
    bare.write({"app/__init__.py": "", "app/jobs/__init__.py": "", "app/jobs/book.py": BAD_PY, "main.py": ""})
    monkeypatch.chdir("app/jobs")
    assert [project.root for project in discover(["book.py"], Options())] == [bare.root]


def test_a_named_test_file_is_known_by_its_folder(bare):
    bare.write({"tests/helper.py": BAD_PY})
    assert bare.flagged("tests/helper.py") == bare.flagged() == []


def test_a_folder_that_needs_nothing_outside_is_its_own_root(bare):
    bare.write({"tests/app/book.py": BAD_PY})
    assert bare.flagged("tests/app") == ["tests/app/book.py:7"]


@pytest.mark.parametrize("is_home", [True, False])
def test_a_home_or_a_folder_of_projects_is_not_read_whole(bare, monkeypatch, is_home):
    bare.write({**LAYOUTS["package"], "other/book.py": BAD_PY, "loose.py": ""})
    if is_home:
        monkeypatch.setenv("HOME", str(bare.root))
    else:
        bare.write({"other/package.json": "{}"})
    for path in ("app", "app/jobs/run.py"):
        (project,) = discover([path], Options())
        assert {file.path for file in project.files} == set(LAYOUTS["package"])
        assert bare.flagged(path) == ["app/jobs/run.py:2"]
