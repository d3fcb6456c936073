"""What a call may return."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from ax_audit.catalog.lookup import is_mentioned, named
from ax_audit.program.arguments import ITERATING, argument_for
from ax_audit.program.code import Scope, Site
from ax_audit.program.kinds import (
    OTHER,
    Data,
    Foreign,
    Instance,
    Namespace,
    Outside,
    Part,
    Value,
    Values,
    foreign_in,
    functions_in,
)
from ax_audit.syntax import facts
from ax_audit.syntax.facts import Const, Name, Record

if TYPE_CHECKING:
    from ax_audit.program.values import Evaluator


def result_of(values: Evaluator, site: Site) -> Iterator[Value]:
    callees = values.of(site.call.callee, site.scope)
    for callee in callees:
        if isinstance(callee, Namespace | Instance):
            name = "default" if isinstance(callee, Namespace) else "__call__"
            yield from _called(values, values.members((callee,), name), site)
    yield from _called(values, callees, site)
    if site.name == "bind" or not any(isinstance(callee, Scope) for callee in callees):
        yield from _passed_through(values, site, callees)


def _passed_through(values: Evaluator, site: Site, callees: Values) -> Iterator[Value]:
    """The language's own functions and methods, whose results hold what they were given."""
    scope, args, name = site.scope, site.arguments, site.name
    is_builtin = any(callee.path[0] in ("builtins", "typing", "copy") for callee in foreign_in(callees))
    if name == "getattr" and len(args) > 1:
        for key in values.of(args[1], scope):
            if isinstance(key, Data) and isinstance(key.expr, Const):
                yield from values.members(values.of(args[0], scope), str(key.expr.value))
            elif (
                isinstance(key, Data)
                and isinstance(key.expr, facts.Text)
                and isinstance(start := key.expr.parts[0], Const)
            ):
                # getattr(self, f"do_{stage}")
                methods = scope.owner.children if scope.owner else ()
                yield from (each for each in methods if each.name.startswith(str(start.value)))
    elif name == "cast" and args:
        yield from values.all(args[1:], scope) + values.typed(args[0], scope)
    elif named("same-arguments", name) and (is_builtin or not site.receiver or "context" in name):
        yield from values.all(args, scope)
        yield from (Part(key, value, scope) for key, value in site.call.keywords.items())
    elif site.receiver and named("same-receiver", name):
        is_same = name in ("then", "catch", "bind")
        yield from (value for value in values.of(site.receiver, scope) if is_same or not isinstance(value, Foreign))
    elif site.receiver and named("element-of-receiver", name):
        holders = values.of(site.receiver, scope)
        literal = args[0].value if args and isinstance(args[0], Const) else None
        yield from values.members(holders, literal) if isinstance(literal, str) else values.elements(holders)
        yield from values.all(args[1:], scope)


def _called(values: Evaluator, callees: Values, site: Site) -> Iterator[Value]:
    for callee in callees:
        if isinstance(callee, Foreign):
            called = callee.as_callee(site)
            if called.known.is_library:
                yield called.result(site)
            elif called.path[0] != "builtins" or is_mentioned(called.language, called.path[:1], called.path[-1]):
                yield called.result()
            else:
                yield Foreign(called.language, ("builtins", OTHER)).result()
            if "wraps" in called.known.roles:
                given = values.all(site.arguments, site.scope)
                yield from given + values.elements(given)
            elif site.call.form != "jsx":
                yield from _wrapped(values, site)
        elif isinstance(callee, Scope) and callee.is_class:
            yield Instance(callee, True, site if values.classes.library_bases(callee) else None)
        elif isinstance(callee, Scope):
            returned = values.returned(callee)
            yield from returned
            for position in callee.returned_params:
                yield from values.of(argument_for(site, callee, position), site.scope)
            yield from _wrapped(values, site) if functions_in(returned) else ()
        elif isinstance(callee, Outside):
            yield callee
        elif isinstance(callee, Data) and isinstance(callee.expr, Record):
            # A store hook returns the state that it was made from.
            yield callee
    if site.name in ("map", "flatMap") and not any(isinstance(callee, Scope | Foreign) for callee in callees):
        yield from _wrapped(values, site)


def _wrapped(values: Evaluator, site: Site) -> Iterator[Value]:
    """A library that is given a function may return it wrapped (`useCallback`), or its result (`useMemo`)."""
    for arg in site.call.args:
        if isinstance(arg, facts.Defined) or (isinstance(arg, Name) and site.scope.defines(arg.id)):
            for function in functions_in(values.of(arg, site.scope)):
                yield from () if site.name in ITERATING else [function]
                yield from values.returned(function)
