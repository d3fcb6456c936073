"""What the Python store takes for the same input, and what for another."""

import sqlite3
from dataclasses import dataclass
from pathlib import Path

import pytest

from ax_audit.fix.templates.checkpoint_store import Checkpoint


class Thing:
    def __init__(self, **fields):
        vars(self).update(fields)


@dataclass(slots=True)
class Record:
    text: object


class Table:
    """Shows its content as a NumPy array or a data frame does."""

    shape = (1,)

    def __init__(self, text):
        self.tolist = lambda: [text]

    def __array__(self):
        return self


def row(text):
    connection = sqlite3.connect(":memory:")
    connection.row_factory = sqlite3.Row
    found = connection.execute("select ?", [text]).fetchone()
    connection.close()
    return found


def clique(text):
    nodes = [Thing(text=text) for _ in range(30)]
    for node in nodes:
        node.neighbours = list(nodes)
    return nodes[0]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("CHECKPOINT_DIR", str(tmp_path))


def resumes(item=0, **key):
    checkpoint = Checkpoint("job", **key)
    if checkpoint.restore(item):
        return True
    checkpoint.save()
    return False


@pytest.mark.parametrize("make", [str.encode, Path, Record, Table, row, set, lambda text: {"a": (text,)}])
def test_data_counts_by_value(make):
    assert [resumes(inputs=[make(text)]) for text in ("a", "b", "a")] == [False, False, True]


@pytest.mark.parametrize("make", [clique, lambda text: Thing(part=Record(text), client=Thing(id=object()))])
def test_an_item_counts_by_its_fields(make):
    assert [resumes(make(text)) for text in ("a", "b", "a")] == [False, False, True]


def test_another_object_counts_by_its_type_and_the_named_fields():
    clients = [Thing(model="a", session=1), Thing(model="b", session=1), Thing(model="a", session=2)]
    assert [resumes(inputs=[each], fields=["model"]) for each in clients] == [False, False, True]


def test_values_that_only_look_alike_differ():
    assert not any(resumes(inputs=[value]) for value in (1, "1", 1.0, True, None, "None", [1], {1}, {1: 1}))


def test_items_that_cannot_be_told_apart_are_never_skipped(caplog):
    assert [resumes(object()), resumes(object())] == [False, False]
    assert "cannot be told from another" in caplog.text


def test_a_generator_resumes_up_to_its_first_other_item():
    def skipped(items):
        checkpoint = Checkpoint("job", items=iter(items))
        return [item for item in items if checkpoint.restore(item) or checkpoint.save()]

    assert [skipped("abc"), skipped("axc")] == [[], ["a"]]


def test_an_object_of_which_no_field_is_named_counts_by_all_of_them():
    owners = [Thing(agent=Thing(user=user), session=object()) for user in "aba"]
    assert [resumes(inputs=[each], fields=["agent"]) for each in owners] == [False, False, True]


def test_a_steps_work_does_not_grow_with_the_run(tmp_path):
    class Item(str):
        seen = 0

        def __repr__(self):
            Item.seen += 1
            return str(self)

    items, results, files = [Item(n) for n in range(5000)], [], set()
    checkpoint = Checkpoint("job", items=items)
    for item in items[:500]:
        checkpoint.restore(item, results)
        results.append(1)
        checkpoint.save(results)
        files.add(next(tmp_path.iterdir()).stat().st_ino)
    assert (Item.seen < 500 * 500, len(files)) == (True, 1)
