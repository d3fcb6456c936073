"""What a checkpoint's key must cover: the arguments, locals and fields that the loop reads."""

import re
from dataclasses import dataclass, field

from ax_audit.fix import names
from ax_audit.fix.outline import Unfit, Use, inside, spell
from ax_audit.fix.scene import Scene, is_display
from ax_audit.fix.shape import Accumulator

_LITERAL = re.compile(r"""[rbf]?["'`]|[\d\[{(-]|True|False|None|true|false|null""")
_CONSTRUCTED = re.compile(r"new |([\w.]+\.)?(?!Path\b)[A-Z]\w*\(")
_EMPTY = re.compile(r"(\[\s*\]|list\(\))( as .*)?")


@dataclass
class Key:
    """`inputs` are expressions, and `fields` the attributes that tell two objects of one class apart."""

    inputs: list[str] = field(default_factory=list)
    fields: list[str] = field(default_factory=list)


def inputs_of(scene: Scene, lists: list[Accumulator]) -> list[Use]:
    """What a pass reads from outside itself, other than its item and the collection."""
    uses = [*scene.uses, *(use for _, use in scene.shared_uses())]
    collection = scene.outline.source(scene.loop.collection)
    return [
        use
        for use in uses
        if _is_input(scene, use, lists, scene.span.holds(use.span))
        and use.path[0] != collection
        and not any(use.path[: len(each.path)] == each.path for each in lists)
    ]


def key_of(scene: Scene, lists: list[Accumulator]) -> Key:
    outline, loop, key = scene.outline, scene.loop, Key()
    header = [use for use in outline.within(loop.header) if not (loop.collection and loop.collection.holds(use.span))]
    shared = [use for _, use in scene.shared_uses()]
    # A client that is made on first use, or a cache, is another value after each step.
    cached = {
        (use.variable, use.path[0]) for use in shared if use.how in ("bind", "assign") and not scene.is_receiver(use)
    }
    cached_fields = {use.path[1] for use in shared if use.how == "assign" and scene.is_receiver(use)}
    for use in [*sorted([*header, *scene.uses], key=lambda use: use.span.start), *shared]:
        is_direct = scene.span.holds(use.span)
        if (use.variable, use.path[0]) in cached or not _is_input(scene, use, lists, is_direct):
            continue
        if scene.comes_from(use, names.FRESH):
            _check_incidental(scene, use, is_direct)
            continue
        name = scene.receiver if scene.is_receiver(use) else _evaluable(scene, use)
        if name and name != outline.source(loop.collection):
            key.inputs.append(name)
        key.fields += [part for part in _fields(scene, use) if name and part not in cached_fields]
    # `def ask(text, config)` most likely reads the fields of the loop's own `config`.
    for use in (use for helper in scene.helpers for use in outline.within(helper.span)):
        if (
            use.path[0] in key.inputs
            and not scene.is_receiver(use)
            and use.variable
            and use.variable.kind == "parameter"
        ):
            key.fields += _fields(scene, use)
    private = [f"this.{name}" for name in key.fields if name.startswith("#") and name not in scene.methods]
    fields = [name for name in dict.fromkeys(key.fields) if not name.startswith("#")]
    inputs = [name for name in dict.fromkeys(key.inputs + private) if name != scene.receiver or fields or not private]
    return Key(inputs, fields)


def _is_input(scene: Scene, use: Use, lists: list[Accumulator], is_direct: bool) -> bool:
    variable = use.variable
    if variable is None or variable.kind in ("import", "definition") or use.how not in ("read", "call"):
        return False
    if is_display(use.path[:2] if scene.is_receiver(use) else use.path[:1]) and use.how == "call":
        return False
    for each in lists:
        if use.path[: len(each.path)] == each.path and (variable is each.use.variable or scene.is_receiver(use)):
            # What a list holds at the start matters only to a loop that looks at it.
            return not (use.how == "call" and use.path[-1] in names.APPENDS) and not _starts_empty(scene, each)
    if scene.is_private(variable) or variable in scene.assigned or variable in scene.targets:
        return False
    if is_direct:
        return True
    # The constants and clients that helpers use are the same on every run, and would crowd the patch.
    origin = scene.origin_text(use) if variable.scope.parent is None else ""
    is_fixed = (_LITERAL.match(origin) and len(scene.origins(use)) == 1) or _CONSTRUCTED.match(origin)
    return not is_fixed and not scene.is_logged(use)


