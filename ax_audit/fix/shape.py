"""Decide whether a loop has the one shape: a `for` whose only carried state is lists that it appends to."""

import re
from dataclasses import dataclass

from ax_audit.fix import names
from ax_audit.fix.outline import COMPUTED, Function, Span, Unfit, Use, Variable, inside, spell
from ax_audit.fix.scene import Scene, is_display

STEPS_ELSEWHERE = "its steps are not in its body", "they are taken as the items are made, so a resume skips none"
_CARRIES = "carries other state"
_CHANGES = "changes an object"
_ITEMS = "changes its items"
_CONCURRENT = "does not wait for its steps"
_OUTPUT = "output would be lost"
_LIST = re.compile(r"\[|list\(")


@dataclass(frozen=True)
class Accumulator:
    """A list that the loop appends to. `use` is the first append, and `path` names the list."""

    use: Use
    path: tuple[str, ...]


def accumulators(scene: Scene) -> list[Accumulator]:
    """The lists of a loop that has the shape. Raises `Unfit` for any other loop."""
    _check_form(scene)
    found: dict[tuple[str, ...], Accumulator] = {}
    for helper, use in [*((None, use) for use in scene.uses), *scene.shared_uses()]:
        if path := _appended(scene, use):
            found.setdefault(path, Accumulator(use, path))
        elif helper:
            _check_helper(scene, helper, use)
        else:
            _check_change(scene, use)
    lists = list(found.values())
    _check_variables(scene, lists)
    _check_waits(scene, lists)
    _check_outputs(scene)
    for each in lists:
        _check_list(scene, each)
    return lists


def _check_form(scene: Scene) -> None:
    loop = scene.loop
    if loop.obstacle:
        raise Unfit("not a `for` over a collection", loop.obstacle)
    if loop.scope.is_class:
        raise Unfit("in a class body", "a checkpoint there would become an attribute of the class")
    if any(function is scene.function and scene.body.holds(span) for span, function in scene.outline.yields):
        raise Unfit("yields", "a resume would skip values that the caller waits for")
    if any(use.how != "bind" for use in loop.targets):
        raise Unfit(_CHANGES, "the loop's variable is part of another object")
    calls = [use for use in scene.uses if use.how == "call" and use.span not in scene.logs]
    if all(use.path[-1] in names.APPENDS and not scene.callee(use) for use in calls):
        raise Unfit(*STEPS_ELSEWHERE)
    for use in scene.uses:
        if use.how == "call" and use.path in (("locals",), ("eval",), ("exec",)) and not use.variable:
            raise Unfit("hides its inputs", f"`{use.path[0]}` ({scene.at(use)}) can read any variable")
        changes = use.how in ("bind", "update") or (use.how == "call" and use.path[-1] in names.APPENDS)
        if changes and use.path[0] and not use.variable:
            raise Unfit(_CARRIES, f"`{use.path[0]}` ({scene.at(use)}) is a global that this file does not declare")
        if loop.counts and use.how in ("bind", "update") and use.variable in scene.targets:
            raise Unfit(_CARRIES, f"the body moves the counter `{use.path[0]}` ({scene.at(use)})")


def _is_outer(scene: Scene, variable: Variable | None) -> bool:
    return variable is not None and not (
        scene.is_private(variable) or variable in scene.assigned or variable in scene.targets
    )


def _appended(scene: Scene, use: Use) -> tuple[str, ...] | None:
    """The list from before the loop that `use` adds to, if it does."""
    if not use.variable or scene.is_private(use.variable) or use.variable in scene.targets:
        return None
    if use.how == "call":
        is_python = scene.outline.is_python
        is_append = len(use.path) > 1 and use.path[-1] in names.APPENDS and not use.awaited
        is_append &= use.path[-1] != "push" and len(use.arguments) <= 1 if is_python else use.path[-1] == "push"
        is_own = use.variable in scene.assigned and not _only_grows(scene, use)
        return use.path[:-1] if is_append and not is_own and COMPUTED not in use.path else None
    if use.how in ("bind", "update"):
        return use.path if _only_grows(scene, use) else None
    return use.path if use.how == "change" and COMPUTED not in use.path and _grows(scene, use) else None


def _only_grows(scene: Scene, use: Use) -> bool:
    binds = [each for each in scene.uses if each.how in ("bind", "update") and each.variable is use.variable]
    return bool(binds) and all(_grows(scene, each) for each in binds)


