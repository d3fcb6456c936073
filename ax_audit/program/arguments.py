"""Pairs a call's arguments with a function's parameters."""

from ax_audit.program.code import Scope, Site
from ax_audit.syntax.facts import Expr, Spread

# Array methods that call their argument once for each element.
ITERATING = frozenset(["map", "forEach", "flatMap", "reduce", "filter", "some", "every", "find"])


def argument_for(site: Site, function: Scope, position: int) -> Expr | None:
    param = function.facts.params[position]
    if param.name in site.call.keywords:
        return site.call.keywords[param.name]
    args = site.call.args
    if param.kind in ("plain", "rest") and position < len(args) and not isinstance(args[position], Spread):
        return args[position]
    return None
