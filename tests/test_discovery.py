import os
from pathlib import Path

import pytest
from scratch import BAD_PY, BAD_TS, SPLIT, Scratch

from ax_audit.discovery import discover
from ax_audit.options import Options


def read(*paths, **options):
    """Each file that the analysis would get, and whether it is reported."""
    (project,) = discover(paths or ["."], Options(**options))
    return {file.path: file.reported for file in project.files}


def reported(*paths, **options):
    (project,) = discover(paths or ["."], Options(**options))
    return [file.path for file in project.reported_sources]


def empty(*names):
    return dict.fromkeys(names, "")


def test_sources_are_reported_and_manifests_read_but_not_counted(project):
    sources = [f"a.{suffix}" for suffix in ("cjs", "cts", "js", "jsx", "mjs", "mts", "py", "ts", "tsx")]
    manifests = ["package.json", "web/tsconfig.base.json", "jsconfig.json", "langgraph.json", "pyproject.toml"]
    project.write(empty(*sources, *manifests, "data.json", "a.pyi", "README.md"))
    assert sorted(read()) == sorted(sources + manifests)
    assert reported() == sources
    assert project.report()["summary"]["files"] == len(sources)


def test_a_broken_manifest_is_a_problem_where_it_is_chosen(project):
    project.write(SPLIT | {"a.ts": f"import x from '@/x';\n{BAD_TS}", "tsconfig.json": '{"compilerOptions": '})
    assert [problem["file"] for problem in project.report()["problems"]] == ["tsconfig.json"]
    assert project.report("book.py")["problems"] == []


def test_what_is_left_out_and_what_only_looks_like_it(project):
    kept = ["build/a.py", "dist/a.js", "examples/a.ts", "src/admin.js", "src/env/a.py", "src/venv/__init__.py"]
    project.write(empty(*kept, "node_modules/x/a.js", "py/pyvenv.cfg", "py/a.py", ".venv/a.py", "venv/a.py"))
    project.write(empty("a.d.ts", "a.d.mts", "a.min.js", "conda/conda-meta/history", "conda/a.py"))
    project.write({"packed.js": "/******/ (() => { // webpackBootstrap\n})();\n"})
    project.write({"bundle.js": "var a=function(b){return b+1};" * 200, "text.js": f'const P = "{"word " * 900}";'})
    assert reported() == [*kept, "text.js"]


@pytest.mark.parametrize(
    "ignores",
    [
        {".gitignore": "gen/\n/a.py\n*.ts\n!keep.ts\n# b.py\n"},
        {".gitignore": "*\n!*/\n!*.ts\n"},
        {".gitignore": "gen/\n!src/\n"},
        {".gitignore": "src/*\n!src/lib/\n"},
        {".gitignore": "src/**\n!src/lib/\n!src/lib/a.py\n"},
        {".gitignore": "src/\n!src/a.py\n"},
        {".gitignore": "**/gen/*.py\nsrc/**/keep.ts\n"},
        {".gitignore": "a.py/\n[b-c].py  \n\\[id\\]\n[\n\\\n!\n/\n"},
        {".gitignore": "*.py\n", "src/.gitignore": "!a.py\n/gen\n"},
        {".gitignore": "\ufeffgen\r\nb.py\r\n"},
        {".git/info/exclude": "*.ts\n", ".gitignore": "!keep.ts\n"},
    ],
)
def test_ignore_files_mean_what_they_mean_to_git(project, ignores):
    project.git("init", "-q")
    folders = ("", "gen/", "src/", "src/gen/", "src/lib/", "src/lib/gen/", "src/[id]/")
    project.write(empty(*(folder + name for folder in folders for name in ("a.py", "b.py", "c.ts", "keep.ts"))))
    project.write(ignores)
    listed = project.git("-c", "core.excludesFile=", "ls-files", "--others", "--exclude-standard", "*.py", "*.ts")
    assert reported() == sorted(listed.splitlines())


def test_a_path_that_git_ignores_is_scanned_when_named(project):
    project.write({".gitignore": "out/\n*.gen.ts\n"} | empty("out/a.ts", "out/b.ts", "c.gen.ts", "d.ts"))
    assert reported() == ["d.ts"]
    assert reported("out") == ["out/a.ts", "out/b.ts"]
    assert read("out/a.ts") == {"d.ts": False, "out/a.ts": True, "out/b.ts": False, "package.json": False}
    assert reported("c.gen.ts") == ["c.gen.ts"]


def test_a_named_file_that_is_not_the_projects_source_gets_a_note(project):
    project.write({"node_modules/x/a.js": BAD_TS, "a.d.ts": "", "a.min.js": BAD_TS, ".git/HEAD": ""})
    result = project.run("node_modules/x/a.js", "a.d.ts", "a.min.js")
    assert result.exit_code == 0
    assert all(cause in result.stderr for cause in ("installed package", "type declarations", "minified"))


@pytest.mark.parametrize(
    ("markers", "root"),
    [(["a/.git/HEAD", "a/b/package.json"], "a"), (["a/package.json", "a/b/pyproject.toml"], "a/b"), ([], "a/b/c")],
)
def test_the_root_is_the_repository_then_the_package_then_the_path(tmp_path, markers, root):
    Scratch(tmp_path).write(empty(*markers, "a/b/c/d.py"))
    for path in ("a/b/c", "a/b/c/d.py"):
        assert [project.root for project in discover([str(tmp_path / path)], Options())] == [tmp_path / root]


