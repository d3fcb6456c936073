"""Keeps the answers about dependence small. An answer names a large set of sources, and does not copy it.

Otherwise each would grow with all that lies below it. What a call fills in stays outside.
"""

from collections.abc import Callable
from typing import TypeVarTuple

from ax_audit.database import memo
from ax_audit.effects.sources import MOST_PATHS, Bundle, Source, Sources, choosing, is_end, widened
from ax_audit.effects.touches import Touch
from ax_audit.flow.code import Scope
from ax_audit.resolve.kinds import Parameter

MOST_SOURCES = 40
_Arguments = TypeVarTuple("_Arguments")


def bundling(
    find: Callable[[*_Arguments], Sources], scope_of: Callable[[*_Arguments], Scope], always: bool = False
) -> Callable[[*_Arguments], Sources]:
    """`scope_of` gives the function that the answer is in terms of."""

    def parted(found: list[Source], scope: Scope) -> tuple[list[Source], list[Source]]:
        parts: tuple[list[Source], list[Source]] = [], []
        for each in found:
            parts[not _is_filled(each, scope)].append(each)
        return parts

    @memo
    def inside(*arguments: *_Arguments) -> list[Source]:
        return parted(widened(find(*arguments)), scope_of(*arguments))[1]

    @memo
    def named(has_ends: bool, selects: bool, *arguments: *_Arguments) -> Source:
        def contents() -> list[Source]:
            alike = (each for each in inside(*arguments) if each.selects is selects and is_end(each) is has_ends)
            return [Source(each.what, each.path) for each in alike]

        return Source(Bundle(has_ends, contents), (), selects)

    def bundled(*arguments: *_Arguments) -> Sources:
        found = list(find(*arguments))
        if len(found) <= MOST_PATHS and not always:
            return found
        if len(found := widened(found)) <= MOST_SOURCES and not always:
            return found
        filled, others = parted(found, scope_of(*arguments))
        kinds = dict.fromkeys((is_end(each), each.selects) for each in others)
        return filled + [named(has_ends, selects, *arguments) for has_ends, selects in kinds]

    return bundled


def spelt_out(sources: Sources, only_ends: bool = False) -> list[Source]:
    """The sources, with what each bundle holds in its place."""
    found: list[Source] = []
    for each in sources:
        if type(each.what) is not Bundle or (only_ends and not each.what.has_ends):
            found.append(each)
        else:
            found += choosing(each.what.leaves) if each.selects else each.what.leaves
    return list(dict.fromkeys(found))


def _is_filled(source: Source, function: Scope) -> bool:
    """Whether a source is up to the call of a function, or to a call of a function around it."""
    what = source.what
    return what.function in function.enclosing if type(what) is Parameter else type(what) is Touch and what.is_open
