"""What a value is made from, as far back as the steps, stores and loops that supply it."""

from collections.abc import Iterable, Iterator

from ax_audit.effects.keys import Hole
from ax_audit.effects.program import Program
from ax_audit.effects.stores import Touch
from ax_audit.flow.code import Site
from ax_audit.flow.expressions import children
from ax_audit.resolve.origins import Frame, Origin
from ax_audit.syntax.facts import Attr, Const, Each, Expr, Record, Result

_MOST_INGREDIENTS = 200


def ingredients(
    program: Program, exprs: Iterable[Expr | None], frame: Frame, through_loops: bool = False
) -> list[Origin]:
    """The expressions, their parts, and what those were copied or computed from."""
    found = [(expr, frame) for expr in exprs if expr]
    seen = set(found)
    for expr, at in found:
        if len(found) < _MOST_INGREDIENTS and (through_loops or not isinstance(expr, Each)):
            earlier = [each for each in _made_from(program, expr, at) if each not in seen]
            seen.update(earlier)
            found += earlier
    return found


def _made_from(program: Program, expr: Expr, frame: Frame) -> list[Origin]:
    if not (site := site_of(expr, frame)):
        return [*((child, frame) for child in children(expr)), *program.origins.of(expr, frame)]
    if program.steps.direct(site) or program.stores.access(site):
        return []
    return program.origins.of(expr, frame) or [(each, frame) for each in operands(site)]


def site_of(expr: Expr, frame: Frame) -> Site | None:
    return frame.scope.module.sites[expr.call] if isinstance(expr, Result) else None


def calls_among(found: Iterable[Origin]) -> list[Site]:
    return [site for origin in found if (site := site_of(*origin))]


def labels_among(found: Iterable[Origin]) -> Iterator[str]:
    """The strings, members and keys, which say what data means. A variable's name may say anything."""
    for expr, frame in found:
        if isinstance(expr, Const) and isinstance(expr.value, str):
            yield expr.value
        elif isinstance(expr, Attr):
            yield expr.name
        elif isinstance(expr, Record):
            yield from expr.fields
        elif site := site_of(expr, frame):
            yield from site.call.keywords


def operands(site: Site) -> tuple[Expr, ...]:
    return (*site.arguments, site.receiver) if site.receiver else site.arguments


def links(site: Site) -> list[Site]:
    """The calls of the chain that a call is part of: `select(...).where(...).all()`."""
    return [each for each in site.scope.sites if each.call.start == site.call.start]


def chain_arguments(site: Site) -> list[Expr]:
    return [arg for link in links(site) for arg in link.arguments]


def trail(touch: Touch) -> list[Site]:
    """The calls that lead to a read or write, from the outermost down to itself."""
    return [touch.site, *(frame.site for frame in touch.frame.chain() if frame.site)][::-1]


def pieces(key: object) -> Iterator[str | Hole]:
    """The texts and holes of a key's template, and of the values that its holes were computed from."""
    if isinstance(key, tuple):
        yield from (piece for part in key for piece in pieces(part))
    elif isinstance(key, Hole):
        yield key
        yield from pieces(key.source)
    elif isinstance(key, str):
        yield key
