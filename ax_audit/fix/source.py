"""A file as it is saved, edits to it that keep its encoding and line ends, and the diff between the two."""

import codecs
import difflib
import io
import os
import re
import tokenize
from bisect import bisect_left
from collections.abc import Iterable
from contextlib import suppress
from typing import NamedTuple

from ax_audit.fix.outline import Unfit

_LONG = 5000


class Edit(NamedTuple):
    start: int
    end: int
    text: str


class Source:
    """`text` has LF line ends, a final one, and no byte order mark. Edits are made in its offsets."""

    def __init__(self, data: bytes, is_python: bool) -> None:
        if b"\0" in data or re.search(rb"\r(?!\n)", data):
            raise Unfit("git cannot patch the file", "it is UTF-16, or holds a NUL or a bare carriage return")
        self.mark = codecs.BOM_UTF8 if data.startswith(codecs.BOM_UTF8) else b""
        data = data.removeprefix(self.mark)
        self.encoding = _encoding(data, is_python)
        self.saved = data.decode(self.encoding)
        self.newline = "\r\n" if self.saved.count("\r\n") * 2 > self.saved.count("\n") else "\n"
        self.added = "" if self.saved.endswith("\n") else self.newline
        self.text = (self.saved + self.added).replace("\r\n", "\n")

    def edited(self, edits: Iterable[Edit]) -> bytes:
        saved = self.saved + self.added
        returns = [found.start() - index for index, found in enumerate(re.finditer("\r\n", saved))]
        moved = [
            Edit(start + bisect_left(returns, start), end + bisect_left(returns, end), text.replace("\n", self.newline))
            for start, end, text in edits
        ]
        return self.mark + apply(saved, moved).removesuffix(self.added).encode(self.encoding)


def _encoding(data: bytes, is_python: bool) -> str:
    """One that gives the same bytes back. Latin-1 does so for any file."""
    with suppress(SyntaxError, UnicodeError, LookupError):
        encoding = tokenize.detect_encoding(io.BytesIO(data).readline)[0] if is_python else "utf-8"
        if data.decode(encoding).encode(encoding) == data:
            return encoding
    return "latin-1"


def apply(text: str, edits: Iterable[Edit]) -> str:
    """Insertions at one place keep their order."""
    pieces, done = [], 0
    for edit in sorted(edits, key=lambda edit: edit[:2]):
        pieces += [text[done : edit.start], edit.text]
        done = max(done, edit.end)
    return "".join(pieces) + text[done:]


def diff(path: str, old: bytes | None, new: bytes) -> bytes:
    """In git's format. `old` is None for a new file."""
    labels, tab = (_label(f"a/{path}"), _label(f"b/{path}")), b"\t" if " " in path else b""
    lines = [b"diff --git %s %s\n" % labels]
    lines += [b"new file mode 100644\n", b"--- /dev/null\n"] if old is None else [b"--- %s%s\n" % (labels[0], tab)]
    lines += [b"+++ %s%s\n" % (labels[1], tab)]
    before, after = io.BytesIO(old or b"").readlines(), io.BytesIO(new).readlines()
    # The shortcut that `unified_diff` always takes shows a common line, such as `}`, as removed and added again.
    for hunk in difflib.SequenceMatcher(None, before, after, autojunk=len(before) > _LONG).get_grouped_opcodes():
        (_, old_start, _, new_start, _), (_, _, old_end, _, new_end) = hunk[0], hunk[-1]
        ranges = (old_start + bool(before), old_end - old_start, new_start + 1, new_end - new_start)
        lines.append(b"@@ -%d,%d +%d,%d @@\n" % ranges)
        for change, old_start, old_end, new_start, new_end in hunk:
            lines += [(b" " if change == "equal" else b"-") + line for line in before[old_start:old_end]]
            lines += [b"+" + line for line in after[new_start:new_end] if change != "equal"]
    return b"".join(line if line.endswith(b"\n") else line + b"\n\\ No newline at end of file\n" for line in lines)


def _label(path: str) -> bytes:
    name = os.fsencode(path)
    quoted = re.sub(rb'[^ -~]|["\\]', lambda found: b"\\%03o" % found[0][0], name)
    return name if quoted == name else b'"%s"' % quoted
