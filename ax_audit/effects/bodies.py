"""What an HTTP request sends as its body, also where a helper's caller gives it."""

from typing import NamedTuple

from ax_audit.catalog.lookup import named
from ax_audit.database import closure, memo
from ax_audit.flow.code import Scope, Site
from ax_audit.resolve.arguments import arguments_for
from ax_audit.resolve.calls import Calls, Chain
from ax_audit.resolve.kinds import Data, Parameter
from ax_audit.syntax.facts import Choice, Expr, Name, Record, Result, Spread


class _Sent(NamedTuple):
    """The body, or unless `is_body` perhaps the options that hold it."""

    expr: Expr
    scope: Scope
    is_body: bool


class Bodies:
    """A chain ends in the request, and before it come the calls that lead to it."""

    def __init__(self, calls: Calls) -> None:
        self._calls = calls
        self._local = calls.values.local
        self._sent = memo(lambda chain: closure(self._given(chain), self._same))

    def fields(self, chain: Chain) -> set[str]:
        return {name for each in self._sent(chain) if type(each.expr) is Record for name in each.expr.fields}

    def is_given(self, chain: Chain) -> bool:
        """Whether the body is a parameter: whole, spread or serialised."""
        return bool(self._parameters(chain))

    def _parameters(self, chain: Chain) -> list[tuple[str, bool]]:
        return [
            (value.name, each.is_body)
            for each in self._sent(chain)
            if type(each.expr) is Name
            for value in self._local.of(each.expr, each.scope)
            if type(value) is Parameter and not value.path and value.function is chain[0].scope
        ]

    def _given(self, chain: Chain) -> list[_Sent]:
        site = chain[0]
        if len(chain) == 1:
            return [_Sent(arg, site.scope, False) for arg in site.call.args] + _held(site.call.keywords, site.scope)
        helper, callees = chain[1].scope, self._calls.callees(site)
        if callees.is_guessed or callees.functions != [helper]:
            return []
        return [
            _Sent(arg, site.scope, is_body)
            for name, is_body in self._parameters(chain[1:])
            for arg in arguments_for(site, helper, name, is_handed=False)
        ]

    def _same(self, sent: _Sent) -> list[_Sent]:
        expr, scope, is_body = sent
        if type(expr) is Spread:
            return [_Sent(expr.of, scope, is_body)]
        if type(expr) is Choice:
            return [_Sent(each, scope, is_body) for each in expr.options]
        if type(expr) is Record:
            spreads = [_Sent(each, scope, is_body) for each in expr.rest if type(each) is Spread]
            return spreads if is_body else spreads + _held(expr.fields, scope)
        if type(expr) is Result and named("encodes-body", (made := scope.module.sites[expr.call]).name):
            return [_Sent(each, scope, True) for each in (*made.operands, Record(made.call.keywords))]
        if type(expr) is Result and is_body and self._calls.callees(made).classes:
            return [_Sent(Record(made.call.keywords), scope, True)]
        held = self._local.of(expr, scope)
        # What an adapter that was passed in makes: `self.provider.build_request(...)`.
        built = tuple(each for each in held if type(each) is Parameter and Site in map(type, each.path))
        held += self._calls.values.settled(built) if built else ()
        records = (each for each in held if type(each) is Data and type(each.expr) is Record)
        found = [_Sent(each.expr, each.scope, is_body) for each in records]
        binds = scope.names.get(expr.id, ()) if type(expr) is Name else ()
        return found + [_Sent(each.value, scope, is_body) for each in binds if type(each.value) is Result]


def _held(options: dict[str, Expr], scope: Scope) -> list[_Sent]:
    return [_Sent(value, scope, True) for name, value in options.items() if named("request-bodies", name)]
