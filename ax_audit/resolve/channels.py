"""Calls that the project's own code answers in another process: messages, remote procedures and child scripts."""

import re
from collections.abc import Callable, Iterator

from ax_audit.catalog.lookup import named
from ax_audit.database import closure
from ax_audit.flow.code import Module, Scope, Site
from ax_audit.flow.expressions import labels_of, last_name
from ax_audit.resolve.kinds import Evaluating, functions_in
from ax_audit.resolve.project import Project
from ax_audit.resolve.targets import Callees
from ax_audit.syntax.facts import Attr, Const, Expr, Name, Record, Result

_SCRIPT = re.compile(r"[\w-]+\.(?:py|[cm]?[jt]s)\b")


class Channels:
    def __init__(self, project: Project, values: Evaluating, callees: Callable[[Site], Callees]) -> None:
        self._project = project
        self._values = values
        self._callees = callees

    def answered_in(self, module: Module, is_due: Callable[[Site], bool]) -> Iterator[tuple[Site, Scope]]:
        asked = self._project.routes.peers.get(module.path, {})

        def peers(name: str) -> list[Module]:
            return [self._project.files[path].module for path in asked.get(name, ()) if path != module.path]

        for site in filter(is_due, module.sites) if asked else ():
            yield from ((site, each) for each in self._answering(site, peers))

    def _answering(self, site: Site, peers: Callable[[str], list[Module]]) -> Iterator[Scope]:
        first = site.call.args[0] if site.call.args else None
        if named("invokes-channel", site.name):
            name = _channel(site)
            yield from (each for peer in peers(name) for each in self._handlers(peer, name))
        elif site.name in ("mutate", "mutateAsync"):
            for name in _procedures_called(site):
                yield from (each for peer in peers(name) for each in self._procedures(peer, name))
        elif site.name == "sendMessage" and type(first) is Record:
            for name in map(_label, list(first.fields.values())[:1]):
                yield from (each for peer in peers(name) for each in self._arms(peer, name))
        elif first and not named("plain-methods", site.name):
            scripts = [peer for text in _words(site) for name in _SCRIPT.findall(text) for peer in peers(name)]
            if scripts and self._runs_script(site):
                yield from (
                    each for peer in scripts for call in peer.top.sites for each in self._callees(call).functions
                )

    def _runs_script(self, site: Site) -> bool:
        """Whether a call starts an interpreter, itself or by way of helpers."""
        way = closure([site], self._inside)
        starts = [each for each in way if self._callees(each).has_role("spawns")]
        words = (word for each in way if starts for text in _words(each) for word in text.split()[:3])
        return any(named("interpreters", word) for word in words)

    def _inside(self, site: Site) -> list[Site]:
        return [each for function in self._callees(site).functions for each in function.sites if each.arguments]

    def _handlers(self, module: Module, name: str) -> Iterator[Scope]:
        for site in module.sites:
            args = site.call.args
            if args and (site.name == "serve" or (named("handles-channel", site.name) and _channel(site) == name)):
                yield from functions_in(self._values.of(args[-1], site.scope))
        # A table of handlers, which a loop registers.
        for table in (each.value for each in module.top.facts.binds if type(each.value) is Record):
            yield from functions_in(self._values.of(table.fields.get(name), module.top))

    def _procedures(self, module: Module, name: str) -> Iterator[Scope]:
        """`router({ translate: procedure.input(schema).mutation(handler) })`"""
        given = [
            *(arg for site in module.sites for arg in site.call.args),
            *(each.value for each in module.top.facts.binds),
        ]
        for made in (each.fields.get(name) for each in given if type(each) is Record):
            if type(made) is Result and (site := module.sites[made.call]).name == "mutation":
                yield from functions_in(self._values.all(site.arguments, site.scope))

    def _arms(self, module: Module, name: str) -> Iterator[Scope]:
        """One listener takes every message, so only what it calls for this kind of message is run."""
        for site in module.sites:
            tests = (each.test for each in site.scope.blocks_around(site.call.block) if each.kind == "if")
            if name in labels_of(module.facts, tests):
                yield from self._callees(site).functions


def _label(expr: Expr | None) -> str:
    """`"translate"`, or the last name of `Channels.Translate`."""
    return str(expr.value) if type(expr) is Const else last_name(expr)


def _channel(site: Site) -> str:
    """A variable names no channel: `invoke(channel, ...)` in a helper stands for all of them."""
    first = site.call.args[0] if site.call.args else None
    home = site.scope.declaring(first.id) if type(first) is Name else None
    return "" if home and home.parent else _label(first)


def _words(site: Site) -> Iterator[str]:
    given = (each for arg in site.call.args[:2] for each in _assigned(arg, site.scope))
    return labels_of(site.scope.module.facts, given)


def _assigned(expr: Expr, scope: Scope) -> list[Expr | None]:
    """An expression, and what its variables are given."""
    names = (each.id for each in scope.parts(expr) if type(each) is Name)
    binds = (bind for name in names if (home := scope.declaring(name)) for bind in home.names.get(name, ()))
    return [expr, *(bind.value for bind in binds)]


def _procedures_called(site: Site) -> list[str]:
    """`api.text.translate.mutate(...)`, also by way of a hook: `api.text.translate.useMutation()`."""
    made = site.scope.sites_in(*_assigned(site.call.callee, site.scope))
    calls = (each for each in (site, *made) if each.name in ("mutate", "useMutation", "mutationOptions"))
    return [each.receiver.name for each in calls if type(each.receiver) is Attr]
