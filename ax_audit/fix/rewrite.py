"""The edits that make one loop resumable:

checkpoint = Checkpoint("book.py:translate", items=chapters, inputs=[language])
for chapter in chapters:
    if checkpoint.restore(chapter, results):
        continue
    ...
    checkpoint.save(results)
checkpoint.clear()
"""

import re
from itertools import count

from ax_audit.fix import names
from ax_audit.fix.key import key_of, list_expression
from ax_audit.fix.layout import Layout, Style
from ax_audit.fix.outline import Jump, Span, Statement
from ax_audit.fix.scene import Scene
from ax_audit.fix.shape import Accumulator
from ax_audit.fix.source import Edit


def rewrite(
    scene: Scene, lists: list[Accumulator], style: Style, run: str, store_class: str, taken: set[str]
) -> list[Edit]:
    """`run` names the loop in its key. `taken` has the variables that earlier patches gave this function."""
    loop, layout = scene.loop, Layout(scene.outline, style)
    key = key_of(scene, lists)
    saved = [list_expression(scene, each) for each in lists]
    variable = _unused(scene, taken, "checkpoint", "loop_checkpoint")
    save = f"{variable}.save({', '.join(saved)}){style.semicolon}"
    clear = f"{variable}.clear(){style.semicolon}"

    setup, items = _items(scene, layout, taken)
    inputs = [each.replace('"', style.quote) for each in key.inputs]
    options = {"items": items, "inputs": _listed(inputs), "fields": _listed([*map(style.string, key.fields)])}
    setup += _construction(scene, layout, f"{variable} = ", store_class, run, options)
    indent = layout.open(loop.statement, setup)

    inner = _open_body(scene, layout, f"{variable}.restore({', '.join([_item(scene), *saved])})")
    last = next((jump for jump in scene.jumps if _ends_body(scene, jump)), None)
    for jump in scene.jumps:
        if _leaves(scene, jump) or _finishes_step(scene, jump, is_only_way=last is not None):
            lines = [clear if _leaves(scene, jump) else save]
            if jump.statement.span.start == loop.statements.start and not layout.starts_line(loop.statements.start):
                layout.insert(loop.statements.start, f"{lines[0]}\n{inner}")
            else:
                layout.close(jump.statement, layout.open(jump.statement, lines), [])
    _close_body(scene, layout, inner, [] if last else [save])

    if loop.otherwise:
        for jump in scene.outline.jumps:
            if jump.function is scene.function and loop.otherwise.holds(jump.statement.span) and _leaves(scene, jump):
                layout.open(jump.statement, [clear])
    end = layout.below_block(scene.span.end, indent) if layout.is_python else scene.span.end
    layout.close(Statement(Span(scene.span.start, end), loop.statement.follows), indent, [clear])
    return layout.edits


def _unused(scene: Scene, taken: set[str], *wanted: str) -> str:
    """A name that hides nothing, and that nothing hides."""
    mentioned = {use.path[0] for use in scene.outline.within(scene.function.span)} | taken
    candidates = (wanted[number] if number < len(wanted) else f"{wanted[-1]}_{number}" for number in count())
    if not scene.outline.is_python:
        candidates = (re.sub(r"_(.)", lambda found: found[1].upper(), name) for name in candidates)
    name = next(name for name in candidates if name not in mentioned and not scene.loop.scope.find(name))
    taken.add(name)
    return name


def _listed(values: list[str]) -> str:
    return f"[{', '.join(values)}]" if values else ""


def _items(scene: Scene, layout: Layout, taken: set[str]) -> tuple[list[str], str]:
    """The collection, with the line that gives it a name if evaluating it twice could be noticed."""
    span = scene.loop.collection
    text = scene.outline.source(span)
    if span is None or (scene.loop.is_plain and not any(map(scene.callee, scene.outline.within(span)))):
        return [], text
    name = _unused(scene, taken, "items", "loop_items")
    layout.edits.append(Edit(span.start, span.end, name))
    if not layout.is_python:
        return [f"const {name} = {text}{layout.style.semicolon}"], name
    is_bare = ":=" in text or ("\n" in text and not re.match(r"[\w.]*[(\[{]\n", text))
    return [f"{name} = ({text})" if is_bare else f"{name} = {text}"], name


def _construction(
    scene: Scene, layout: Layout, assignment: str, store_class: str, run: str, options: dict[str, str]
) -> list[str]:
    indent, name, end = layout.indent_at(scene.span.start), layout.style.string(run), layout.style.semicolon
    if layout.is_python:
        arguments = [f"{option}={value}" for option, value in options.items() if value]
        return layout.call(indent, f"{assignment}{store_class}(", [name, *arguments], ")")
    opening = f"const {assignment}new {store_class}({name}"
    arguments = [option if option == value else f"{option}: {value}" for option, value in options.items() if value]
    return layout.call(indent, f"{opening}, {{", arguments, f"}}){end}", " ") if arguments else [f"{opening}){end}"]


def _item(scene: Scene) -> str:
    parts = list(dict.fromkeys(use.path[0] for use in scene.loop.targets))
    if len(parts) == 1:
        return parts[0]
    return f"({', '.join(parts)})" if scene.outline.is_python else f"[{', '.join(parts)}]"


def _open_body(scene: Scene, layout: Layout, restore: str) -> str:
    loop, style = scene.loop, layout.style
    lines = (
        [f"if {restore}:", f"{style.indent}continue"]
        if layout.is_python
        else [f"if ({restore}) continue{style.semicolon}"]
    )
    if not layout.is_python and loop.closes is None:
        layout.insert(loop.opens, " {")
    if not layout.starts_line(loop.statements.start):
        inner = layout.indent_at(loop.keyword) + style.indent
        layout.break_before(loop.statements.start, inner, lines)
        return inner
    inner = layout.indent_at(loop.statements.start)
    layout.after(loop.opens, inner, lines)
    return inner


def _close_body(scene: Scene, layout: Layout, inner: str, lines: list[str]) -> None:
    loop, outer = scene.loop, layout.indent_at(scene.loop.keyword)
    layout.after(loop.statements.end, inner, lines)
    if layout.is_python:
        return
    if loop.closes is None:
        layout.after(loop.statements.end, outer, ["}"])
    elif not layout.starts_line(loop.closes):
        layout.break_before(loop.closes, outer, [])


def _ends_body(scene: Scene, jump: Jump) -> bool:
    return jump.statement.span.end >= scene.loop.statements.end - 1 and scene.assignments.ends_pass(jump)


def _leaves(scene: Scene, jump: Jump) -> bool:
    """Whether the jump ends the run without passing the line after the loop."""
    return jump.kind == "return" or (jump.target is not None and not scene.span.holds(jump.target))


def _finishes_step(scene: Scene, jump: Jump, is_only_way: bool) -> bool:
    """Whether a `continue` comes after work worth saving. A pass that is not saved is simply run again."""
    if jump.kind != "continue" or jump.target != scene.span:
        return False
    span = jump.statement.span
    if not is_only_way and any(scene.body.holds(fence) and fence.holds(span) for fence in scene.outline.fences):
        return False
    calls = [use for use in scene.uses if use.how == "call" and use.span.end <= span.start]
    return any(not names.CHEAP.fullmatch(use.path[-1]) and not scene.is_logged(use) for use in calls)
