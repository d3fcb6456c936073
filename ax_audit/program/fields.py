"""What a field of an object may hold."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING

from ax_audit.program.code import Module, Scope, Site
from ax_audit.program.expressions import last_name
from ax_audit.program.kinds import Instance, Outside, Value, functions_in
from ax_audit.syntax.facts import Attr, Bind, Record, Spread

if TYPE_CHECKING:
    from ax_audit.program.values import Evaluator


def field_of(values: Evaluator, instance: Instance, name: str) -> Iterator[Value]:
    lineage = values.classes.lineage(instance.of)
    below = [] if instance.exact else values.classes.descendants(instance.of)
    # A mixin's methods use what the other bases of its subclasses bring.
    related = dict.fromkeys([*lineage, *(cls for each in below for cls in values.classes.lineage(each))])
    nearest = next((cls for cls in lineage if name in cls.names), None)
    found: list[Value] = []
    for cls in related:
        if cls is nearest or cls not in lineage:
            for bind in cls.names.get(name, ()):
                found += _declared(values, bind, cls)
        for change in cls.changes.get(f".{name}", ()):
            found += values.changed(change) if change.scope.owner is cls else ()
        found += values.typed(*cls.field_types[name]) if name in cls.field_types else ()
    yield from found
    if nearest and "__init__" not in nearest.names and nearest.module.language == "python":
        declared = nearest.names[name][0].type
        if declared and not values.annotations.read(declared, nearest)[1]:
            yield from (
                _constructed_with(values, instance.of, name, values.callers)
                if values.callers
                else [Outside(nearest, name)]
            )
    if not found and not nearest:
        made = (instance.made,) if instance.made else ()
        yield from (base.result(*made).member(name) for base in values.classes.library_bases(instance.of))
    if not found and not nearest:
        for cls in lineage:
            for bind in cls.names.get("__getattr__", ()):
                for method in functions_in(values.of(bind.value, cls)):
                    yield from values.members(values.returned(method), name)


def _declared(values: Evaluator, bind: Bind, cls: Scope) -> Iterator[Value]:
    for value in values.ask(1, values.bound, bind, cls):
        is_getter = isinstance(value, Scope) and value.facts.is_getter
        yield from values.returned(value) if isinstance(value, Scope) and is_getter else [value]


def _constructed_with(
    values: Evaluator, cls: Scope, name: str, callers: Callable[[Scope], Sequence[Site]]
) -> Iterator[Value]:
    """A dataclass's field holds what its constructor is given."""
    fields = [field for field, binds in cls.names.items() if binds[0].type]
    for site in callers(cls):
        given = dict(zip(fields, site.call.args, strict=False)) | site.call.keywords
        yield from values.of(given.get(name), site.scope)


def record_field(values: Evaluator, record: Record, scope: Scope, name: str) -> Iterator[Value]:
    for value in values.of(record.fields.get(name), scope):
        # The record may be an object type, whose fields name classes.
        yield value
        if isinstance(value, Scope) and value.is_class:
            yield Instance(value)
    for spread in record.rest:
        yield from values.members(values.of(spread.of, scope), name) if isinstance(spread, Spread) else ()


def shared_state(values: Evaluator, asker: Module, holder: str, name: str) -> Iterator[Value]:
    """What any file puts on a web framework's shared state: `app.state.graph = graph`."""
    for module in values.project.mentioning(name, asker):
        for bind, scope in module.fields_set.get(name, ()):
            if isinstance(bind.target, Attr) and last_name(bind.target.of) == holder:
                yield from values.of(bind.value, scope)