@pytest.mark.parametrize("glob", ["app/[id]", "./app/[id]/", "app/*/", "*id*", "app/**", "a.ts", "**/a.ts", "/app"])
def test_excluded_files_are_understood_but_not_reported(project, glob):
    project.write(empty("app/[id]/a.ts", "b.ts"))
    assert read(exclude=(glob,)) == {"app/[id]/a.ts": False, "b.ts": True, "package.json": True}


def test_the_exclude_flag_reads_from_the_root_and_from_the_working_folder(project, monkeypatch):
    project.write(empty("web/src/a.ts", "web/src/b.ts", "web/src/c.ts"))
    monkeypatch.chdir("web")
    assert reported(exclude=("src/a.ts", "web/src/b.ts")) == ["web/src/c.ts"]


def test_test_files_are_matched_on_whole_names(project):
    tests = ["__mocks__/a.ts", "a.spec.ts", "a.stories.tsx", "a_test.py", "conftest.py", "src/e2e/a.ts", "test_a.py"]
    project.write(empty(*tests, "contest.py", "latest/a.ts", "test.py", "testing/a.py", "examples/a.py"))
    assert [file.path for file in discover(["."], Options())[0].files if file.is_test] == tests


def test_runs_in_tests_are_skipped_unless_included(project):
    project.write({"tests/a.ts": BAD_TS})
    assert [(run["result"], run["reason"]) for run in project.report()["runs"]] == [("skip", "test-file")]
    assert project.flagged("--include-tests") == ["tests/a.ts:2"]


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs named pipes and links")
def test_odd_files_are_named_and_cost_no_other_its_finding(project):
    project.write({"a.ts": BAD_TS, "folder.py/b.ts": BAD_TS})
    for name in ("pipe.py", ".gitignore", "pyproject.toml"):
        os.mkfifo(name)
    for link, target in {"dead.py": "gone", "loop.py": "loop.py", "up": ".", "twin.ts": "a.ts"}.items():
        os.symlink(target, link)
    named = [problem["file"] for problem in project.report()["problems"]]
    assert named == ["dead.py", "loop.py", "pipe.py", "pyproject.toml"]
    assert project.flagged() == ["a.ts:2", "folder.py/b.ts:2"]
    assert project.flagged("twin.ts") == ["a.ts:2"]
    assert [problem["file"] for problem in project.report("dead.py", "pipe.py")["problems"]] == ["dead.py", "pipe.py"]
    assert project.report("a.ts")["problems"] == []


def test_a_folder_that_cannot_be_listed_is_named(project, monkeypatch):
    project.write(empty("locked/a.py"))
    scandir = os.scandir

    def refuse(path):
        if Path(path).name == "locked":
            raise PermissionError(13, "Permission denied")
        return scandir(path)

    monkeypatch.setattr(os, "scandir", refuse)
    (problem,) = project.report()["problems"]
    assert (problem["file"], problem["message"]) == ("locked", "cannot list this folder: permission denied")


def test_standard_input_stands_in_for_its_file_within_the_project(project):
    project.write(SPLIT)
    edited = SPLIT["book.py"].replace("        record(chapter)\n", "")
    assert project.flagged("-", "--stdin-filename", "book.py", input=edited) == ["book.py:7"]
    assert project.flagged("-", "--stdin-filename", "book.py", input=SPLIT["book.py"]) == []
    assert "for chapter in chapters" in project.run("-", "--stdin-filename", "new/b.py", input=BAD_PY).stdout
    assert "--stdin-filename" in project.error("-")


def test_paths_are_relative_to_the_working_folder_and_fingerprints_are_not(project, monkeypatch):
    project.write({"src/a.ts": BAD_TS, "docs/index.md": ""})
    (from_root,) = project.report("src", "src/a.ts")["findings"]
    monkeypatch.chdir("docs")
    (from_docs,) = project.report("..")["findings"]
    assert (from_root["file"], from_docs["file"]) == ("src/a.ts", "../src/a.ts")
    assert from_docs["evidence"][0].startswith("../src/a.ts:2: ")
    assert from_docs["fingerprint"] == from_root["fingerprint"]


def test_unrelated_projects_are_scanned_apart(project):
    project.write({"a.ts": BAD_TS, "../other/a.ts": BAD_TS, "../beside.ts": BAD_TS})
    findings = project.report(".", "../other")["findings"]
    assert [finding["file"] for finding in findings] == ["../other/a.ts", "a.ts"]
    assert len({finding["fingerprint"] for finding in findings}) == 2


def test_a_tracked_file_is_read_though_ignored(project):
    tracked = ["a.gen.ts", "lib/deep/a.py"]
    project.commit(empty(*tracked, "lib/env/pyvenv.cfg", "lib/env/a.py", "node_modules/x/a.js"))
    project.write({".gitignore": "lib/\n*.gen.ts\n"} | empty("b.gen.ts", "lib/b.py", "lib/deep/b.py"))
    assert reported() == tracked
    assert reported("lib/deep") == ["lib/deep/a.py", "lib/deep/b.py"]


def test_a_nested_worktree_is_read_only_when_named(project):
    project.commit(empty("a.py"))
    project.git("worktree", "add", "-q", "trees/one")
    project.git("worktree", "add", "-q", "trees/one/two")
    Scratch(project.root / "other").commit(empty("b.py"))
    assert reported() == ["a.py", "other/b.py"]
    assert reported("trees/one") == ["a.py"]


def test_integration_and_end_to_end_scripts_are_tests(project):
    tests = ["a.e2e.ts", "a.int.ts", "e2e-login.js", "scripts/test-agent.py"]
    project.write(empty(*tests, "a.print.ts", "latest-news.ts", "test-bench/a.ts"))
    assert [file.path for file in discover(["."], Options())[0].files if file.is_test] == tests
