"""Keeps users' text (file names, source lines, identifiers) from acting on whatever shows it."""

import re

_QUOTED = re.compile(r"`([^`]+)`")


def printable(text: str) -> str:
    """One line that a terminal only displays: escapes, line ends, direction marks and stray bytes are spelt out."""
    if text.isprintable():
        return text
    return "".join(char if char.isprintable() else char.encode("unicode_escape").decode() for char in text)


def split_quoted(message: str) -> list[tuple[str, bool]]:
    """The parts of a message, each with whether it stood in backticks."""
    return [(part, index % 2 == 1) for index, part in enumerate(_QUOTED.split(message)) if part]
