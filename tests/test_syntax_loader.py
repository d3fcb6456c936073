"""The loader's pool and its second opinion on Python."""

import os
import signal
import subprocess
import sys
import textwrap

import pytest

from ax_audit.syntax import loader, pool
from ax_audit.syntax.loader import Loader
from ax_audit.syntax.lower import lower
from ax_audit.syntax.packing import pack

FILES = {f"é {n}.{suffix}": f"step{n}(a)\n".encode() for n in range(4) for suffix in ("py", "ts")}


def load(files, **options):
    with Loader(files, cache=False, **options) as source:
        source.prefetch(files)
        return {path: source.get(path) for path in files}


def workers_that(action, on):
    """A worker's start-up code, under which a request that holds the text `on` does `action` first."""
    return textwrap.dedent(f"""
        import os, sys, time
        sys.path[:] = sys.argv[1:]
        from ax_audit.syntax import worker
        perform = worker.perform
        def sabotaged(job, path, text):
            if {on!r} in text:
                {action}
            return perform(job, path, text)
        worker.perform = sabotaged
        worker.serve()
    """)


@pytest.fixture
def started(monkeypatch):
    """The processes that get started."""
    processes, popen = [], subprocess.Popen

    def recording(*args, **options):
        processes.append(popen(*args, **options))
        return processes[-1]

    monkeypatch.setattr(subprocess, "Popen", recording)
    return processes


@pytest.fixture
def eager(monkeypatch):
    monkeypatch.setattr(loader, "BYTES_PER_WORKER", 1)


def test_a_small_project_starts_no_process(started):
    with Loader(FILES, jobs=8, cache=False) as source:
        source.prefetch(FILES)
        assert source.get("é 0.py") is source.get("é 0.py")
    assert started == []


def test_workers_give_the_same_facts_and_end_with_the_loader(eager, started):
    seen = []
    assert pack(load(FILES, jobs=2, progress=lambda *counts: seen.append(counts))) == pack(load(FILES, jobs=1))
    assert seen == [(done + 1, 8) for done in range(8)]
    assert [process.returncode is not None for process in started] == [True, True]


@pytest.mark.parametrize(("action", "kind"), [("os.abort()", "crashed"), ("time.sleep(600)", "timeout")])
def test_a_worker_that_fails_costs_only_its_file_and_only_once(eager, monkeypatch, tmp_path, action, kind):
    monkeypatch.setenv("AX_AUDIT_CACHE_DIR", str(tmp_path))
    files = {**FILES, "bad.py": b"the_poison(a)\n"}
    with monkeypatch.context() as patch:
        patch.setattr(pool, "_START", workers_that(action, b"poison"))
        patch.setattr(loader, "SECONDS_PER_FILE", 4)
        with Loader(files, jobs=2) as source:
            source.prefetch(files)
            assert {path: fault.kind for path in files if (fault := source.get(path).fault)} == {"bad.py": kind}
    with Loader(files) as source:
        assert len(source.get("bad.py").calls) == 1


def test_a_large_file_is_isolated_even_with_one_job(monkeypatch):
    monkeypatch.setattr(pool, "_START", workers_that("os.abort()", b"poison"))
    assert load({"a.ts": b"poison()\n" * 20_000}, jobs=1)["a.ts"].fault.kind == "crashed"


@pytest.mark.parametrize("broken", [(sys, "executable", "/no/such/python"), (pool, "_START", "raise SystemExit")])
def test_without_workers_files_are_lowered_here(eager, monkeypatch, broken):
    monkeypatch.setattr(*broken)
    assert pack(load(FILES, jobs=2)) == pack(load(FILES, jobs=1))


def test_workers_import_nothing_from_the_scanned_folder(eager, monkeypatch, tmp_path):
    for name in ("msgspec", "tree_sitter", "signal"):
        (tmp_path / f"{name}.py").write_text("open('imported', 'w')")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", ["", str(tmp_path), *sys.path])
    assert not any(facts.fault for facts in load(FILES, jobs=2).values())
    assert not (tmp_path / "imported").exists()


def script(tmp_path, start):
    (tmp_path / "unguarded.py").write_text(
        textwrap.dedent(f"""
            import multiprocessing, signal
            from ax_audit.syntax import loader, pool
            signal.signal(signal.SIGINT, signal.default_int_handler)
            multiprocessing.set_start_method("spawn")
            loader.BYTES_PER_WORKER, pool._START = 1, {start!r}
            files = {FILES!r}
            with loader.Loader(files, jobs=2, cache=False) as source:
                source.prefetch(files)
                print(sum(len(source.get(path).calls) for path in files))
        """),
        encoding="utf-8",
    )
    return [sys.executable, str(tmp_path / "unguarded.py")]


def test_a_script_needs_no_main_guard(tmp_path):
    done = subprocess.run(script(tmp_path, pool._START), capture_output=True, text=True, timeout=60)
    assert (done.stdout, done.stderr) == ("8\n", "")


