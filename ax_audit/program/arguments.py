"""Pairs a call's arguments with a function's parameters."""

from ax_audit.program.code import Scope, Site
from ax_audit.program.expressions import last_name
from ax_audit.syntax.facts import Expr, Items, Record, Result, Spread

# Array methods that call their argument once for each element.
ITERATING = frozenset(["map", "forEach", "flatMap", "reduce", "filter", "some", "every", "find"])
# Calls that take a function, and after it the arguments to call it with.
_HANDING = frozenset(
    ["submit", "to_thread", "run_in_executor", "run_in_threadpool", "run_sync", "start_soon", "add_task", "partial"]
)
Arguments = tuple[tuple[Expr, ...], dict[str, Expr]]


def argument_for(site: Site, function: Scope, position: int) -> Expr | None:
    param = function.facts.params[position]
    args, keywords = handed_to(function, site) or (site.call.args, site.call.keywords)
    if param.name in keywords:
        return keywords[param.name]
    if param.kind in ("plain", "rest") and position < len(args) and not isinstance(args[position], Spread):
        return args[position]
    return None


def handed_to(function: Scope, site: Site) -> Arguments | None:
    """What a call that has a function run gives it: `pool.submit(work, item)`, `Thread(target=work, args=...)`."""
    if site.name == function.name or not function.name:
        return None
    args, keywords = site.call.args, site.call.keywords
    for at, given in enumerate((*args, keywords.get("target"))):
        if isinstance(given, Result) and (made := site.scope.module.sites[given.call]).name == "partial":
            return handed_to(function, made)
        if last_name(given) == function.name:
            if site.name in _HANDING:
                return args[at + 1 :], keywords
            listed = keywords.get("args") or (next(iter(args[at + 1 :]), None) if site.name == "apply_async" else None)
            named = keywords.get("kwargs") or keywords.get("kwds")
            if listed or named:
                return listed.items if isinstance(listed, Items) else (), named.fields if isinstance(
                    named, Record
                ) else {}
    return None
