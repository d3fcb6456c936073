"""One self-contained page that lists every run. Its template, styles and script are in `page/`."""

import base64
import hashlib
from collections import Counter, defaultdict
from dataclasses import dataclass
from pathlib import Path

import jinja2
from markupsafe import Markup
from pygments.lexers.javascript import TypeScriptLexer
from pygments.lexers.python import PythonLexer
from pygments.token import Token

from ax_audit._version import VERSION
from ax_audit.catalog import load_rule
from ax_audit.report.escaping import printable, split_quoted
from ax_audit.report.heading import outcome, scope
from ax_audit.report.listing import Entry, count, entries, fix_first, headline, impact, totals, where
from ax_audit.report.rail import rail
from ax_audit.report.repairs import repairs_for
from ax_audit.report.sources import Sources, is_python
from ax_audit.report.types import Report, Run

_PAGE = Path(__file__).with_name("page")
_STATUSES = ("fail", "warn", "unknown", "pass", "baselined", "suppressed", "filtered", "skip")
_OPENING_LINES = 12
_TOKEN_STYLES = {
    Token.Comment: "comment",
    Token.Keyword: "keyword",
    Token.Operator.Word: "keyword",
    Token.String: "literal",
    Token.Number: "literal",
}


@dataclass(frozen=True, slots=True)
class Line:
    """A line of a run's source, as pairs of a style and its text. `role` is its part in the trace, if it has one."""

    number: int
    tokens: list[tuple[str, str]]
    role: str
    after_gap: bool


def render(report: Report) -> str:
    listed = sorted(entries(report, show_all=True), key=_order)
    statuses = Counter(entry.status for entry in listed)
    sources = Sources(report)
    style, script = _read("style.css"), _read("facets.js") + _read("filters.js")
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(_PAGE),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters.update(printable=printable, prose=_prose, counted=count, headline=headline, rail=rail)
    environment.filters.update(impact=impact, where=where, code=sources.code, source=lambda run: _source(run, sources))
    environment.filters.update(repairs=lambda run: repairs_for(run, sources))
    page = environment.get_template("report.html").render(
        report=report,
        project=report._root.resolve().name,
        rule=load_rule(),
        version=VERSION,
        totals=totals(report),
        entries=listed,
        statuses=statuses,
        outcome=outcome(report, statuses),
        scope=scope(report),
        first=fix_first(report),
        style=Markup(style),
        script=Markup(script),
        policy=f"default-src 'none'; img-src data:; style-src {_digest(style)}; script-src {_digest(script)}",
    )
    # As ASCII, the page is right whatever the encoding of the console that it is redirected from.
    return page.encode("ascii", "xmlcharrefreplace").decode()


def _order(entry: Entry) -> tuple[int, int]:
    """Findings by rank, then the other runs by status."""
    return (0, entry.finding.rank) if entry.finding else (1, _STATUSES.index(entry.status))


def _read(name: str) -> str:
    return (_PAGE / name).read_text(encoding="utf-8")


def _digest(text: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()}'"


def _prose(message: str) -> Markup:
    parts = split_quoted(printable(message))
    return Markup().join(Markup("<code>{}</code>").format(part) if quoted else part for part, quoted in parts)


def _source(run: Run, sources: Sources) -> list[Line]:
    """The run's opening lines, and each later line of it that the trace names."""
    last = max(run.end_line, run.line)
    roles = {hop.line: hop.role for hop in run.trace if (hop.file, hop.cell) == (run.file, run.cell)} | {
        run.line: "run"
    }
    numbers = [n for n in range(run.line, last + 1) if n < run.line + _OPENING_LINES or n in roles or n == last]
    code = sources.excerpt(run, numbers)
    lexer = PythonLexer() if is_python(run) else TypeScriptLexer()
    tokens: defaultdict[int, list[tuple[str, str]]] = defaultdict(list)
    # Lines that follow each other are read together, for the strings and comments that span several.
    for start in (number for number in code if number - 1 not in code):
        end = next(number for number in range(start, last + 2) if number not in code)
        number = start
        for _, kind, text in lexer.get_tokens_unprocessed("".join(f"{code[n]}\n" for n in range(start, end))):
            style = next((style for parent, style in _TOKEN_STYLES.items() if parent in kind.split()), "")
            for offset, part in enumerate(text.split("\n")):
                tokens[number + offset].append((style, part))
            number += text.count("\n")
    return [Line(n, tokens[n], roles.get(n, ""), n != run.line and n - 1 not in code) for n in code]