def _grows(scene: Scene, use: Use) -> bool:
    """`results += more`, `results = results + more`, `results = [...results, x]` or `results = results.concat(x)`."""
    outline, name = scene.outline, re.escape(use.path[0])
    value, is_list = outline.source(use.value), _LIST.match(scene.origin_text(use, len(use.path)))
    if use.how != "bind":
        adds = use.value is not None and "+=" in outline.source(Span(use.span.end, use.value.start))
        return outline.is_python and adds and bool(is_list or _LIST.match(value))
    copy = rf"{name}\s*\+|\[\s*\*{name}," if outline.is_python else rf"\[\s*\.\.\.{name},|{name}\.concat\("
    # A resume extends the list in place, which must not show through another name for it.
    earlier = [each for each in outline.uses if each.variable is use.variable and each.span.end <= scene.span.start]
    return bool(is_list and re.match(copy, value)) and all(each.how == "bind" for each in earlier)


def _changed(scene: Scene, use: Use) -> Use | None:
    """The use that names the object which `use` changes, if it changes one."""
    if use.how in ("assign", "change"):
        is_caption = use.how == "assign" and is_display(use.path[:-1]) and not use.path[-1].startswith("[")
        return None if is_caption else use
    if use.how != "call" or use.awaited:
        return None
    if spell(use.path) in names.MUTATES_ARGUMENT:
        first = min((each for each in scene.outline.within(use.span) if each is not use), key=_start, default=None)
        is_named = first and first.how == "read" and _preceding(scene, first).endswith("(")
        return first if is_named else None
    if len(use.path) < 2 or is_display(use.path[:-1]) or scene.callee(use):
        return None
    is_library = use.variable is not None and use.variable.kind == "import"
    is_command = names.COMMANDS.fullmatch(use.path[-1]) and not re.search(r"([=(\[,]|return)$", _preceding(scene, use))
    mutates = is_command or names.MUTATES.fullmatch(use.path[-1]) or use.path[-1] in names.APPENDS
    return use if mutates and not is_library else None


def _preceding(scene: Scene, use: Use) -> str:
    return scene.outline.text[max(use.span.start - 200, 0) : use.span.start].rstrip()


def _start(use: Use) -> int:
    return use.span.start


def _check_change(scene: Scene, use: Use) -> None:
    if not (changed := _changed(scene, use)):
        return
    pending, seen = [changed.variable], set()
    while pending:
        variable = pending.pop()
        if variable is None or variable in seen:
            continue
        seen.add(variable)
        binds = [each for each in scene.uses if each.how == "bind" and each.variable is variable]
        is_replaced = any(each.span.end < use.span.start and variable.name not in each.aliases for each in binds)
        if variable in scene.targets and not is_replaced:
            raise Unfit(_ITEMS, f"`{spell(changed.path)}` ({scene.at(use)}) changes an item, which a resume skips")
        if _is_outer(scene, variable):
            raise Unfit(_CHANGES, f"`{spell(changed.path)}` ({scene.at(use)}) is not an append to a list")
        pending += [each.scope.find(name) for each in binds for name in each.aliases]


def _check_helper(scene: Scene, helper: Function, use: Use) -> None:
    if use.how in ("bind", "assign") and _is_cached(scene, helper, use):
        return
    changed = use if use.how in ("bind", "update") else _changed(scene, use)
    if changed and scene.outlives(helper, changed):
        raise Unfit(_CHANGES, f"it calls `{helper.name}`, which changes `{spell(changed.path)}` ({scene.at(use)})")


def _is_cached(scene: Scene, helper: Function, use: Use) -> bool:
    """`if self.client is None: self.client = ...`, and `if key not in cache: cache[key] = ...`."""
    place = use.path[:-1] if use.path[-1] == COMPUTED else use.path
    return any(
        other.path[: len(place)] == place and other.span.start <= use.span.start and inside(scene.outline.tests, other)
        for other in scene.outline.within(helper.span)
    )


def _check_variables(scene: Scene, lists: list[Accumulator]) -> None:
    own = {each for each in scene.assigned if not scene.is_private(each)} - {each.use.variable for each in lists}
    reads = [use for use in scene.outline.uses if use.variable in own and use.how != "bind"]
    exposed = [use for use in reads if scene.body.holds(use.span) and scene.assignments.may_be_carried(use)]
    for use in [*exposed, *scene.outline.within(scene.loop.header if scene.loop.counts else None)]:
        # `try: reply = ask() ... except: log(reply)` does not mean the last pass's reply.
        if use.variable in own and not (scene.is_logged(use) and inside(scene.outline.handlers, use)):
            raise Unfit(_CARRIES, f"`{use.path[0]}` is carried from one pass to the next ({scene.at(use)})")
    for use in (each for each in reads if not scene.body.holds(each.span)):
        if use.scope.function is not scene.function or scene.assignments.may_outlast(use):
            raise Unfit("a local is used later", f"`{use.path[0]}` is set in the loop and read at {scene.at(use)}")
    for use in scene.uses:
        if use.how in ("bind", "update") and use.variable in own and use.variable:
            is_exported = re.search(rf"\bexport\s+(let|var)\s+{re.escape(use.path[0])}\b", scene.outline.text)
            if use.variable.scope.function is not scene.function or is_exported:
                raise Unfit(_CARRIES, f"`{use.path[0]}` ({scene.at(use)}) is visible outside the function")


