"""Tests the conditions of the catalogue against a framework's set-up."""

from msgspec import UNSET

from ax_audit.catalog.lookup import named
from ax_audit.catalog.schema import Condition, Conditions, Library, Patterns, Runner, Scalar
from ax_audit.effects.program import Program, remembered
from ax_audit.flow.code import Site
from ax_audit.flow.expressions import last_name, words_of
from ax_audit.resolve.kinds import Data, Foreign, Value, Values, foreign_in, functions_in
from ax_audit.resolve.origins import Frame, Origin
from ax_audit.runs import amounts
from ax_audit.runs.frameworks.matching import calls_matching, makers_of
from ax_audit.runs.frameworks.options import Options
from ax_audit.runs.frameworks.setups import Setup, setups_at
from ax_audit.syntax.facts import Attr, Const, Expr, Items, Name, Record


def holds(setup: Setup, alternatives: Conditions) -> bool:
    return any(_holds(setup, each) for each in alternatives)


def call_holds(program: Program, site: Site, library: Library, alternatives: Conditions) -> bool:
    """The same for a call that sets up no run."""
    return bool(alternatives) and holds(Setup(program, site, library, Runner(call=(), advice={})), alternatives)


def is_several_steps(setup: Setup) -> bool:
    runner = setup.runner
    return not holds(setup, runner.unless) and (not runner.when or holds(setup, runner.when))


@remembered
def setup_at(program: Program, site: Site) -> Setup | None:
    """The framework run that a call sets up: one that takes several steps, if any does."""
    return min(setups_at(program, site), key=lambda setup: not is_several_steps(setup), default=None)


def setups_started_by(program: Program, site: Site) -> list[Setup]:
    setups = (setup_at(program, maker) for maker in (site, *makers_of(program, site)))
    return [setup for setup in setups if setup and site in setup.starts]


def is_one_step(program: Program, site: Site) -> bool:
    setups = setups_started_by(program, site)
    return bool(setups) and not any(map(is_several_steps, setups))


def _holds(setup: Setup, condition: Condition) -> bool:
    if condition.without and (setup.given(*condition.without) or not setup.options.is_whole):
        return False
    if condition.never and calls_matching(setup.program, setup.site, condition.never):
        return False
    if condition.before and not setup.is_before(condition.before):
        return False
    if condition.call:
        return _is_called(setup, condition)
    if not condition.option:
        return True
    given = setup.given(condition.option)
    if condition.own:
        given = [(expr, frame) for expr, frame in given if expr in setup.site.scope.parts(*setup.site.arguments)]
    if condition.at_most:
        return bool(given) and all(_is_at_most(setup.program, condition.at_most, *origin) for origin in given)
    if condition.only:
        return bool(given) and all(_has_only(setup.program, condition.only, *origin) for origin in given)
    return _any_satisfies(setup.program, condition, given)


def _is_at_most(program: Program, most: int, expr: Expr, frame: Frame) -> bool:
    found = [_number_in(program, *root) for root in program.origins.roots(expr, frame)]
    return bool(found) and all(each is not None and each <= most for each in found)


def _has_only(program: Program, patterns: Patterns, expr: Expr, frame: Frame) -> bool:
    def is_listed(item: Expr, at: Frame) -> bool:
        values = program.origins.values(item, at)
        return bool(values) and all(isinstance(each, Foreign) and each.known.fits(patterns) for each in values)

    def items_of(value: Value) -> tuple[Expr, ...]:
        match value:
            case Data(expr=Items(items=items)):
                return items
            case Data(expr=Record(fields=fields, rest=rest)):
                return (*fields.values(), *rest)
        return ()

    lists = program.origins.values(expr, frame)
    return bool(lists) and all(
        isinstance(each, Data)
        and (items := items_of(each))
        and all(is_listed(one, frame.at(each.scope)) for one in items)
        for each in lists
    )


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
        for scope in setup.program.project.index(setup.site.scope.module).scopes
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
    values = program.origins.values(expr, frame)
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
    may_grow = isinstance(expr, Name) and amounts.size(program, expr, frame) is None
    found = [_amount_of(program, root, at, may_grow) for root, at in program.origins.roots(expr, frame)]
    return None if None in found else max((each or 0 for each in found), default=None)


def _amount_of(program: Program, root: Expr, frame: Frame, may_grow: bool) -> float | None:
    if isinstance(root, Items) and not may_grow and not _count_in(root, frame):
        return amounts.size(program, root, frame)
    return _number_in(program, root, frame)


def _number_in(program: Program, root: Expr, frame: Frame) -> float | None:
    count = _count_in(root, frame) or root
    return None if _is_overridden(program, count, frame) else amounts.number(program, count, frame)


def _is_overridden(program: Program, count: Expr, frame: Frame) -> bool:
    """`if (once) settings.steps = 1` says nothing of what the field holds otherwise."""
    changes = program.origins.changes_to(count.of, frame.scope) if type(count) is Attr else ()
    return any(each.member == last_name(count) for each in changes)


def _count_in(root: Expr, frame: Frame) -> Expr | None:
    """The 5 in `stepCountIs(5)`."""
    counting = (site for site in frame.scope.sites_in(root) if len(site.call.args) == 1 and named("counts", site.name))
    return next((site.call.args[0] for site in counting), None)
