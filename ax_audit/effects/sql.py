"""The little that is needed of a SQL statement: its verb, its tables, and the columns that it sets or filters on."""

import re
from dataclasses import dataclass

_TABLE = r"""[`"\[]?(?:\w+[`"\]]?\.[`"\[]?)?([\w*]+)"""
_WRITE = re.compile(
    rf"\s*(?:(?:insert|replace|upsert|merge)(?:\s+or\s+\w+|\s+ignore)?\s+into\s+{_TABLE}"
    rf"|update\s+(?:or\s+\w+\s+)?{_TABLE}\S*\s+(?:\w+\s+)?set\s|delete\s+from\s+{_TABLE})",
    re.IGNORECASE,
)
_READ = re.compile(r"\s*(?:select\s.*?\sfrom\s|with\s+\w+\s+as\s*\()", re.IGNORECASE | re.DOTALL)
_SOURCES = re.compile(rf"\b(?:from|join)\s+{_TABLE}", re.IGNORECASE)
_ASSIGNED = re.compile(r"""(\w+)[`"]?\s*=""")
_UNSEEN = re.compile(r"(?:\bset|,)\s+(\*)", re.IGNORECASE)
_UPSERT = re.compile(r"\b(?:replace|upsert|merge|do\s+update|key\s+update)\b", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class Statement:
    """`sets` is empty where whole rows are added or removed, and has `*` for columns that cannot be seen. `condition`
    is the text from `WHERE` on. `columns` are the words between `SELECT` and `FROM`, or those of an upsert."""

    writes: bool
    reads: bool
    tables: tuple[str, ...]
    sets: frozenset[str]
    condition: str
    columns: tuple[str, ...] = ()
    removes: bool = False


def parse(text: str) -> Statement | None:
    head, *rest = re.split(r"\bwhere\b", text, maxsplit=1, flags=re.IGNORECASE)
    if written := _WRITE.match(text):
        table = written[1] or written[2] or written[3]
        sets = frozenset(_ASSIGNED.findall(head) + _UNSEEN.findall(head) if written[2] else ())
        columns = tuple(re.findall(r"\w+", head) if written[1] and _UPSERT.search(text) else ())
        return Statement(True, "returning" in text.lower(), (table,), sets, "".join(rest), columns, bool(written[3]))
    if _READ.match(text):
        columns = tuple(re.findall(r"\w+", _SOURCES.split(text)[0]))
        return Statement(False, True, tuple(_SOURCES.findall(text)), frozenset(), "".join(rest), columns)
    return None
