"""Pairs a call's arguments with a function's parameters."""

from ax_audit.flow.code import Scope, Site
from ax_audit.flow.expressions import ITERATING, last_name
from ax_audit.syntax.facts import Attr, Defined, Each, Expr, Items, Record, Result, Spread

# Calls that take a function, and after it the arguments to call it with.
_HANDING = frozenset(
    ["submit", "to_thread", "run_in_executor", "run_in_threadpool", "run_sync", "start_soon", "add_task", "partial"]
)
_Arguments = tuple[tuple[Expr, ...], dict[str, Expr]]


def default_of(function: Scope, name: str) -> Expr | None:
    return function.facts.params[function.params[name]].default if name in function.params else None


def arguments_for(site: Site, function: Scope, name: str, is_handed: bool) -> list[Expr]:
    """What a call gives a parameter, as expressions of the caller. A function that `is_handed` is run by a library."""
    args, keywords = _handed(site, function) if is_handed else (site.call.args, site.call.keywords)
    spreads = tuple(arg for arg in args if type(arg) is Spread)
    if function.is_class:
        position, kind = [each for each, binds in function.names.items() if binds[0].type].index(name), "plain"
    else:
        position = function.params[name]
        kind = function.facts.params[position].kind
    if kind == "options" or (site.call.form == "jsx" and position == 0):
        return [Record({key: value for key, value in keywords.items() if key not in function.params}, spreads)]
    if kind == "rest":
        return [Items(args[position:])]
    if name in keywords:
        return [keywords[name]]
    if kind == "plain" and position < len(args) and Spread not in map(type, args[: position + 1]):
        return [args[position]]
    is_python = function.module.language == "python"
    return [Attr(each.of, name) if is_python else Each(each.of) for each in spreads[-1:]]


def _handed(site: Site, function: Scope) -> _Arguments:
    """`pool.submit(work, item)`, `Thread(target=work, args=...)`, `items.map(work)` and `pool.map(work, items)`."""
    args, keywords = site.call.args, site.call.keywords
    if site.receiver and site.scope.module.language != "python":
        if site.name in ITERATING:
            return (*args[1:2], Each(site.receiver)) if site.name == "reduce" else (Each(site.receiver),), {}
        if site.name == "then":
            return (site.receiver,), {}
    for at, given in enumerate((*args, keywords.get("target"))):
        if isinstance(given, Result) and (made := site.scope.module.sites[given.call]).name == "partial":
            return _handed(made, function)
        if last_name(given) == function.name != "" or isinstance(given, Defined):
            if site.name in _HANDING:
                return args[at + 1 :], keywords
            listed = keywords.get("args") or (next(iter(args[at + 1 :]), None) if site.name == "apply_async" else None)
            named = keywords.get("kwargs") or keywords.get("kwds")
            if listed or named:
                fields = named.fields if isinstance(named, Record) else {}
                return listed.items if isinstance(listed, Items) else (), fields
            return tuple(Each(arg) for arg in args if arg is not given)[:1], {}
    return (), {}
