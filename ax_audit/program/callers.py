"""Who calls a function. Its spellings suggest calls, and each is checked against what it runs."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from ax_audit.catalog.lookup import named
from ax_audit.program.arguments import handed_to
from ax_audit.program.code import Module, Scope, Site
from ax_audit.program.spellings import Spelling, Spellings
from ax_audit.syntax.facts import Defined

if TYPE_CHECKING:
    from ax_audit.program.calls import Calls


class Callers:
    def __init__(self, calls: Calls) -> None:
        self._calls = calls
        self._spellings = Spellings(
            calls.project, calls.classes, lambda site: calls.first.callees(site).functions, self.direct
        )
        self._by_spelling: dict[Spelling, dict[Scope, list[Site]]] = {}
        self._units: dict[object, list[Site]] = {}
        self._direct: dict[Scope, list[Site]] = {}
        self._givers: dict[Scope, list[Site]] = {}
        self._every: dict[Scope, list[Site]] = {}

    def direct(self, function: Scope) -> list[Site]:
        if function not in self._direct:
            own = self._spellings.own(function)
            found = self._calling(function, own)
            is_method = function.parent and function.parent.is_class and function.name != "__init__"
            if is_method:
                found += self._calling(
                    function, [(module, name) for module, _ in own for name in module.computed_calls]
                )
            may_be_held = not found or (
                not is_method and (self._calls.first is not self._calls or function.name == "__init__")
            )
            if may_be_held and not function.is_class:
                found += self._calling(function, self._spellings.holders(function, own))
            self._direct[function] = found
        return self._direct[function]

    def givers(self, function: Scope) -> list[Site]:
        """The calls that give a function its arguments: its own, and those that hand it to a pool or a thread."""
        if function not in self._givers:
            spellings = (
                self._spellings.own(function)
                if function.module.language == "python" and function.name != "__init__" and not function.is_class
                else ()
            )
            given = _sites_given(spellings)
            handing = [site for site in given if handed_to(function, site) and function in self._calls.given(site)]
            self._givers[function] = self.direct(function) + handing
        return self._givers[function]

    def _calling(self, function: Scope, spellings: list[Spelling]) -> list[Site]:
        return [site for spelling in spellings for site in self._callers_named(spelling).get(function, ())]

    def _callers_named(self, spelling: Spelling) -> dict[Scope, list[Site]]:
        """What the calls of one name in one module run. Many methods share a name, and are then looked up together."""
        if (found := self._by_spelling.get(spelling)) is None:
            found = {}
            for site in spelling[0].sites_named.get(spelling[1], ()):
                callees = self._calls.callees(site)
                for callee in callees.functions + callees.classes:
                    found.setdefault(callee, []).append(site)
            self._by_spelling[spelling] = found
        return found

    def _unit_calls(self, asker: Module) -> list[Site]:
        """An engine's calls name a function in ways of their own: `child.triggerAndWait()`."""
        group = self._calls.project.files[asker.path].group
        if group not in self._units:
            modules = self._calls.project.modules_beside(asker) if any(each.engine for each in group.libraries) else ()
            named_so = (
                sites
                for module in modules
                if not module.is_test
                for name, sites in module.sites_named.items()
                if group.may("unit", name)
            )
            self._units[group] = [site for sites in named_so for site in sites if site.receiver]
        return self._units[group]

    def _task_calls(self, function: Scope) -> list[Site]:
        """`task.submit(item)`, on a function that a decorator has made a task."""
        modules = self._calls.project.mentioning(function.name, function.module)
        sites = (site for module in modules for site in module.sites_on.get(function.name, ()))
        return [site for site in sites if named("runs-task", site.name) and function in self._calls.runs(site)]

    def every(self, function: Scope) -> list[Site]:
        """The calls that run a function, directly or by being given it."""
        if function not in self._every:
            given = _sites_given(self._spellings.own(function))
            given += function.module.sites_given.get(function.index, ())
            if function.parent and function in thunks_of(function.parent):
                given += function.module.sites_given.get(function.parent.index, ())
            found = self.direct(function) + [site for site in given if function in self._calls.invoked(site)]
            found += [
                site
                for site in self._unit_calls(function.module)
                if site not in found and function in self._calls.runs(site)
            ]
            found += self._task_calls(function) if function.facts.decorators else ()
            if not found and function.parent and function.parent.parent and not function.parent.is_class:
                # A closure that is stored, and called under another name.
                outermost = [each for each in function.enclosing() if each.parent and not each.is_class][-1]
                inside = (site for scope in outermost.family() for site in scope.sites if site.is_indirect)
                found = [site for site in inside if function in self._calls.callees(site).functions]
            self._every[function] = sorted(set(found), key=lambda site: site.order)
        return self._every[function]


def _sites_given(spellings: Iterable[Spelling]) -> list[Site]:
    return [site for module, name in spellings for site in module.sites_given.get(name, ())]


def thunks_of(function: Scope) -> Iterator[Scope]:
    """`items.map((item) => () => work(item))` lists jobs for a limiter to run."""
    for each in function.facts.exits:
        if isinstance(each.value, Defined) and not (returned := function.module.scopes[each.value.scope]).params:
            yield returned