def _check_waits(scene: Scene, lists: list[Accumulator]) -> None:
    outline = scene.outline
    waits = [span for span in outline.awaits if scene.body.holds(span)]
    for use in scene.uses:
        callee = scene.callee(use) if len(use.path) <= 2 else None
        starts = use.path[-1] in names.SCHEDULES or (callee and callee.is_async and not waits)
        is_run = any(each.path[-1] in ("run", "run_until_complete", "result") for each in scene.uses)
        if use.how == "call" and starts and not inside(waits, use) and not is_run:
            raise Unfit(_CONCURRENT, f"`{spell(use.path)}` ({scene.at(use)}) goes on after its pass ends")
    later = outline.within(Span(scene.span.end, scene.function.span.end))
    gathers = [
        use.span for use in later if use.how == "call" and use.path[-1] in names.COLLECTS and use.path != ("all",)
    ]
    for use in later:
        is_list = any(use.path == each.path and use.variable is each.use.variable for each in lists)
        if is_list and inside(gathers, use):
            raise Unfit(_CONCURRENT, f"`{spell(use.path)}` holds work that is awaited later ({scene.at(use)})")


def _check_outputs(scene: Scene) -> None:
    """A skipped pass leaves a hole in anything that is started anew before the loop, or only kept after it."""
    outline = scene.outline
    outer = [use for use in scene.uses if _is_outer(scene, use.variable)]
    for use in [*outer, *(use for _, use in scene.shared_uses())]:
        if not is_display(use.path[:2]) and scene.comes_from(use, names.STATEFUL):
            name = spell(use.path[: 2 if scene.is_receiver(use) else 1])
            raise Unfit(_CHANGES, f"`{name}` ({scene.at(use)}) keeps state from pass to pass, and starts empty")
    used = {use.variable for use in outer if use.variable and use.variable.kind in ("variable", "parameter")}
    for use in outline.within(Span(scene.function.span.start, scene.span.start)):
        if use.how == "call" and use.scope.function is scene.function and names.EMPTIES.fullmatch(use.path[-1]):
            if use.path[-1] == "open" and not names.STATEFUL.search(outline.source(use.span)):
                continue
            first = min((each for each in outline.within(use.span) if _is_data(each)), key=_start, default=None)
            writes = [each.span for each in scene.uses if each.how == "call" and not scene.is_logged(each)]
            if (
                first
                and first.variable in used
                and any(e.variable is first.variable and inside(writes, e) for e in outer)
            ):
                raise Unfit(_OUTPUT, f"`{first.path[0]}` is emptied before the loop ({scene.at(use)}) on every start")
    if not any(use.path[-1] == "commit" for use in scene.uses):
        for use in outline.within(Span(scene.span.end, scene.function.span.end)):
            if use.how == "call" and use.path[-1] == "commit" and use.scope.function is scene.function:
                raise Unfit(_OUTPUT, f"what the passes write is only committed at {scene.at(use)}")


def _is_data(use: Use) -> bool:
    return use.variable is not None and use.variable.kind in ("variable", "parameter")


def _check_list(scene: Scene, each: Accumulator) -> None:
    name, variable = spell(each.path), each.use.variable
    for use in scene.outline.within(scene.loop.header):
        if use.variable is variable and use.path[: len(each.path)] == each.path:
            raise Unfit(_CARRIES, f"the loop appends to `{name}`, which decides its passes")
    origin = scene.origin_text(each.use, len(each.path))
    if re.match(r"(collections\.)?deque\(|bytearray\(|pd\.|new (?!Array)", origin):
        raise Unfit(_CHANGES, f"`{name}` ({scene.at(each.use)}) is not a list")
    if scene.is_receiver(each.use):
        is_visible = scene.receiver == each.path[0]
    else:
        is_visible = scene.loop.scope.find(each.path[0]) is variable
    if not is_visible:
        raise Unfit(_CHANGES, f"`{name}` ({scene.at(each.use)}) grows where the loop cannot name it")