@pytest.mark.skipif(sys.platform == "win32", reason="needs process groups")
def test_ctrl_c_leaves_no_process(tmp_path):
    start = workers_that(f"os.kill(os.getppid(), {int(signal.SIGINT)}); time.sleep(600)", b"step3")
    start = start.replace("in text:", "in text and path.endswith('py'):")
    with subprocess.Popen(script(tmp_path, start), stderr=subprocess.DEVNULL, start_new_session=True) as process:
        assert process.wait(timeout=15) == -signal.SIGINT
    with pytest.raises(ProcessLookupError):
        os.killpg(process.pid, 0)


def test_libcst_words_a_python_syntax_error():
    facts = load({"a.py": b"step()\ndef f(:\n    pass\n", "b.py": b"step()\n\nx = 'open\n"})
    assert (facts["a.py"].fault.line, facts["b.py"].fault.line) == (2, 3)
    assert facts["a.py"].fault.message.startswith("invalid syntax: expected ")
    assert "string literal" in facts["b.py"].fault.message
    assert len(facts["a.py"].calls) == 1


def test_valid_python_is_cleared():
    text = b"x = a[b, *(c, d)], *[e] + f\nfor y in *(1, 2), *'ab': step()\n"
    assert lower("a.py", text).fault is not None
    assert load({"a.py": text})["a.py"].fault is None


def test_the_death_of_the_second_opinion_leaves_the_first(monkeypatch):
    monkeypatch.setattr(pool, "_START", workers_that("os.abort()", b"poison"))
    facts = load({"a.py": b"step()\npoison = = 1\n"})["a.py"]
    assert (facts.fault.kind, facts.fault.line, len(facts.calls)) == ("syntax-error", 2, 1)


def test_a_broken_sum_of_30000_terms():
    facts = load({"a.py": b"step()\nx = " + b"1 + " * 30_000 + b"\n"})["a.py"]
    assert (facts.fault.kind, facts.fault.line, len(facts.calls)) == ("syntax-error", 2, 1)


def with_head_start(files, asked, started, monkeypatch):
    """The facts of the files that are asked for once the spare worker has ended, and the paths lowered after that."""
    monkeypatch.setattr(loader, "BYTES_FOR_HEAD_START", 1)
    lowered, perform = [], loader.perform
    monkeypatch.setattr(loader, "perform", lambda job, path, text: lowered.append(path) or perform(job, path, text))
    with Loader(files, jobs=2, cache=False) as source:
        source.expect(files)
        started[0].wait()
        source.prefetch(asked)
        assert not source.had_mishap
        return {path: pack(source.get(path)) for path in asked}, lowered


def test_what_the_head_start_has_lowered_is_not_lowered_again(started, monkeypatch):
    facts, lowered = with_head_start(FILES, FILES, started, monkeypatch)
    assert facts == {path: pack(lower(path, text)) for path, text in FILES.items()}
    assert lowered == []


def test_a_file_that_ends_the_head_start_costs_nothing_unless_it_is_asked_for(started, monkeypatch):
    monkeypatch.setattr(pool, "_START", workers_that("os._exit(1)", on=b"fatal"))
    files = {"a.py": b"first()", "b.py": b"fatal()", "c.py": b"last()"}
    facts, lowered = with_head_start(files, ["a.py", "c.py"], started, monkeypatch)
    assert facts == {path: pack(lower(path, files[path])) for path in ("a.py", "c.py")}
    assert lowered == ["c.py"]


def test_a_head_start_that_hangs_is_ended(started, monkeypatch):
    monkeypatch.setattr(loader, "BYTES_FOR_HEAD_START", 1)
    monkeypatch.setattr(pool, "_START", workers_that("time.sleep(600)", on=b"step"))
    with Loader(FILES, jobs=2, cache=False) as source:
        source.expect(FILES)
    assert [process.poll() is not None for process in started] == [True]


@pytest.mark.parametrize(("jobs", "least"), [(1, 1), (2, loader.BYTES_FOR_HEAD_START)])
def test_one_job_or_a_small_project_gets_no_head_start(started, monkeypatch, jobs, least):
    monkeypatch.setattr(loader, "BYTES_FOR_HEAD_START", least)
    with Loader(FILES, jobs=jobs, cache=False) as source:
        source.expect(FILES)
    assert started == []


def test_the_scan_and_the_head_start_share_the_files(monkeypatch):
    monkeypatch.setattr(loader, "BYTES_FOR_HEAD_START", 1)
    files = {f"{n}.py": f"step{n}(a)\n".encode() * 200 for n in range(60)} | {"unexpected.py": b"late()"}
    with Loader(files, jobs=2, cache=False) as source:
        source.expect(list(files)[:-1])
        source.prefetch(files)
        assert {path: pack(source.get(path)) for path in files} == {it: pack(lower(it, files[it])) for it in files}
