"""What may put something into a variable's object: its own function, those inside it, and helpers that are given it."""

from typing import NamedTuple

from ax_audit.database import memo
from ax_audit.effects.sources import Path
from ax_audit.effects.steps import Steps
from ax_audit.flow.code import Change, Scope, Site
from ax_audit.flow.expressions import place_of
from ax_audit.resolve.calls import Calls
from ax_audit.syntax.facts import Name


class Altering(NamedTuple):
    """`lent` has the changes that helpers make, each with the call that gives the helper the object."""

    own: list[Change]
    lent: list[tuple[Site, Change]]


_NOTHING = Altering([], [])


class Alterations:
    def __init__(self, calls: Calls, steps: Steps) -> None:
        self._calls = calls
        self._steps = steps
        self._local = calls.values.local
        self._of = memo(self._find)
        self.lent = memo(self._find_lent)

    def of(self, home: Scope, name: str, path: Path) -> Altering:
        return self._of(home, name, path) if name in home.altered or name in self.lent(home) else _NOTHING

    def _find(self, home: Scope, name: str, path: Path) -> Altering:
        changes = (each for each in home.altered.get(name, ()) if each.members or each.scope is not home)
        lent = (each for each in self.lent(home).get(name, ()) if _may_reach(each[1], path))
        return Altering([each for each in changes if _may_reach(each, path)], list(lent))

    def _find_lent(self, home: Scope) -> dict[str, list[tuple[Site, Change]]]:
        found: dict[str, list[tuple[Site, Change]]] = {}
        for site in (site for scope in home.family() for site in scope.sites if site.arguments):
            functions = self._calls.callees(site).functions
            for change in functions[0].alterations if len(functions) == 1 and not self._steps.at(site) else ():
                if change.members and change.place in change.scope.params:
                    given = map(place_of, self._local.arguments(site, change.scope, change.place, False))
                    for place, _ in (each for each in given if each and not each[1]):
                        found.setdefault(place, []).append((site, change))
        return found


def _may_reach(change: Change, path: Path) -> bool:
    return not path or not change.members or change.members[0] in ("", path[0])


def may_precede(change: Change, use: Name) -> bool:
    if change.at <= use.at:
        return True
    return any(loop.block.start <= use.at for loop in change.scope.paths.loops_around(change.node))
