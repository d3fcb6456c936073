"""Finds a client's offer to resume a run, and whether this project's server keeps the run and serves it again."""

from collections.abc import Iterator

from ax_audit.catalog.lookup import named
from ax_audit.catalog.schema import Library, Reconnect, Server
from ax_audit.database import closure
from ax_audit.effects.program import Program
from ax_audit.flow.code import Module, Scope, Site
from ax_audit.flow.expressions import words_of
from ax_audit.resolve.origins import Origin
from ax_audit.rule.outcome import Outcome
from ax_audit.runs.frameworks.conditions import call_holds
from ax_audit.runs.frameworks.matching import calls_in_project, calls_matching, fits
from ax_audit.runs.frameworks.options import Options
from ax_audit.runs.frameworks.setups import Setup
from ax_audit.runs.reasons import Reason
from ax_audit.runs.run import Run, at_call


def clients_in(program: Program, module: Module) -> Iterator[tuple[Run, Outcome]]:
    """A module's first offer. Whether the server has a run of its own to fix first is left to the caller."""
    libraries = program.project.files[module.path].group.libraries
    offers = [
        (site, library, entry)
        for library in libraries
        for entry in library.reconnects
        for site in _offers(program, module, library, entry)
    ]
    if offers:
        site, library, entry = min(offers, key=lambda offer: offer[0].index)
        yield at_call("client", site), _judge(program, library, entry)


def _offers(program: Program, module: Module, library: Library, entry: Reconnect) -> Iterator[Site]:
    for site in calls_matching(program, module.sites[0], entry.call) if module.sites else ():
        if site.scope.module is module and fits(program, site, entry.call, library):
            yield from [site] if _is_asked_for(program, site, library, entry) else ()


def _is_asked_for(program: Program, site: Site, library: Library, entry: Reconnect) -> bool:
    return not entry.when or call_holds(program, site, library, entry.when)


def _judge(program: Program, library: Library, entry: Reconnect) -> Outcome:
    for server in entry.servers:
        if _keeping(program, library, server):
            return Outcome(Reason.FRAMEWORK_STORE, library=library, subject="the server", survives=server.survives)
    return Outcome(Reason.CLIENT_ONLY_RESUME, library=library, advice=entry.advice)


def kept_for_reconnect(setup: Setup) -> Outcome | None:
    """A pass for a run whose stream the server keeps, in the same process, for a client that comes back."""
    program, library = setup.program, setup.library
    servers = {server for entry in library.reconnects for server in entry.servers if server.survives == "disconnect"}
    for server in servers:
        keeping = _keeping(program, library, server)
        if not keeping or any(_is_requests(program, each) for each in setup.given(*server.cancels)):
            continue
        handlers = _handlers(program, setup.site.scope)
        if site := next((each for each in keeping if handlers & _handlers(program, each.scope)), None):
            return Outcome(Reason.FRAMEWORK_STORE, subject="a resumable stream", site=site, survives="disconnect")
    return None


def _keeping(program: Program, library: Library, server: Server) -> list[Site]:
    """The calls that keep a run which another call serves again, and which a disconnect does not cancel."""
    serving = calls_in_project(program, library, server.serves)
    return [
        site
        for site in calls_in_project(program, library, server.keeps)
        if (not server.serves or any(each is not site for each in serving)) and not _is_cancelled(program, site, server)
    ]


def _is_cancelled(program: Program, keeping: Site, server: Server) -> bool:
    sites = (site for scope in _outermost(keeping.scope).family() for site in scope.sites) if server.cancels else ()
    steps = [site for site in sites if program.steps.direct(site)]
    return any(_is_requests(program, each) for each in Options(program, steps).origins(*server.cancels))


def _is_requests(program: Program, signal: Origin) -> bool:
    roots = program.origins.roots(*signal)
    return any(named("requests", word) for root, at in roots for word in words_of(at.scope.module.facts, [root]))


def _outermost(scope: Scope) -> Scope:
    functions = [each for each in scope.enclosing if each.parent and not each.is_class]
    return functions[-1] if functions else scope


def _handlers(program: Program, scope: Scope) -> set[Scope]:
    """The function that a scope is written in, and those that call it."""
    return set(
        closure([_outermost(scope)], lambda each: (_outermost(site.scope) for site in program.calls.callers(each)))
    )
