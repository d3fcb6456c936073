"""Put statements into a file in its own style, without moving what is there."""

import json
import re
from collections import Counter
from dataclasses import dataclass
from itertools import pairwise

from ax_audit.fix.outline import Outline, Statement
from ax_audit.fix.source import Edit

_WIDTH = 100


@dataclass(frozen=True)
class Style:
    indent: str
    quote: str
    semicolon: str

    def string(self, value: str) -> str:
        plain = json.dumps(value)
        return f"'{plain[1:-1]}'" if self.quote == "'" and not re.search("['\"]", value) else plain


def style_of(outline: Outline) -> Style:
    text = outline.text
    code = re.sub(r'(?s)""".*?"""|#[^\n]*' if outline.is_python else r"(?s)`.*?`|/\*.*?\*/|(?<!:)//[^\n]*", "", text)
    quotes = Counter(found[0][0] for found in re.finditer(r""""[^"\n]*"|'[^'\n]*'""", code))
    lines = [(_indentation(line), line.rstrip()) for line in code.split("\n") if line.strip()]
    steps = Counter(
        inner.removeprefix(outer)
        for (outer, line), (inner, _) in pairwise(lines)
        if line.endswith(":" if outline.is_python else "{") and len(inner) > len(outer)
    )
    indent = steps.most_common(1)[0][0] if steps else "    " if outline.is_python else "  "
    ends = Counter(line[-1] == ";" for _, line in lines if line[-1] in ";)]'\"")
    semicolon = ";" if not outline.is_python and ends[True] * 2 >= ends[False] else ""
    return Style(indent, "'" if quotes["'"] > quotes['"'] else '"', semicolon)


def _indentation(line: str) -> str:
    return line[: len(line) - len(line.lstrip(" \t"))]


class Layout:
    def __init__(self, outline: Outline, style: Style) -> None:
        self.text, self.is_python, self.style = outline.text, outline.is_python, style
        self.comment = re.compile(r"[ \t]*(#.*)?" if self.is_python else r"[ \t]*(//.*|/\*.*\*/\s*)?")
        self.edits: list[Edit] = []

    def line_start(self, offset: int) -> int:
        return self.text.rfind("\n", 0, offset) + 1

    def line_end(self, offset: int) -> int:
        return self.text.index("\n", offset)

    def indent_at(self, offset: int) -> str:
        return _indentation(self.text[self.line_start(offset) : offset + 1])

    def starts_line(self, offset: int) -> bool:
        return not self.text[self.line_start(offset) : offset].strip()

    def ends_line(self, offset: int) -> bool:
        return bool(self.comment.fullmatch(self.text[offset : self.line_end(offset)].lstrip(";")))

    def insert(self, offset: int, text: str) -> None:
        self.edits.append(Edit(offset, offset, text))

    def break_before(self, offset: int, indent: str, lines: list[str]) -> None:
        """Move what starts at `offset` to a line of its own, below `lines`."""
        gap = len(self.text[:offset].rstrip(" \t"))
        self.edits.append(Edit(gap, offset, "".join(f"\n{indent}{line}" for line in [*lines, ""])))

    def above_comments(self, offset: int) -> int:
        """The start of the line, or of the comment lines that belong to it."""
        start, indent = self.line_start(offset), self.indent_at(offset)
        while start:
            above = self.line_start(start - 1)
            line = self.text[above : start - 1]
            if not re.match(rf"{indent}(#(?!!|.*coding[:=])|//(?!/))" if self.is_python else rf"{indent}//(?!/)", line):
                break
            start = above
        return start or self.line_start(offset)

    def open(self, statement: Statement, lines: list[str]) -> str:
        """Put `lines` before the statement, opening a block if it needs one. Returns their indentation."""
        start, follows = statement.span.start, statement.follows
        indent = self.indent_at(start)
        if follows is not None:
            self.insert(follows, " {")
        if self.starts_line(start):
            self.insert(self.above_comments(start), "".join(f"{indent}{line}\n" for line in lines))
        elif follows is not None or (self.is_python and self.text[:start].rstrip().endswith(":")):
            indent += self.style.indent
            self.break_before(start, indent, lines)
        else:
            ended = (line if line.endswith((";", ",", "{", "(")) else f"{line};" for line in lines)
            self.insert(start, "".join(f"{line.strip()} " for line in ended))
        return indent

    def close(self, statement: Statement, indent: str, lines: list[str]) -> None:
        """Put `lines` after the statement, and end the block that `open` began."""
        self.after(statement.span.end, indent, lines)
        if statement.follows is not None:
            self.after(statement.span.end, self.indent_at(statement.follows - 1), ["}"])

    def after(self, offset: int, indent: str, lines: list[str]) -> None:
        if not lines:
            return
        if self.ends_line(offset):
            offset = self.line_end(offset)
        # Without a semicolon, `clear()` would be called with a next line that starts with a bracket.
        rest = self.text[offset:]
        joins = re.match(r"\s*[(\[`]" if rest.startswith("\n") else r"\s*[^\s}]", rest) and lines[-1].endswith(")")
        self.insert(
            offset, "".join(f"\n{indent}{line}" for line in lines) + (";" if joins and not self.is_python else "")
        )

    def below_block(self, offset: int, indent: str) -> int:
        """The end of the last comment line that still belongs to a Python block ending at `offset`."""
        trailing = re.compile(rf"(\n{indent}[ \t]+#.*)*").match(self.text, self.line_end(offset))
        return trailing.end() if trailing else offset

    def call(self, indent: str, opening: str, arguments: list[str], closing: str, padding: str = "") -> list[str]:
        """On as few lines as Black or Prettier would use."""
        room, step = _WIDTH - len(indent.expandtabs(4)), self.style.indent
        joined = ", ".join(arguments)
        if len(line := f"{opening}{padding}{joined}{padding}{closing}") <= room:
            return [line]
        if self.is_python and len(step + joined) <= room:
            return [opening, step + joined, closing]
        return [opening, *(f"{step}{each}," for each in arguments), closing]
