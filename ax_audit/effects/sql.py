"""What is needed of a SQL or Cypher statement: its verb, its tables, and the columns that it sets or filters on."""

import re
from dataclasses import dataclass

_TABLE = r"""[`"\[]?(?:[\w*-]+[`"\]]?\.[`"\[]?)*([\w*]+)"""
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
_COMMENTS = re.compile(r"\A(?:\s*(?:--[^\n]*|/\*.*?\*/))+", re.DOTALL)
_CYPHER = re.compile(r"\s*(?:UNWIND\s.*?)?(?:MATCH|MERGE|CREATE)\s*\(", re.DOTALL)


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
    text = _COMMENTS.sub("", text)
    if _CYPHER.match(text):
        return _parse_cypher(text)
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


def _parse_cypher(text: str) -> Statement:
    """A node's label stands for a table, and its properties for columns."""
    _, *parts = re.split(r"\b(MATCH|WHERE|SET|MERGE|CREATE|DELETE|RETURN|WITH)\b", text)
    clauses: dict[str, str] = {}
    for verb, body in zip(parts[::2], parts[1::2], strict=True):
        clauses[verb] = clauses.get(verb, "") + body
    tables = tuple(re.findall(r"\(\w*:`?(\w+)", text)) or ("nodes",)
    condition = " ".join([*re.findall(r"\{.*?\}", clauses.get("MATCH", "")), clauses.get("WHERE", "")])
    adds, removes = "MERGE" in clauses or "CREATE" in clauses, "DELETE" in clauses
    assigned = _ASSIGNED.findall(clauses.get("SET", ""))
    if adds or removes or "SET" in clauses:
        sets = frozenset(() if adds or removes else assigned or "*")
        return Statement(True, False, tables, sets, condition, tuple(assigned if adds else ()), removes)
    return Statement(False, True, tables, frozenset(), condition, tuple(re.findall(r"\w+", clauses.get("RETURN", ""))))
