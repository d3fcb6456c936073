"""Turns a file, as people save it, into UTF-8 with LF line ends."""

import codecs
import re

# UTF-32 comes first, because its little-endian mark starts with that of UTF-16.
_WIDE = (
    (codecs.BOM_UTF32_LE, "utf-32-le"),
    (codecs.BOM_UTF32_BE, "utf-32-be"),
    (codecs.BOM_UTF16_LE, "utf-16-le"),
    (codecs.BOM_UTF16_BE, "utf-16-be"),
)
_CODING_LINE = re.compile(rb"(?:[ \t\f]*(?:#[^\r\n]*)?(?:\r\n?|\n))??[ \t\f]*#[^\r\n]*?coding[:=][ \t]*([-\w.]+)")
_PLAIN = re.compile(r"[ -~\t\r\n]")
_CONTROLS = bytes([*range(9), *range(14, 27), *range(28, 32)])
_SAMPLE = 8192


class Unreadable(Exception):
    """A file that is not source text. `kind` is its kind under `problems`."""

    def __init__(self, kind: str, message: str) -> None:
        super().__init__(message)
        self.kind = kind
        self.message = message


def decode_source(path: str, raw: bytes) -> bytes:
    """`raw` as UTF-8 with LF line ends and no byte order mark. Raises `Unreadable` for a binary file."""
    text = _wide(raw) if b"\0" in raw else None
    if text is None:
        is_utf8 = _is_utf8(raw)
        if _is_binary(raw, is_utf8=is_utf8):
            raise Unreadable("binary", "this is a binary file, not source text")
        text = raw if raw.isascii() else _narrow(path, raw, is_utf8=is_utf8)
    return text.replace(b"\r\n", b"\n").replace(b"\r", b"\n") if b"\r" in text else text


def _wide(raw: bytes) -> bytes | None:
    """The text of a UTF-16 or UTF-32 file, which is known by the ASCII that all code is full of."""
    for mark, encoding in _WIDE:
        body = raw.removeprefix(mark)
        sample = body[:_SAMPLE].decode(encoding, "replace")
        plain = len(_PLAIN.findall(sample))
        is_marked = raw.startswith(mark) and plain * 20 >= len(sample)
        if is_marked or (plain * 3 > len(sample) and _PLAIN.match(sample)):
            return body.decode(encoding, "replace").encode()
    return None


def _narrow(path: str, raw: bytes, *, is_utf8: bool) -> bytes:
    """The text of a file that is not ASCII, in an encoding that extends it."""
    if raw.startswith(codecs.BOM_UTF8):
        return raw.decode("utf-8-sig", "replace").encode()
    if raw in (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE):
        return b""
    if path.endswith((".py", ".pyi")) and (declared := _CODING_LINE.match(raw)):
        try:
            if b"coding".decode(declared[1].decode()) == "coding":
                return raw.decode(declared[1].decode()).encode()
        except (LookupError, ValueError):
            pass  # A coding line that is wrong is no reason to leave the code unread.
    return raw if is_utf8 else raw.decode("cp1252", "replace").encode()


def _is_utf8(raw: bytes) -> bool:
    try:
        raw.decode()
    except UnicodeDecodeError:
        return False
    return True


def _is_binary(raw: bytes, *, is_utf8: bool) -> bool:
    """A few control characters may sit in the strings of a real source, but they are one byte in ten of random data."""
    has_nul = b"\0" in raw
    if is_utf8 and not has_nul:
        return False
    if has_nul and not is_utf8:
        return True
    sample = raw[:_SAMPLE]
    controls = len(sample) - len(sample.translate(None, _CONTROLS))
    return controls > 1 and controls * 20 > len(sample)
