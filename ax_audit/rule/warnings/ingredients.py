"""What a value is made from, within one chain of calls. The constants that it names count, and other callers do not."""

from collections.abc import Callable, Iterable, Iterator

from ax_audit.database import closure
from ax_audit.effects.keys import Hole
from ax_audit.effects.program import Program
from ax_audit.effects.touches import Touch
from ax_audit.flow.code import Site
from ax_audit.flow.expressions import children
from ax_audit.resolve.origins import Frame, Origin, frame_along
from ax_audit.syntax.facts import Attr, Const, Each, Expr, Record, Result


def _is_element(expr: Expr, _: Frame) -> bool:
    return isinstance(expr, Each)


def ingredients(
    program: Program, exprs: Iterable[Expr | None], frame: Frame, is_end: Callable[[Expr, Frame], bool] = _is_element
) -> list[Origin]:
    """The expressions, their parts, and what those were copied or computed from, as far back as a step or a read."""
    near = {scope for each in frame.chain() for scope in each.scope.enclosing}

    def made_from(origin: Origin) -> list[Origin]:
        expr, at = origin
        if is_end(expr, at):
            return []
        if site := site_of(expr, at):
            is_source = program.steps.at(site) or program.stores.access(site)
            return [] if is_source else [(each, at) for each in site.operands]
        copies = (each for each in program.origins.of(expr, at) if each[1].scope in near or is_constant(each[1]))
        return [*((child, at) for child in children(expr)), *copies]

    return closure([(expr, frame) for expr in exprs if expr], made_from)


def is_constant(frame: Frame) -> bool:
    return frame.scope.is_class or not frame.scope.parent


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


def frames_of(touch: Touch) -> list[tuple[Site, Frame]]:
    """Each call on the way to a read or write, with its frame. The first function's parameters stay as they are."""
    return list(zip(touch.sites, reversed(list(frame_along(touch.sites, is_sealed=True).chain())), strict=True))


def given_to(program: Program, touch: Touch) -> list[Expr]:
    """The arguments of a read or write, and of its chain. A rename is given what was written just before it."""
    site = touch.site
    earlier = (each for each in site.scope.sites if each.node < site.node) if touch.access.moves else ()
    calls = [*site.links(), *(each for each in earlier if program.stores.access(each))]
    return [*touch.access.key, *(arg for call in calls for arg in call.arguments)]


def pieces(key: object) -> Iterator[str | Hole]:
    """The texts and holes of a key's template, and of the values that its holes were computed from."""
    if isinstance(key, tuple):
        yield from (piece for part in key for piece in pieces(part))
    elif isinstance(key, Hole):
        yield key
        yield from pieces(key.source)
    elif isinstance(key, str):
        yield key
