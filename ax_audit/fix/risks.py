"""What could go wrong if a finished pass were skipped: an effect that is lost, or an input that the key misses."""

import ast
import re
from collections.abc import Iterator
from contextlib import suppress

from ax_audit.fix import names
from ax_audit.fix.key import inputs_of
from ax_audit.fix.outline import COMPUTED, Span, Unfit, Use, inside, spell
from ax_audit.fix.scene import Scene, is_display
from ax_audit.fix.shape import Accumulator

_INSTANCE = re.compile(r"new (?!Array|Object)|(\w+\.)*[A-Z][a-z]\w*(\.model_validate\w*)?\(")
_KEYWORDS = {"True", "False", "None", "undefined"}


def check_results(scene: Scene, lists: list[Accumulator]) -> None:
    """Raises `Unfit` where the code shows that JSON would not give a result back."""
    appends = [use for use in scene.uses for each in lists if use.how == "call" and use.path[:-1] == each.path]
    for use in appends:
        annotation = use.variable.annotation if use.variable and len(use.path) == 2 else ""
        is_typed = scene.outline.is_python and _names_a_class(scene, annotation)
        if is_typed or (use.path[-1] != "extend" and any(_is_object(scene, each) for each in use.arguments)):
            detail = f"what `{spell(use.path)}` adds ({scene.at(use)}) would not come back from JSON as it was"
            raise Unfit("its results cannot be stored", detail)


def _names_a_class(scene: Scene, annotation: str) -> bool:
    """A `TypedDict` is a dict, and a name from another file may be one."""
    classes = re.findall(r"(?m)^\s*class (\w+)\b(?!.*TypedDict)", scene.outline.text)
    return not {"tuple", "Tuple", "set", "bytes", "Path", "datetime", *classes}.isdisjoint(_words(annotation))


def _is_object(scene: Scene, value: Span, seen: tuple[Span, ...] = ()) -> bool:
    text = scene.outline.source(value).removeprefix("await ")
    whole = Span(value.end - len(text), value.end)
    use = next((each for each in scene.outline.within(value) if each.span == whole), None)
    if scene.outline.is_python:
        with suppress(SyntaxError):
            if isinstance(ast.parse(f"({text})", mode="eval").body, ast.Tuple | ast.Set | ast.SetComp):
                return True
        helper = use and use.how == "call" and scene.callee(use)
        if (helper and _names_a_class(scene, helper.returns)) or text.endswith((".parsed", ".output_parsed")):
            return True
    if use and use.how == "call":
        return bool(use.path[0] and _INSTANCE.match(text)) and (scene.outline.is_python or text.startswith("new "))
    binds = [each for each in scene.uses if use and each.path == use.path and each.variable is use.variable]
    values = [each.value for each in binds if each.how == "bind" and each.value and each.value not in seen]
    # `a, b = f()` gives each name only a part of the value.
    values = [each for each in values if sum(other.value == each for other in scene.uses) == 1]
    return any(_is_object(scene, each, (*seen, each)) for each in values)


def risks_of(scene: Scene, lists: list[Accumulator], step_line: int | None) -> list[str]:
    """`step_line` is the line of the step, if that is in this file. The step itself is taken at its word."""
    uses = [*scene.uses, *(use for helper in scene.helpers for use in scene.outline.within(helper.span))]
    calls = [use for use in uses if use.how == "call" and not _is_harmless(scene, use, lists)]
    step = _step(scene, calls, step_line)
    found = [_effect(scene, use) for use in calls if use is not step]
    found += [
        f"`{spell(use.path)}` ({scene.at(use)}) may be an object, of which the key covers only a part"
        for use in inputs_of(scene, lists)
        if use.how == "read" and not (scene.is_logged(use) or _is_plain(scene, use))
    ]
    found += [
        f"`{spell(use.path)}` ({scene.at(use)}) is set in another file, and is no part of the key"
        for use in uses
        if use.how == "read" and _is_foreign(use) and not scene.is_logged(use)
    ]
    found += _settings(scene, step) if step else []
    return list(dict.fromkeys(found))


def _step(scene: Scene, calls: list[Use], line: int | None) -> Use | None:
    """The call on that line, unless another one there could be the step just as well."""
    at = scene.outline.line
    there = [use for use in calls if line and at(use.span.start) <= line <= at(use.span.end) and not _prints(use)]
    return max(there, key=lambda use: (len(use.path) > 1, use.span.end - use.span.start), default=None)


def _prints(use: Use) -> bool:
    return bool(names.PRINTS.fullmatch(".".join(use.path)))


def _is_harmless(scene: Scene, use: Use, lists: list[Accumulator]) -> bool:
    if _prints(use):
        return "file=sys.stderr" in scene.outline.source(use.span)
    if scene.callee(use) or is_display(use.path[:-1]):
        return True
    if use.path[-1] in names.APPENDS:
        is_local = scene.is_private(use.variable) or use.variable in scene.assigned
        return is_local or any(use.path[:-1] == each.path for each in lists)
    if use.path[-1] in names.PURE_ON_DATA and len(use.path) > 1 and _is_plain(scene, use):
        return True
    is_shadowed = len(use.path) == 1 and use.variable is not None
    return bool(names.PURE.fullmatch(".".join(use.path))) and not is_shadowed


def _effect(scene: Scene, use: Use) -> str:
    call = f"`{spell(use.path)}` ({scene.at(use)})"
    if _prints(use):
        return f"a skipped pass would not print what {call} prints"
    return f"a skipped pass would not repeat {call}, nor notice a change in what it reads"


def _is_foreign(use: Use) -> bool:
    """`settings.language` and `process.env.USER`, but not a constant or a class."""
    if use.path[:2] in (("process", "env"), ("process", "argv")):
        return True
    is_fixed = use.path[-1][:1].isupper() and use.path[-1] != COMPUTED
    return use.variable is not None and use.variable.kind == "import" and not is_fixed


def _is_plain(scene: Scene, use: Use, seen: tuple[Use, ...] = ()) -> bool:
    """Whether the value is declared as plain data, or is made of nothing else."""
    if use.variable is None:
        return not use.path[0] or use.path[0] in _KEYWORDS
    if use.variable.annotation and not scene.is_receiver(use):
        return set(_words(use.variable.annotation)) <= names.PLAIN_TYPES
    origins = scene.origins(use, 2 if scene.is_receiver(use) else 1)
    if not origins or use in seen or (use.variable.kind != "variable" and not scene.is_receiver(use)):
        return False
    parts = [part for origin in origins for part in scene.outline.within(origin.value)]
    return all(
        names.PURE.fullmatch(".".join(part.path)) if part.how == "call" else _is_plain(scene, part, (*seen, use))
        for part in parts
    )


def _settings(scene: Scene, step: Use) -> Iterator[str]:
    """`agent = Agent(user)` before the loop: the key has the agent, which may not show what it was made from."""
    origins = scene.origins(step, 2 if scene.is_receiver(step) else 1)
    for use in scene.outline.uses:
        is_given = use.how == "read" and inside([each.value for each in origins if each.value], use)
        is_stored = any(use.span == each.value for each in origins)
        if is_given and not is_stored and use.variable and use.variable.kind == "parameter":
            yield f"`{spell(step.path[:-1])}` is made from `{spell(use.path)}` ({scene.at(use)}), which the key lacks"


def _words(annotation: str) -> list[str]:
    return re.findall(r"\w+", annotation)
