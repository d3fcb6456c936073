"""Reads a query or a condition for the statuses that it lets through and those that it turns away."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from ax_audit.catalog.lookup import named, snake
from ax_audit.database import closure
from ax_audit.effects.program import Program
from ax_audit.flow.code import Scope, Site
from ax_audit.flow.expressions import children
from ax_audit.resolve.origins import Frame
from ax_audit.rule.warnings.ingredients import is_constant, site_of
from ax_audit.syntax.facts import Attr, Collected, Const, Defined, Each, Expr, Op, Record

_CLAUSES = re.compile(r"\b(?:and|or)\b", re.IGNORECASE)
_NEGATED = re.compile(r"!=|<>|\bnot\b(?!\s+null)|\bdistinct\s+from\b", re.IGNORECASE)
_QUOTED = re.compile(r"'(\w+)'")
_PLACEHOLDER = re.compile(r"[?$%:*]")
# An expression, its frame, and whether what it matches is turned away.
Term = tuple[Expr, Frame, bool]


@dataclass
class Selection:
    """`taken` and `refused` hold words in snake case, and `values` those that are no column's name."""

    taken: set[str] = field(default_factory=set)
    refused: set[str] = field(default_factory=set)
    values: set[str] = field(default_factory=set)

    def add(self, word: str, is_refused: bool) -> None:
        (self.refused if is_refused else self.taken).add(snake(word))


def selection_of(program: Program, terms: Iterable[Term], functions: set[Scope]) -> Selection:
    """Follows the terms through these functions, those written inside them, and constants."""
    found = Selection()

    def parts(term: Term) -> list[Term]:
        inner = _read(program, found, *term)
        return [each for each in inner if is_constant(each[1]) or not functions.isdisjoint(_own(each[1].scope))]

    closure(terms, parts)
    return found


def _own(scope: Scope) -> list[Scope]:
    return [scope, *_own(scope.parent)] if scope.parent and scope.is_inline else [scope]


def conditions_on(site: Site, since: int = 0) -> Iterator[Term]:
    """What must hold, and what must not, for a call to be reached from a node."""
    for branch, other in site.scope.paths.deciding(site.node, since):
        if branch.block:
            yield branch.test, Frame(site.scope), other == branch.yes


def _read(program: Program, found: Selection, expr: Expr, frame: Frame, is_refused: bool) -> Iterator[Term]:
    """Notes the word that an expression is, and gives the terms that it is made of."""
    if site := site_of(expr, frame):
        yield from _read_call(program, found, site, (expr, frame, is_refused))
        return
    match expr:
        case Const(value=str(text)):
            found.add(text, is_refused)
            found.values.add(snake(text))
        case Each():
            pass
        case Record():
            yield from _read_fields(found, expr.fields, frame, is_refused)
        case Op():
            yield from (
                (each, frame, is_refused != (expr.op in ("not", "!=", "not in", "~"))) for each in expr.operands
            )
        case Collected():
            blocks = frame.scope.module.facts.blocks
            loop = blocks[expr.loop]
            inside = (blocks[at] for at in frame.scope.facts.blocks if loop.start <= blocks[at].start <= loop.end)
            yield from ((block.test, frame, is_refused) for block in inside if block.test)
        case Defined():
            inner = Frame(frame.scope.module.scopes[expr.scope], None, frame)
            if not inner.scope.is_class and not program.steps.steps_in(inner.scope):
                yield from ((each.value, inner, is_refused) for each in inner.scope.facts.exits if each.value)
        case _:
            if isinstance(expr, Attr):
                found.add(expr.name, is_refused)
            yield from ((child, frame, is_refused) for child in children(expr))
            yield from ((*origin, is_refused) for origin in program.origins.of(expr, frame))


def _read_fields(found: Selection, fields: dict[str, Expr], frame: Frame, is_refused: bool) -> Iterator[Term]:
    """`{status: {notIn: [...]}}` and `status__ne=...`."""
    for name, value in fields.items():
        column, _, lookup = name.partition("__")
        found.add(column, is_refused)
        yield value, frame, is_refused != named("negations", lookup or column)


def _read_call(program: Program, found: Selection, site: Site, term: Term) -> Iterator[Term]:
    expr, frame, is_refused = term
    # A table's definition lists every status, and selects none.
    if program.steps.direct(site) or (is_constant(frame) and named("declares-columns", site.name)):
        return
    if (access := program.stores.access(site)) and access.reads and access.statement:
        is_bound_refused = _read_sql(found, access.statement.condition, is_refused)
        yield from ((arg, frame, is_bound_refused) for arg in site.arguments[1:])
        return
    if returned := program.origins.of(expr, frame):
        yield from ((*origin, is_refused) for origin in returned)
    found.add(site.name, is_refused)
    is_negated = is_refused != named("negations", site.name)
    yield from ((arg, frame, is_negated) for arg in site.call.args if not returned)
    yield from _read_fields(found, {} if returned else site.call.keywords, frame, is_negated)
    yield from [(site.receiver, frame, is_refused)] if site.receiver and not returned else ()


def _read_sql(found: Selection, condition: str, is_refused: bool) -> bool:
    """Notes a condition's words, and says whether the values bound to it are turned away."""
    found.values.update(map(snake, _QUOTED.findall(condition)))
    clauses = [(clause, is_refused != bool(_NEGATED.search(clause))) for clause in _CLAUSES.split(condition)]
    for clause, is_negated in clauses:
        for word in re.findall(r"\w+", clause):
            found.add(word, is_negated)
    return any(is_negated for clause, is_negated in clauses if _PLACEHOLDER.search(clause))
