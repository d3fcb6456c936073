"""Finds the calls that fit a pattern of the catalogue. Each search is made once."""

from collections.abc import Iterator

from ax_audit.catalog.lookup import named
from ax_audit.catalog.patterns import last_names
from ax_audit.catalog.schema import Library, Patterns
from ax_audit.program.code import Module, Site
from ax_audit.program.program import Program


def fits(program: Program, site: Site, patterns: Patterns, library: Library | None = None) -> bool:
    """Whether a call fits one of the patterns, and goes to this library or else to any in the catalogue."""
    return any(
        known.fits(patterns) and any(library is None or owner is library for owner, _ in known.libraries)
        for known in program.calls.callees(site).known
    )


def makers_of(program: Program, site: Site) -> list[Site]:
    """The library calls that built the object on which a call is made."""
    return [each for callee in program.calls.callees(site).foreign for each in callee.sites]


def calls_matching(program: Program, near: Site, patterns: Patterns) -> list[Site]:
    """The calls that fit one of the patterns, in every file that can affect `near`."""
    home = near.scope.module
    key = (program.project.files[home.path].group, home if home.is_test else None, patterns)
    if key not in program.matching:
        found = [site for site in set(_candidates(program, home, patterns)) if fits(program, site, patterns)]
        program.matching[key] = sorted(found, key=lambda site: site.order)
    return program.matching[key]


def calls_in_project(program: Program, library: Library, patterns: Patterns) -> list[Site]:
    """A library's calls in any file but a test: a route and its client are joined by a URL, not by an import."""
    key = (library.language, library.name, patterns)
    if key not in program.matching:
        names = sorted(last_names(patterns)[0])
        program.matching[key] = [
            site
            for file in program.project.files.values()
            if not file.source.is_test and any(each is library for each in file.group.libraries)
            for name in names
            if name.encode() in file.words
            for site in _calls_named(file.module, name)
            if fits(program, site, patterns, library)
        ]
    return program.matching[key]


def _candidates(program: Program, home: Module, patterns: Patterns) -> Iterator[Site]:
    project = program.project
    exact, wildcards = last_names(patterns)
    for name in exact.union(*(project.words_like(wildcard, home) for wildcard in wildcards)):
        for module in project.mentioning(name, home):
            yield from _calls_named(module, name)
    if "__call__" in exact:
        for module in project.modules_beside(home):
            yield from filter(_may_call_object, module.sites)


def _calls_named(module: Module, name: str) -> Iterator[Site]:
    for spelling in (name, *module.aliases.get(name, ())):
        yield from module.sites_named.get(spelling, ())


def _may_call_object(site: Site) -> bool:
    return named("callable-objects", site.name) or site.name in site.scope.module.results_bound
