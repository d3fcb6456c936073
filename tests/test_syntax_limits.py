"""Broken, huge and oddly saved sources."""

import codecs
import random
import zlib
from pathlib import Path

import pytest
from spelling import Lowered

from ax_audit.syntax.decoding import Unreadable, decode_source
from ax_audit.syntax.lower import lower
from ax_audit.syntax.packing import pack, unpack

FIXTURES = Path(__file__).parents[1] / "fixtures"
TEXT = "name = 'café €'\nstep()\n"
both = pytest.mark.parametrize("path", ["a.py", "a.ts"])


@both
@pytest.mark.parametrize(
    ("source", "kind"),
    [
        ("[" * 30_000 + "]" * 30_000, "too-deep"),
        ("(" * 30_000 + "a" + ")" * 30_000, "too-deep"),
        ("[" * 30_000 + "a" + "]" * 30_000 + " = b", "too-deep"),
        ("a" + ".b" * 30_000, "too-deep"),
        ("(" * 30_000, "syntax-error"),
        ("'a' + " * 30_000, "syntax-error"),
    ],
    ids=["brackets", "parentheses", "pattern", "attributes", "unclosed", "broken sum"],
)
def test_past_a_limit_is_a_fault_and_the_rest_is_read(path, source, kind):
    lowered = Lowered(path, f"step();\nx = {source}\n")
    assert (lowered.fault.kind, lowered.fault.line, lowered.calls) == (kind, 2, ["step"])


@both
@pytest.mark.parametrize("link", [".b()", " + b()", " + b() - 1"])
def test_a_long_chain_is_not_nesting(path, link):
    facts = unpack(pack(lower(path, f"x = a{link * 3000}".encode())))
    assert (facts.fault, len(facts.calls)) == (None, 3000)


def test_a_long_else_if_is_not_nesting():
    lowered = Lowered("a.ts", " else ".join(["if (a) b();"] * 500))
    assert (lowered.fault, len(lowered.calls)) == (None, 500)


def test_indentation_that_would_crash_the_grammar():
    source = "".join(" " * depth + "if a:\n" for depth in range(600)) + " " * 600 + "'text'\n"
    assert Lowered("a.py", source).fault.kind == "too-deep"


@both
def test_bulk_data_is_skipped_unless_it_holds_code(path):
    rows = "[1, 'a'], " * 3000
    assert Lowered(path, f"x = [{rows}]").binds == ["assign x = ?()"]
    assert Lowered(path, f"x = [{rows} step()]").calls == ["step"]


@pytest.mark.parametrize(
    ("path", "source"),
    [("a.py", "a()\nx = = 1\nfor a in b:\n    step()\n"), ("a.ts", "a()\nlet x = = 1;\nfor (a of b) step()\n")],
)
def test_code_after_a_syntax_error_is_read(path, source):
    lowered = Lowered(path, source)
    assert (lowered.fault.kind, lowered.fault.line, lowered.nesting("step")) == ("syntax-error", 2, ["for"])


def test_truncated_and_spliced_sources_lower():
    chance = random.Random(1)
    for suffix in (".py", ".ts"):
        sources = [path.read_bytes() for path in sorted(FIXTURES.rglob(f"*{suffix}"))]
        for _ in range(400):
            head, tail = chance.choice(sources), chance.choice([*sources, b""])
            spliced = head[: chance.randint(0, len(head))] + tail[chance.randint(0, len(tail)) :]
            fault = unpack(pack(lower(suffix, decode_source(suffix, spliced)))).fault
            assert fault is None or fault.kind == "syntax-error", (fault, spliced)


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(
    "encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32", "utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be", "cp1252"]
)
def test_every_way_of_saving_gives_the_same_text(encoding, end):
    assert decode_source("a.py", TEXT.replace("\n", end).encode(encoding)) == TEXT.encode()


def test_big_endian_marks():
    assert decode_source("a.ts", codecs.BOM_UTF16_BE + TEXT.encode("utf-16-be")) == TEXT.encode()
    assert decode_source("a.ts", codecs.BOM_UTF32_BE + TEXT.encode("utf-32-be")) == TEXT.encode()


@pytest.mark.parametrize(
    ("declared", "actual"),
    [("shift_jis", "shift_jis"), *((name, "utf-8") for name in ("no-such", "ascii", "hex", "utf-16", "rot13"))],
)
def test_coding_lines_right_and_wrong(declared, actual):
    text = f"#!/usr/bin/python\n# -*- coding: {declared} -*-\nx = '表'\n"
    assert decode_source("a.py", text.encode(actual)) == text.encode()


@pytest.mark.parametrize("raw", [b"", b"const separator = '\0';\n", b"x='\0'", "x = 'é\0\x1b[0m'\n".encode()])
def test_a_nul_in_a_string_is_not_binary(raw):
    assert decode_source("a.ts", raw) == raw


@pytest.mark.parametrize(
    "raw",
    [
        bytes(1000),
        bytes(range(256)) * 8,
        random.Random(1).randbytes(5000),
        b"\x47\x40\x11\x10\x00\x42\xf0\x25\x00\x01\xc1\x00\x00" + b"\xff" * 175,
        zlib.compress(TEXT.encode() * 50),
        b"\x00\x01\x02binary",
    ],
    ids=["zeros", "every byte", "random", "video named .ts", "compressed", "short"],
)
def test_binary_files_are_refused(raw):
    with pytest.raises(Unreadable) as refusal:
        decode_source("a.ts", raw)
    assert refusal.value.kind == "binary"
