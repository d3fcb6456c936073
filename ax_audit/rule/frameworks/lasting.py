"""Whether the store that a framework or an engine is given outlives the process."""

from dataclasses import dataclass
from typing import Literal

from ax_audit.catalog.lookup import named
from ax_audit.catalog.schema import Store
from ax_audit.effects.keys import Template, text_of
from ax_audit.effects.program import Program
from ax_audit.flow.code import Site
from ax_audit.flow.expressions import spell
from ax_audit.resolve.kinds import Data, Foreign, Instance, Parameter, Value, foreign_in
from ax_audit.resolve.origins import Frame, Origin
from ax_audit.runs.frameworks.matching import fits
from ax_audit.runs.frameworks.options import Options
from ax_audit.syntax.facts import Const, Items, Name

# `declared` is a type with no object in sight. `outside` is also for a choice between stores that differ.
Kind = Literal["durable", "volatile", "outside", "declared", "none"]


@dataclass(frozen=True)
class GivenStore:
    """`subject` spells the option's value, and `site` is the call that made the store."""

    kind: Kind
    subject: str
    site: Site | None


def store_given(program: Program, store: Store, given: list[Origin]) -> GivenStore:
    found = [_lasts(program, store, value) for origin in given for value in _candidates(program, origin)]
    found = [each for each in found if not _is_last_resort(*each)] or found
    kinds = {kind for kind, _ in found} - {"none"}
    known = kinds - {"declared"}
    kind: Kind = known.pop() if len(known) == 1 else "outside" if kinds else "none"
    subject = next((spell(frame.scope.module.facts, expr) for expr, frame in given), "")
    return GivenStore(kind, subject, next((site for _, site in found if site), None))


def _is_last_resort(kind: Kind, site: Site | None) -> bool:
    """A store in memory that is made only where opening the real one has failed."""
    blocks = site.scope.blocks_around(site.call.block) if site and kind == "volatile" else ()
    return any(each.kind == "catch" for each in blocks)


def _candidates(program: Program, origin: Origin) -> tuple[Value | None, ...]:
    """What a store option may hold, or hold a list of, with `None` where nothing is known."""
    expr, frame = origin
    held = program.values.local.of(expr, frame.scope)
    values = program.origins.settled(tuple(each for each in held if isinstance(each, Parameter)), frame)
    # In `saver or MemorySaver()`, the second is only for a caller that gives none.
    if not values or not all(isinstance(each, Instance | Foreign) for each in values):
        values = program.origins.settled(held, frame)
    lists = tuple(value for value in values if isinstance(value, Data) and isinstance(value.expr, Items))
    values += program.values.elements(lists)
    if any(map(_wraps, foreign_in(values))):
        # A wrapper stands for all of its arguments, of which only an object can be the store.
        values = tuple(
            each for each in values if isinstance(each, Instance) or (isinstance(each, Foreign) and not _wraps(each))
        )
    return values or (None,)


def _wraps(value: Foreign) -> bool:
    return "wraps" in value.known.roles


def _lasts(program: Program, store: Store, value: Value | None) -> tuple[Kind, Site | None]:
    match value:
        case Data(expr=Const(value=literal)):
            return "durable" if literal else "none", None
        case Instance():
            return _own_class(program, store, value), value.made
        case Foreign():
            return _library_object(program, store, value), value.sites[-1] if value.sites else None
        case None | Parameter() | Data(expr=Name()):
            return "outside", None
    return "none", None


def _own_class(program: Program, store: Store, value: Instance) -> Kind:
    classes = program.calls.classes
    sites = [site for cls in classes.lineage(value.of) for method in cls.children for site in method.sites]
    if any(program.writes.inside({site.scope: None for site in sites})):
        return "durable"
    for base in classes.library_bases(value.of):
        if not named("base-classes", base.path[-1]):
            return _library_object(program, store, base.result(*filter(None, [value.made])))
    if not value.exact:
        return "declared"
    saves = (site for site in sites if site.receiver and named("store-writes", site.name))
    return "outside" if any(program.calls.callees(site).is_open for site in saves) else "volatile"


def _library_object(program: Program, store: Store, value: Foreign) -> Kind:
    prefixes = (Foreign(value.language, value.path[: end + 1]) for end in range(len(value.path)))
    if any(prefix.known.fits(store.volatile) for prefix in prefixes):
        return "volatile"
    if value.sites:
        return "volatile" if _is_made_in_memory(program, store, value) else "durable"
    if value.known.libraries:
        return "declared"
    return "volatile" if any(named("in-memory", name) for name in value.path[-2:]) else "durable"


def _is_made_in_memory(program: Program, store: Store, value: Foreign) -> bool:
    site = value.sites[-1]
    options = Options(program, [site], anything=True)
    has_path = len(site.call.args) > 1 or options.origins(store.path_option) or not options.is_whole
    if value.known.fits(store.needs_path) and not has_path:
        return True
    if any(fits(program, inner, store.volatile) for inner in options.sites):
        return True
    return any(keys and all(":memory:" in text_of(key) for key in keys) for keys in keys_given(program, options))


def keys_given(program: Program, options: Options) -> list[list[Template]]:
    """For each argument that went into making a store, the texts that it may spell."""
    given = [(arg, Frame(site.scope)) for site in options.sites for arg in site.call.args]
    return [program.keys.of(expr, frame) for expr, frame in given + options.origins(*options.given)]
