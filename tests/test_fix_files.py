"""The patch fits the files and projects that people have: it applies, keeps their bytes, and its import resolves."""

import json
import sys

import pytest
from fixing import git_apply, marked, node, patch_marked, run, tsc, write

from ax_audit.fix.patch import make_patch

LOOP_PY = "def run(xs):\n    out = []\n    for x in xs:  # here\n        out.append(x.upper())\n    return out\n"
MAIN_PY = 'if __name__ == "__main__":\n    print(run("ab"))\n'
LOOP_JS = (
    "function run(xs) {\n  const out = [];\n  for (const x of xs) { // here\n    out.push(x.toUpperCase());\n  }\n"
    '  return out;\n}\nconsole.log(run(["a", "b"]).join());\n'
)
LOOP_TS = LOOP_JS.replace("run(xs)", "run(xs: string[])")


def python(folder, *arguments):
    done = run(folder, sys.executable, *arguments)
    assert (done.stdout, done.stderr) == ("['A', 'B']\n", "")


def javascript(folder, program):
    done = run(folder, node(), program)
    assert (done.stdout, done.stderr) == ("A,B\n", "")


def stores(folder):
    return sorted(path.relative_to(folder).as_posix() for path in folder.rglob("checkpoint[-_]store*"))


@pytest.mark.parametrize(
    "save",
    [
        pytest.param(lambda text: text.replace("\n", "\r\n").encode(), id="CRLF"),
        pytest.param(lambda text: text.replace("\n", "\r\n", 3).encode(), id="mixed line ends"),
        pytest.param(lambda text: text.replace("    ", "\t").encode(), id="tabs"),
        pytest.param(lambda text: text.encode("utf-8-sig"), id="byte order mark"),
        pytest.param(lambda text: text.rstrip().encode(), id="no final newline"),
        pytest.param(lambda text: f"#!/usr/bin/env python\n# coding: cp1252\n{text}".encode("cp1252"), id="coding"),
        pytest.param(lambda text: f"from __future__ import annotations\n\f\n{text}".encode(), id="form feed"),
    ],
)
def test_only_adds_lines_in_the_files_own_form(save, tmp_path):
    before = save(f"import os  # café\n\n{LOOP_PY}{MAIN_PY}")
    write(tmp_path, {"my jöb [1].py": before})
    patch = patch_marked(tmp_path)
    after = (tmp_path / "my jöb [1].py").read_bytes()
    assert not any(line.startswith(b"-") and not line.startswith(b"---") for line in patch.text.split(b"\n"))
    assert after.count(b"heckpoint") == 7
    assert (b"\n" in after.replace(b"\r\n", b"")) == (b"\n" in before.replace(b"\r\n", b""))
    assert (b"    " in after) == (b"    " in before)
    python(tmp_path, "my jöb [1].py")


def test_a_loop_on_the_first_and_last_line(tmp_path):
    write(tmp_path, {"a.py": b"\xef\xbb\xbffor x in ['ab']: print(list(x.upper()))  # here"})
    patch_marked(tmp_path)
    assert (tmp_path / "a.py").read_bytes().endswith(b"\ncheckpoint.clear()")
    python(tmp_path, "a.py")


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        pytest.param(LOOP_PY.encode("utf-16"), "git cannot patch the file", id="UTF-16"),
        pytest.param(LOOP_PY + "def (:\n", "cannot be parsed", id="syntax error"),
        pytest.param(LOOP_PY + "n = " + "+".join(["'a'"] * 30000) + "\n", "cannot be parsed", id="crashes libcst"),
    ],
)
def test_an_unreadable_file_costs_no_other_its_patch(content, cause, tmp_path):
    write(tmp_path, {"a.py": content, "b.py": LOOP_PY})
    patch = make_patch([marked(name, 3, 5) for name in ("a.py", "b.py")], tmp_path, unsafe=True)
    assert [(finding.file, unfit.cause) for finding, unfit in patch.left] == [("a.py", cause)]
    assert [finding.file for finding in patch.patched] == ["b.py"]


def test_a_package_shares_one_store_and_keeps_each_files_way_of_importing(tmp_path):
    files = {f"src/app/{name}.py": "" for name in ("__init__", "llm", "util", "jobs/__init__")}
    files["src/app/jobs/a.py"] = f"import os\n\nfrom app.llm import *\nfrom app.util import *\n\n{LOOP_PY}"
    files["src/app/jobs/b.py"] = f'"""Doc."""\nfrom .. import llm\n\n{LOOP_PY}'
    files["src/app/c.py"] = f'"""Doc."""\n\n\n{LOOP_PY}'
    write(tmp_path, files)
    patch_marked(tmp_path)
    assert stores(tmp_path) == ["src/app/checkpoint_store.py"]
    assert "\nfrom app.checkpoint_store import Checkpoint\nfrom app.llm" in (tmp_path / "src/app/jobs/a.py").read_text()
    assert "\nfrom ..checkpoint_store import Checkpoint\n" in (tmp_path / "src/app/jobs/b.py").read_text()
    for module in ("app.jobs.a", "app.jobs.b", "app.c"):
        python(tmp_path / "src", "-c", f"from {module} import run; print(run('ab'))")


@pytest.mark.parametrize("others", [{}, {"tools/__init__.py": ""}], ids=["folder", "package"])
def test_a_file_that_may_be_run_or_imported_still_works_both_ways(others, tmp_path):
    write(tmp_path, {"tools/job.py": LOOP_PY + MAIN_PY, **others})
    patch_marked(tmp_path)
    python(tmp_path, "tools/job.py")
    python(tmp_path, "-m", "tools.job")


