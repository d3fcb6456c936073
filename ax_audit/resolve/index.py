"""Look-ups by name, over the modules that are analysed together."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TypeVar

from ax_audit.database import lazy
from ax_audit.flow.code import Change, Module, Scope, Site

_Item = TypeVar("_Item")


def _table(pairs: Iterable[tuple[str, _Item]]) -> dict[str, list[_Item]]:
    found: dict[str, list[_Item]] = {}
    for name, item in pairs:
        found.setdefault(name, []).append(item)
    return found


class Index:
    """A group's modules but for its tests; or one test, with the rest of its group as `base`."""

    def __init__(self, modules: list[Module], base: Index | None) -> None:
        self.modules = modules
        self.base = base

    @lazy
    def scopes(self) -> list[Scope]:
        return [scope for module in self.modules for scope in module.scopes]

    @lazy
    def sites(self) -> list[Site]:
        return [site for module in self.modules for site in module.sites]

    @lazy
    def _scopes(self) -> dict[str, list[Scope]]:
        return _table((scope.name, scope) for scope in self.scopes)

    @lazy
    def _methods(self) -> dict[str, list[Scope]]:
        return _table((method.name, method) for module in self.modules for method in module.methods)

    @lazy
    def _sites(self) -> dict[str, list[Site]]:
        return _table((site.name, site) for site in self.sites)

    @lazy
    def _members(self) -> dict[str, list[Change]]:
        changes = (change for scope in self.scopes for change in scope.alterations if change.members)
        return _table((name, change) for change in changes for name in set(change.members) if name)

    @property
    def names(self) -> Iterable[str]:
        """What its calls are called."""
        return self._sites.keys()

    def defines(self, name: str) -> bool:
        return name in self._scopes or (self.base is not None and self.base.defines(name))

    def has_member(self, name: str) -> bool:
        """Whether a class, an object literal or a module has a function of this name."""
        return name in self._member_names or (self.base is not None and self.base.has_member(name))

    @lazy
    def _member_names(self) -> set[str]:
        return {*self._methods, *(scope.name for module in self.modules for scope in module.top.children)}

    def scopes_named(self, name: str) -> list[Scope]:
        return self._scopes.get(name, []) + (self.base.scopes_named(name) if self.base else [])

    def methods_named(self, name: str) -> list[Scope]:
        return self._methods.get(name, []) + (self.base.methods_named(name) if self.base else [])

    def sites_named(self, name: str) -> list[Site]:
        return self._sites.get(name, []) + (self.base.sites_named(name) if self.base else [])

    def changes_through(self, member: str) -> list[Change]:
        """What is done to a member of this name, or to a part of it, from outside its object: `job.done.add(x)`."""
        return self._members.get(member, []) + (self.base.changes_through(member) if self.base else [])
