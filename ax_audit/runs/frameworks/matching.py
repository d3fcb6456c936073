"""Finds the calls that fit a pattern of the catalogue. Each search is made once."""

from ax_audit.catalog.lookup import Known
from ax_audit.catalog.schema import Library, Patterns
from ax_audit.effects.program import Program, remembered
from ax_audit.flow.code import Site
from ax_audit.resolve.index import Index


def fits(program: Program, site: Site, patterns: Patterns, library: Library | None = None) -> bool:
    """Whether a call fits one of the patterns, and goes to this library or else to any in the catalogue."""
    return any(_fits(known, patterns, library) for known in program.calls.callees(site).known)


def _fits(known: Known, patterns: Patterns, library: Library | None) -> bool:
    return any(library is None or owner is library for owner, _ in known.libraries) and known.fits(patterns)


def makers_of(program: Program, site: Site) -> list[Site]:
    """The library calls that built the object on which a call is made."""
    return [each for callee in program.calls.callees(site).foreign for each in callee.sites]


def calls_matching(program: Program, near: Site, patterns: Patterns) -> list[Site]:
    """The calls that fit one of the patterns, in every file that can affect `near`."""
    return _matching(program, program.calls.link(near.scope.module), patterns) if patterns else []


@remembered
def _matching(program: Program, index: Index, patterns: Patterns) -> list[Site]:
    paths = _library_calls(program, index).values()
    found = {site for known, sites in paths if _fits(known, patterns, None) for site in sites}
    return (_matching(program, index.base, patterns) if index.base else []) + sorted(found, key=lambda site: site.order)


@remembered
def _library_calls(program: Program, index: Index) -> dict[int, tuple[Known, list[Site]]]:
    found: dict[int, tuple[Known, list[Site]]] = {}
    for site in index.sites:
        for callee in program.calls.callees(site).foreign:
            if (known := callee.known).libraries:
                found.setdefault(id(known), (known, []))[1].append(site)
    return found


def calls_in_project(program: Program, library: Library, patterns: Patterns) -> list[Site]:
    """A library's calls in any file but a test: a route and its client are joined by a URL, not by an import."""
    found = (site for index in _using(program, id(library)) for site in _matching(program, index, patterns))
    return [site for site in found if fits(program, site, patterns, library)]


@remembered
def _using(program: Program, library: int) -> list[Index]:
    files = (file for file in program.project.files.values() if not file.source.is_test)
    users = (file.module for file in files if library in map(id, file.libraries))
    return list(dict.fromkeys(map(program.calls.link, users)))
