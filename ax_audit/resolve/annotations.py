"""What an annotation says about a value, and whether that is all there is to know."""

from collections.abc import Iterator

from ax_audit.catalog.lookup import is_mentioned, named
from ax_audit.flow.code import Scope
from ax_audit.flow.expressions import last_name
from ax_audit.resolve.classes import Classes
from ax_audit.resolve.kinds import Data, Evaluating, Foreign, Instance, Parameter, Value, Values
from ax_audit.syntax.facts import Attr, Collected, Const, Expr, Index, Items, Name, Op, Record, Text

_NOT_A_TYPE = ("Callable", "Parameters")
_FIRST_ARGUMENT_ONLY = ("Annotated", "Pick", "Omit")
_QUALIFIERS = ("Optional", "Union", "Final")
_COLLECTIONS = frozenset(
    [
        "str",
        "string",
        "dict",
        "Dict",
        "Mapping",
        "list",
        "List",
        "Sequence",
        "set",
        "Set",
        "frozenset",
        "tuple",
        "Tuple",
        "Array",
        "ReadonlyArray",
        "Map",
    ]
)
_LANGUAGE = ("builtins", "typing", "typing_extensions", "collections")


class Annotations:
    def __init__(self, values: Evaluating, classes: Classes) -> None:
        self._classes = classes
        self._values = values
        self._read: dict[Expr, tuple[Values, bool]] = {}

    def read(self, annotation: Expr | None, scope: Scope) -> tuple[Values, bool]:
        """The objects that an annotation allows, and whether following the value itself could tell no more."""
        if annotation is None:
            return (), False
        if annotation not in self._read:
            self._read[annotation] = (), False
            parts = list(self._parts(annotation, scope))
            values = tuple(dict.fromkeys(part for part in parts if part is not None))
            self._read[annotation] = values, bool(parts) and all(map(self._is_complete, parts))
        return self._read[annotation]

    def _parts(self, annotation: Expr, scope: Scope) -> Iterator[Value | None]:
        """`None` stands for a part that could be anything."""
        match annotation:
            case Op(op="|", operands=parts) | Items(items=parts):
                yield from (value for part in parts for value in self._parts(part, scope))
            case Const():
                return
            case Index(of=generic) if last_name(generic) in _NOT_A_TYPE:
                yield None
            case Index(of=generic, key=given):
                own = [value for value in self._parts(generic, scope) if value and not isinstance(value, Data)]
                if last_name(generic) in _FIRST_ARGUMENT_ONLY and isinstance(given, Items):
                    given = given.items[0]
                is_wrapper = all(isinstance(value, Foreign) and not _is_catalogued(value) for value in own)
                # An agent library's `BaseCheckpointSaver[str]` is a saver, and no string.
                is_own = named("scalars", last_name(given)) and any(map(_is_for_agents, own))
                yield from self._parts(given, scope) if is_wrapper and not is_own else own
            case Name() if named("scalars", annotation.id):
                yield Data(annotation, scope)
            case Name() | Attr():
                yield from [self._named(value) for value in self._values.of(annotation, scope)] or [None]
            case Record():
                yield from (Data(annotation, scope), None)
            case _:
                yield None

    def _named(self, value: Value) -> Value | None:
        if isinstance(value, Scope):
            return Instance(value) if value.is_class else None
        if isinstance(value, Foreign):
            is_global = value.path[-1][:1].isupper() and _is_catalogued(value)
            return value.result() if value.path[0] not in _LANGUAGE or is_global else None
        return None if isinstance(value, Parameter) else value

    def _is_complete(self, value: Value | None) -> bool:
        """A framework's object is known by the call that made it, and an interface by what implements it."""
        if isinstance(value, Instance):
            classes = self._classes
            return not classes.is_structural(value.of) and all(map(_is_plain, classes.library_bases(value.of)))
        if isinstance(value, Foreign):
            return _is_plain(value)
        return isinstance(value, Data) and isinstance(value.expr, Name)


def is_plain(expr: Expr, scope: Scope) -> bool:
    """Whether an expression is a string, a list or a dictionary, going by its own function's declarations alone."""
    if type(expr) is not Name or not (home := scope.declaring(expr.id)):
        return _is_literal(expr, scope)
    binds = home.names.get(expr.id, [])
    if expr.id in home.params:
        param = home.facts.params[home.params[expr.id]]
        return param.kind in ("rest", "options") or _names_collection(param.type)
    return any(_names_collection(each.type) for each in binds) or all(_is_literal(each.value, home) for each in binds)


def _is_literal(expr: Expr | None, scope: Scope) -> bool:
    # An object literal may have a `get` of its own.
    return isinstance(expr, (Text, Items, Collected)) or (type(expr) is Record and scope.module.language == "python")


def _names_collection(annotation: Expr | None) -> bool:
    match annotation:
        case Op(op="|", operands=parts) | Items(items=parts):
            return all(type(each) is Const or _names_collection(each) for each in parts)
        case Index(of=generic, key=given):
            return _names_collection(given if last_name(generic) in _QUALIFIERS else generic)
    return last_name(annotation) in _COLLECTIONS


def _is_for_agents(value: Value) -> bool:
    return type(value) is Foreign and any(library.runs for library, _ in value.known.libraries)


def _is_catalogued(value: Foreign) -> bool:
    return is_mentioned(value.language, value.path[:4], value.path[-1])


def _is_plain(value: Foreign) -> bool:
    return not value.known.libraries or "types" in value.path or named("plain-types", value.path[-1])
