"""Which functions lead to a large part of the program, so that what lies below them says little about them."""

from ax_audit.database import memo
from ax_audit.flow.code import Scope
from ax_audit.resolve.calls import Calls

MOST_BELOW = 300


class Vastness:
    def __init__(self, calls: Calls) -> None:
        self._calls = calls
        self._callees = memo(self._find_callees)
        self._known: dict[Scope, bool] = {}

    def is_vast(self, function: Scope) -> bool:
        if function not in self._known:
            self._known[function] = self._search(function)
        return self._known[function]

    def _search(self, function: Scope) -> bool:
        seen, waiting = {function}, [function]
        for each in waiting:
            fresh = self._callees(each) - seen
            seen |= fresh
            waiting += fresh
            if len(seen) > MOST_BELOW or self._known.get(each):
                return True
        return False

    def _find_callees(self, scope: Scope) -> set[Scope]:
        callees = map(self._calls.callees, scope.sites)
        return {*scope.children, *(each for at in callees for each in (*at.functions, *at.passed))}