def test_an_existing_store_is_reused_and_other_names_are_kept_clear_of(tmp_path):
    second = LOOP_PY.replace("run", "again").replace("# here", "# later")
    own = "class Checkpoint: ...\n"
    write(tmp_path, {"a.py": own + LOOP_PY + second + MAIN_PY, "checkpoint_store.py": "MINE = 1\n"})
    patch_marked(tmp_path)
    text = (tmp_path / "a.py").read_text().replace("# here", "").replace("# later", "# here")
    write(tmp_path, {"a.py": text, "b.py": LOOP_PY + MAIN_PY})
    assert b"new file" not in patch_marked(tmp_path).text
    assert (tmp_path / "checkpoint_store.py").read_text() == "MINE = 1\n"
    text = (tmp_path / "a.py").read_text()
    assert text.count("from checkpoint_store_2 import Checkpoint as LoopCheckpoint") == text.count("import") == 1
    assert text.count("= LoopCheckpoint(") == 2
    python(tmp_path, "a.py")
    python(tmp_path, "b.py")


def test_two_loops_in_one_function_have_their_own_names(tmp_path):
    write(tmp_path, {"a.js": "const xs = ['A'], out = [];\n" + "for (const x of xs) out.push(x.at(0)); // here\n" * 2})
    patch_marked(tmp_path)
    text = (tmp_path / "a.js").read_text()
    assert "const checkpoint = new Checkpoint('a.js', " in text
    assert "const loopCheckpoint = new Checkpoint('a.js#2', " in text
    assert run(tmp_path, node(), "a.js").returncode == 0


def test_from_a_subfolder_the_whole_patch_applies_there(tmp_path):
    files = {"app/__init__.py": "", "app/jobs/__init__.py": "", "app/jobs/a.py": LOOP_PY}
    write(tmp_path, files)
    run(tmp_path, "git", "init")
    patch = make_patch([marked("a.py", 3, 5)], tmp_path / "app/jobs", unsafe=True)
    assert b"+++ b/app/jobs/a.py\n" in patch.text
    git_apply(tmp_path / "app/jobs", patch.text)
    assert stores(tmp_path) == ["app/jobs/checkpoint_store.py"]
    python(tmp_path, "-c", "from app.jobs.a import run; print(run('ab'))")


@pytest.mark.parametrize(
    ("name", "package", "top", "line"),
    [
        ("a.js", {}, '"use strict";\n', 'const { Checkpoint } = require("./checkpoint-store");'),
        ("a.js", {"type": "module"}, "#!/usr/bin/env node\n", 'import { Checkpoint } from "./checkpoint-store.js";'),
        ("a.mjs", {}, 'import "node:os";\n', 'import { Checkpoint } from "./checkpoint-store.mjs";'),
        ("a.cjs", {"type": "module"}, 'require("os");\n', 'const { Checkpoint } = require("./checkpoint-store.cjs");'),
    ],
)
def test_javascript_keeps_its_module_system(name, package, top, line, tmp_path):
    write(tmp_path, {"package.json": json.dumps(package), name: top + LOOP_JS})
    patch_marked(tmp_path)
    assert (tmp_path / name).read_text().startswith(top + line)
    javascript(tmp_path, name)


def test_the_store_takes_the_style_of_the_file(tmp_path):
    text = LOOP_JS.replace(";", "").replace('"', "'").replace("  ", "\t").replace("\n", "\r\n")
    write(tmp_path, {"a.mjs": text.encode()})
    patch_marked(tmp_path)
    store = (tmp_path / "checkpoint-store.mjs").read_bytes()
    assert b"\r\n\t\tthis.name = name\r\n" in store
    assert b"'node:fs'" in store
    javascript(tmp_path, "a.mjs")


@pytest.mark.parametrize(
    ("package", "options", "module"),
    [
        ({"type": "module"}, {"module": "nodenext", "verbatimModuleSyntax": True}, "../checkpoint-store.js"),
        ({}, {"module": "commonjs", "types": []}, "../checkpoint-store"),
    ],
)
def test_typescript_files_share_a_store_that_builds_with_them(package, options, module, tmp_path):
    config = {"compilerOptions": {"rootDir": "src", "outDir": "out", "erasableSyntaxOnly": True, **options}}
    files = {"package.json": json.dumps(package), "tsconfig.json": json.dumps(config)}
    write(tmp_path, files | {"src/one/a.ts": LOOP_TS, "src/two/b.ts": LOOP_TS})
    patch_marked(tmp_path)
    assert stores(tmp_path) == ["src/checkpoint-store.ts"]
    assert f'from "{module}";' in (tmp_path / "src/one/a.ts").read_text()
    tsc(tmp_path, "--project", ".")
    javascript(tmp_path, "out/two/b.js")


@pytest.mark.parametrize(
    ("name", "top", "dependencies", "is_left"),
    [
        ("a.ts", '"use client";\n', {}, True),
        ("a.ts", "document.title = 'x';\n", {}, True),
        ("a.ts", "const document = 'x';\nconsole.log(document);\n", {}, False),
        ("api/route.ts", 'export const runtime = "edge";\n', {"next": "15", "react-dom": "19"}, True),
        ("api/route.ts", "", {"next": "15", "react-dom": "19"}, False),
        ("lib/a.ts", "", {"react-dom": "19"}, True),
        ("lib/a.ts", 'import "node:fs";\n', {"react-dom": "19"}, False),
    ],
)
def test_code_that_may_have_no_file_system_is_left(name, top, dependencies, is_left, tmp_path):
    write(tmp_path, {"package.json": json.dumps({"dependencies": dependencies}), name: top + LOOP_TS})
    patch = patch_marked(tmp_path)
    assert [unfit.cause for _, unfit in patch.left] == ["may have no file system"] * is_left
    assert bool(patch.text) != is_left
