import os
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from ax_audit import cache
from ax_audit.syntax import loader
from ax_audit.syntax.packing import pack

FILES = {"a.py": b"step(a)\n", "b.ts": b"step(a)\n"}


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("AX_AUDIT_CACHE_DIR", str(tmp_path / "cache"))
    return tmp_path / "cache"


@pytest.fixture
def load(monkeypatch):
    """Loads files, and gives their packed facts and the paths that had to be lowered."""
    perform, lowered = loader.perform, []
    monkeypatch.setattr(loader, "perform", lambda job, path, text: lowered.append(path) or perform(job, path, text))

    def load(files=FILES, cache=True):
        lowered.clear()
        with loader.Loader(files, cache=cache) as source:
            return pack([source.get(path) for path in files]), list(lowered)

    return load


def entries(folder):
    return sorted(folder.glob("*/?/*"))


def test_only_new_content_is_lowered_again(load):
    cold, lowered = load()
    assert lowered == ["a.py", "b.ts"]
    assert load() == (cold, [])
    assert load({"moved.py": FILES["a.py"], "b.ts": b"edited()", "b.tsx": FILES["b.ts"]})[1] == ["b.ts", "b.tsx"]


@pytest.mark.parametrize("change", [(cache, "VERSION", "99"), (loader, "lowering_version", lambda: b"other")])
def test_another_version_shares_nothing(load, monkeypatch, change):
    load()
    monkeypatch.setattr(*change)
    assert load()[1] == ["a.py", "b.ts"]


def test_the_key_knows_the_parsers_releases():
    from importlib.metadata import version

    assert all(version(name) in loader._release(name) for name in loader._PARSERS)


def test_without_the_cache_nothing_is_read_or_written(load, folder):
    load(cache=False)
    assert not folder.exists()
    load()
    assert load(cache=False)[1] == ["a.py", "b.ts"]


@pytest.mark.parametrize("damage", [lambda _: b"", lambda data: data[:-3], lambda data: data.replace(b"step", b"stop")])
def test_a_damaged_entry_is_replaced(load, folder, damage):
    cold = load()
    for entry in entries(folder):
        entry.write_bytes(damage(entry.read_bytes()))
    assert load() == cold
    assert load() == (cold[0], [])


def test_an_entry_of_the_wrong_shape_is_a_miss(load, folder):
    cold = load()
    for entry in entries(folder):
        cache.Store().write(entry.name, pack({"not": "facts"}))
    assert load() == cold


def test_a_cache_that_cannot_be_written_only_costs_time(load, folder):
    folder.write_text("a file is in the way")
    assert load() == load() == load(cache=False)
    assert cache.remembered([b"key"], int, lambda: 1) == 1


def test_the_size_is_bounded_and_what_is_used_stays(folder, monkeypatch):
    monkeypatch.setattr(cache, "MAX_BYTES", 16 * 35_000)
    store = cache.Store()
    for n in range(8):
        store.write(f"a{n}", bytes(10_000))
    for age, entry in enumerate(entries(folder)):
        os.utime(entry, (age, age))
    store.read("a0")
    store.trim()
    assert [entry.name for entry in entries(folder)] == ["a0", "a6", "a7"]


def test_parallel_writers_never_show_a_partial_entry():
    values = [bytes([n]) * 200_000 for n in range(4)]

    def write_and_read(value):
        store = cache.Store()
        return [store.write("a", value) or store.read("a") in values for _ in range(30)]

    with ThreadPoolExecutor(4) as threads:
        assert all(map(all, threads.map(write_and_read, values)))


def test_remembered():
    assert cache.remembered([b"a"], tuple[int, ...], lambda: (1, 2)) == (1, 2)
    assert cache.remembered([b"a"], tuple[int, ...], lambda: (3,)) == (1, 2)
    assert cache.remembered([b"b"], tuple[int, ...], lambda: (3,)) == (3,)
    assert cache.remembered([b"a"], str, lambda: "another type") == "another type"


@pytest.mark.skipif(sys.platform != "linux", reason="each system has its own folder")
@pytest.mark.parametrize(("xdg", "expected"), [("/xdg", "/xdg/ax-audit"), ("relative", "/home/me/.cache/ax-audit")])
def test_where_it_lives(monkeypatch, xdg, expected):
    monkeypatch.delenv("AX_AUDIT_CACHE_DIR")
    monkeypatch.setenv("HOME", "/home/me")
    monkeypatch.setenv("XDG_CACHE_HOME", xdg)
    assert cache.folder() == expected
