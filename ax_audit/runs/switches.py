"""What the literals that a call gives decide in its callee: `send(text, embedding=True)` never gets to the chat."""

from ax_audit.database import closure
from ax_audit.effects.program import Program
from ax_audit.flow.code import Scope, Site
from ax_audit.flow.graph import Branch
from ax_audit.resolve.arguments import default_of
from ax_audit.syntax.facts import Attr, Choice, Const, Expr, Items, Name, Op, Record

# The parameters that are given a literal, each with that literal.
Literals = dict[str, Const | Record]


def literals_given(program: Program, site: Site, function: Scope, known: Literals) -> Literals:
    """`known` are those of the call's own function. A decorator may fill in any argument."""
    found: Literals = {}
    for name in () if function.facts.decorators else function.params:
        if name not in function.names and not function.changes_to(name):
            given = program.values.local.arguments(site, function, name, False)
            default = default_of(function, name)
            value = literal(given[0], site.scope, known) if given else default if type(default) is Const else None
            if value:
                found[name] = value
    return found


def literal(expr: Expr | None, scope: Scope, known: Literals) -> Const | Record | None:
    if type(expr) is Attr and type(record := literal(expr.of, scope, known)) is Record:
        return field if type(field := record.fields.get(expr.name)) is Const else None
    if type(expr) is Name and expr.id in scope.params:
        return known.get(expr.id)
    if type(expr) is Name and scope.parent and len(binds := scope.names.get(expr.id, [])) == 1:
        is_settled = len(scope.changes_to(expr.id)) == 1 and binds[0].at <= expr.at
        return literal(binds[0].value, scope, known) if is_settled else None
    return expr if type(expr) is Const or (type(expr) is Record and not expr.rest) else None


def switched_on(function: Scope, sites: list[Site], known: Literals) -> list[Site]:
    """Those of a function's calls that it can get to with these arguments."""
    if not known:
        return sites
    graph, taken = function.graph, {}
    for branch in graph.branches:
        if (holds := _holds(branch.test, function, known)) is not None:
            if holds and _may_fall_through(function, branch):
                return sites
            taken[branch.node] = [branch.yes if holds else branch.no]
    reached = set(closure([0], lambda node: taken.get(node) or (*graph.after[node], *graph.handlers.get(node, ()))))
    return [site for site in sites if site.node in reached or not function.paths.may_lead_to(0, site.node)]


def _may_fall_through(function: Scope, branch: Branch) -> bool:
    """`case "a":`, with the statements under the next case."""
    return bool(branch.block and branch.block.lacks_break) and function.graph.after[branch.yes] != [branch.yes + 1]


def _holds(test: Expr, scope: Scope, known: Literals) -> bool | None:
    match test:
        case Op(op="not", operands=(inner,)):
            return None if (holds := _holds(inner, scope, known)) is None else not holds
        case Op(op="==" | "!=" | "in" | "not in", operands=(left, right)):
            others = right.items if type(right) is Items else (right,) if "=" in test.op else (None,)
            found = [literal(each, scope, known) for each in (left, *others)]
            values = [each.value for each in found if type(each) is Const]
            return (values[0] in values[1:]) == (test.op in ("==", "in")) if len(values) == len(found) else None
        case Choice(test=None):
            parts = [_holds(each, scope, known) for each in test.options]
            return not test.is_and if (not test.is_and) in parts else None if None in parts else test.is_and
        case Name() | Attr():
            return bool(value.value) if type(value := literal(test, scope, known)) is Const else None
    return None
