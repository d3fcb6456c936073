"""Tests the conditions of the catalogue against a framework's set-up."""

from __future__ import annotations

from typing import TYPE_CHECKING

from msgspec import UNSET

from ax_audit.catalog.lookup import named
from ax_audit.catalog.patterns import last_names
from ax_audit.catalog.schema import Condition, Patterns, Scalar
from ax_audit.durability import bounds
from ax_audit.durability.matching import calls_matching
from ax_audit.durability.options import Options
from ax_audit.program.code import Site
from ax_audit.program.expressions import words_of
from ax_audit.program.kinds import Data, Values, foreign_in, functions_in
from ax_audit.program.origins import Frame, Origin
from ax_audit.program.program import Program
from ax_audit.syntax.facts import Const, Expr, Items, Name, Record

if TYPE_CHECKING:
    from ax_audit.durability.setups import Setup


def holds(setup: Setup, condition: Condition) -> bool:
    if condition.without and (setup.given(*condition.without) or not setup.options.is_whole):
        return False
    if condition.never and calls_matching(setup.program, setup.site, condition.never):
        return False
    if condition.call:
        return _is_called(setup, condition)
    if not condition.option:
        return True
    given = setup.given(condition.option)
    if condition.own:
        given = [(expr, frame) for expr, frame in given if expr in setup.site.scope.parts(*setup.site.arguments)]
    return _any_satisfies(setup.program, condition, given)


def _is_called(setup: Setup, condition: Condition) -> bool:
    program = setup.program
    sites = calls_matching(program, setup.site, condition.call)
    if not condition.anywhere:
        sites = [site for site in sites if site in setup.made_by or setup.is_on(site, setup.made_by)]
    if condition.input:
        return any(_takes(program, site, condition.input) for site in sites)
    if condition.option:
        given = setup.given(condition.option) + Options(program, sites).origins(condition.option)
        return bool(sites) and _any_satisfies(program, condition, given)
    return bool(sites) or (not condition.anywhere and _decorates(setup, condition.call))


def _decorates(setup: Setup, patterns: Patterns) -> bool:
    """`@agent.tool`, with no call."""
    return any(
        value.known.fits(patterns) and any(site in setup.made_by for site in value.sites)
        for name in sorted(last_names(patterns)[0])
        for module in setup.program.project.mentioning(name, setup.site.scope.module)
        for scope in module.scopes
        for decorator in scope.facts.decorators
        for value in foreign_in(setup.program.values.of(decorator, scope.parent or scope))
    )


def _takes(program: Program, site: Site, wanted: str) -> bool:
    first = site.call.args[0] if site.call.args else site.call.keywords.get("input")
    values = program.values.of(first, site.scope)
    if wanted == "none":
        return _may_equal(values, None)
    return any(value.known.fits((wanted,)) for value in foreign_in(values))


def _any_satisfies(program: Program, condition: Condition, given: list[Origin]) -> bool:
    return any(_satisfies(program, condition, expr, frame) for expr, frame in given)


def _satisfies(program: Program, condition: Condition, expr: Expr, frame: Frame) -> bool:
    values = _settled(program, expr, frame)
    if condition.equals == "empty":
        return bool(values) and all(map(_is_empty_list, values))
    if condition.equals is not UNSET:
        return _may_equal(values, condition.equals)
    if condition.holds:
        return any(each.known.fits(condition.holds) for each in foreign_in(values + program.values.elements(values)))
    if condition.callable:
        return bool(functions_in(values + program.values.elements(values)))
    if condition.returns:
        return _may_return(program, values, condition.returns)
    if condition.at_least:
        found = amount(program, expr, frame)
        return found is None or found >= condition.at_least
    return not values or not all(map(_is_nothing, values))


def _settled(program: Program, expr: Expr, frame: Frame) -> Values:
    values = program.values.of(expr, frame.scope)
    if any(isinstance(value, Data) and isinstance(value.expr, Name) for value in values):
        # Only its type is known so far, and the callers may settle its value.
        return tuple(Data(root, at.scope) for root, at in program.origins.roots(expr, frame))
    return values


def _may_equal(values: Values, wanted: Scalar) -> bool:
    literals = (each.expr.value for each in values if isinstance(each, Data) and isinstance(each.expr, Const))
    return any(each == wanted and type(each) is type(wanted) for each in literals)


def _may_return(program: Program, values: Values, word: str) -> bool:
    """Whether a function among the values, however deep in lists and objects, returns something with this word."""
    waiting = list(values)
    for value in waiting:
        if isinstance(value, Data):
            waiting += [each for each in program.values.elements((value,)) if each not in waiting]
        for site in (site for made in foreign_in((value,)) for site in made.sites):
            waiting += [each for each in program.calls.given(site) if each not in waiting]
    return any(
        word in words_of(function.module.facts, [each.value for each in function.facts.exits])
        for function in functions_in(tuple(waiting))
    )


def _is_empty_list(value: object) -> bool:
    return isinstance(value, Data) and isinstance(value.expr, Items) and not value.expr.items


def _is_nothing(value: object) -> bool:
    match value:
        case Data(expr=Const(value=content) | Items(items=content)):
            return not content
        case Data(expr=Record() as record):
            return not record.fields and not record.rest
    return False


def amount(program: Program, expr: Expr, frame: Frame) -> float | None:
    """The most that an option may be: a number, the length of a list, or the number in a call that counts."""
    may_grow = isinstance(expr, Name) and bounds.size(program, expr, frame) is None
    amounts = [_amount_of(program, root, at, may_grow) for root, at in program.origins.roots(expr, frame)]
    return None if None in amounts else max((each or 0 for each in amounts), default=None)


def _amount_of(program: Program, root: Expr, frame: Frame, may_grow: bool) -> float | None:
    for site in frame.scope.sites_in(root):
        if len(site.call.args) == 1 and named("counts", site.name):
            return bounds.number(program, site.call.args[0], frame)
    if isinstance(root, Items) and not may_grow:
        return bounds.size(program, root, frame)
    return bounds.number(program, root, frame)
