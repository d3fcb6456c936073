"""Finds a client's offer to resume a run, and whether this project's server can keep it."""

from collections.abc import Iterator

from ax_audit.catalog.patterns import last_names
from ax_audit.catalog.schema import Library, Patterns, Reconnect, Runner
from ax_audit.durability.run import Outcome, Run
from ax_audit.durability.runs import run_at
from ax_audit.durability.setups import Setup
from ax_audit.program.code import Module, Site
from ax_audit.program.program import Program


def clients_in(program: Program, module: Module) -> Iterator[tuple[Run, Outcome]]:
    """Whether the server has a run of its own to fix first is left to the caller."""
    libraries = [each for each in program.project.files[module.path].group.libraries if each.reconnects]
    for site in module.sites if libraries else ():
        for library in libraries:
            for entry in library.reconnects:
                if _offers(program, site, library, entry):
                    is_served = all(_is_called(program, library, group) for group in entry.server)
                    reason = "framework-store" if is_served else "client-only-resume"
                    yield (
                        run_at("client", site),
                        Outcome(reason, library=library, survives="disconnect", advice=entry.advice),
                    )
                    return


def _offers(program: Program, site: Site, library: Library, entry: Reconnect) -> bool:
    if not _fits(program, site, library, entry.call):
        return False
    return not entry.when or Setup(program, site, library, Runner(call=entry.call, advice={})).holds(entry.when)


def _fits(program: Program, site: Site, library: Library, patterns: Patterns) -> bool:
    known = program.calls.callees(site).known
    return any(each.fits(patterns) and any(owner is library for owner, _ in each.libraries) for each in known)


def _is_called(program: Program, library: Library, patterns: Patterns) -> bool:
    """A route and its client are joined by a URL, not by an import, so the whole project is searched."""
    names = last_names(patterns)[0]
    return any(
        _fits(program, site, library, patterns)
        for file in program.project.files.values()
        for name in names
        if not file.source.is_test and name.encode() in file.words
        for site in file.module.sites_named.get(name, ())
    )
