"""Turns a file, as people save it, into UTF-8 with LF line ends."""

import codecs
import re

# UTF-32 comes first, because its little-endian mark starts with that of UTF-16.
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32-le"),
    (codecs.BOM_UTF32_BE, "utf-32-be"),
    (codecs.BOM_UTF16_LE, "utf-16-le"),
    (codecs.BOM_UTF16_BE, "utf-16-be"),
)
_CODING_LINE = re.compile(rb"(?:[ \t\f]*(?:#[^\r\n]*)?(?:\r\n?|\n))??[ \t\f]*#[^\r\n]*?coding[:=][ \t]*([-\w.]+)")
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
    text = _widened(raw) if b"\0" in raw or raw.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) else None
    if text is None:
        text = raw if raw.isascii() else _narrow(path, raw)
    if _is_binary(text, was_text=text is raw):
        raise Unreadable("binary", "this is a binary file, not source text")
    return text.replace(b"\r\n", b"\n").replace(b"\r", b"\n") if b"\r" in text else text


def _widened(raw: bytes) -> bytes | None:
    """The text of a UTF-16 or UTF-32 file."""
    for mark, encoding in _MARKS:
        if raw.startswith(mark):
            return raw[len(mark) :].decode(encoding, "replace").encode()
    # Without a mark: code is mostly ASCII, so most of its characters are one low byte among zeros.
    sample = raw[:_SAMPLE]
    for _, encoding in _MARKS:
        characters = sample.decode(encoding, "replace")
        if sum(" " <= character <= "~" or character in "\t\r\n" for character in characters) * 3 > len(characters):
            return raw.decode(encoding, "replace").encode()
    return None


def _narrow(path: str, raw: bytes) -> bytes:
    """The text of a file that is not ASCII, in an encoding that extends it."""
    if raw.startswith(codecs.BOM_UTF8):
        return raw[len(codecs.BOM_UTF8) :].decode(errors="replace").encode()
    if path.endswith((".py", ".pyi")) and (declared := _CODING_LINE.match(raw)):
        try:
            if b"coding".decode(declared[1].decode()) == "coding":
                return raw.decode(declared[1].decode()).encode()
        except (LookupError, ValueError):
            pass  # A coding line that is wrong is no reason to leave the code unread.
    try:
        raw.decode()
    except UnicodeDecodeError:
        return raw.decode("cp1252", "replace").encode()
    return raw


def _is_binary(text: bytes, *, was_text: bool) -> bool:
    """A few control characters may sit in the strings of a real source, but they are one byte in ten of random data."""
    if was_text and b"\0" not in text:
        return False
    sample = text[:_SAMPLE]
    controls = len(sample) - len(sample.translate(None, _CONTROLS))
    return controls * (10 if was_text else 40) > len(sample)