def _starts_empty(scene: Scene, each: Accumulator) -> bool:
    variable = each.use.variable
    earlier = [use for use in scene.outline.uses if use.variable is variable and use.span.end <= scene.span.start]
    is_local = variable is not None and variable.scope.function is scene.function and variable.kind == "variable"
    return is_local and all(_EMPTY.fullmatch(scene.outline.source(use.value)) for use in earlier)


def _check_incidental(scene: Scene, use: Use, is_direct: bool) -> None:
    """A value that is new at each start stays out of the key, if it only feeds a log or an elapsed time."""
    is_subtracted = scene.outline.text[: use.span.start].rstrip().endswith("-")
    is_subtracted |= scene.outline.text[use.span.end :].lstrip().startswith("- ")
    if is_direct and not (scene.is_logged(use) or is_subtracted or inside(scene.outline.tests, use)):
        name = spell(use.path[: 2 if scene.is_receiver(use) else 1])
        detail = (
            f"`{name}` ({scene.at(use)}) comes from the clock or from chance, so no restart would find the checkpoint"
        )
        raise Unfit("reads a value that is new at each start", detail)


def _evaluable(scene: Scene, use: Use) -> str:
    """The variable as an expression that cannot fail just before the loop, or nothing."""
    variable, name = use.variable, use.path[0]
    if variable is None or scene.loop.scope.find(name) is not variable:
        return ""
    if not scene.outline.is_python:
        return name if variable.at < scene.span.start else ""
    if variable.kind == "parameter" or scene.assignments.is_set_before(use):
        return name
    return f'{"locals" if variable.scope.parent else "globals"}().get("{name}")'


def _fields(scene: Scene, use: Use) -> list[str]:
    parts = use.path[1:]
    if use.how == "call":
        # `config.prompt.format(...)` reads a field, and `client.chat.completions.create(...)` does not.
        parts = parts[:-1] if names.CHEAP.fullmatch(use.path[-1]) or scene.is_receiver(use) else ()
        parts = parts if names.CHEAP.fullmatch(use.path[-1]) else parts[:1]
    if scene.callee(use) or (not scene.is_receiver(use) and _LITERAL.match(scene.origin_text(use))):
        return []
    return [part for part in parts if not part.startswith("[") and part not in ("length", "size")]


def list_expression(scene: Scene, each: Accumulator) -> str:
    """The list as an expression that neither fails nor adds a key on a pass that would not have appended to it."""
    outline, (root, *rest) = scene.outline, each.path
    if not rest:
        return _evaluable(scene, each.use) if outline.is_python else root
    tested = {use.path for use in scene.uses if inside(outline.tests, use)}
    may_lack = any(each.path[:depth] in tested for depth in range(1, len(each.path)))
    if not outline.is_python:
        if may_lack:
            return "?.".join(each.path)
        return outline.source(each.use.receiver) if scene.body.holds(each.use.span) else spell(each.path)
    owner, last = spell(each.path[:-1]), rest[-1]
    if may_lack and (len(rest) > 1 or last.startswith("[")):
        return _optional(each.path)
    if last.startswith("["):
        return spell(each.path) if last[1:-1] in scene.origin_text(each.use) else f"{owner}.get({last[1:-1]})"
    return _optional(each.path) if may_lack else spell(each.path)


def _optional(path: tuple[str, ...]) -> str:
    expression = path[0]
    for part in path[1:]:
        is_key = part.startswith("[")
        expression = f"({expression} or {{}}).get({part[1:-1]})" if is_key else f'getattr({expression}, "{part}", None)'
    return expression
