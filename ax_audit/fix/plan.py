"""Plan the edits to one file. This runs in a worker process, because libcst can crash on deep nesting."""

import json
import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import count
from pathlib import PurePosixPath
from typing import NamedTuple

from ax_audit.fix.assignments import module_of
from ax_audit.fix.layout import Layout, Style, style_of
from ax_audit.fix.outline import Function, Import, Loop, Outline, Unfit
from ax_audit.fix.rewrite import rewrite
from ax_audit.fix.risks import check_results, risks_of
from ax_audit.fix.scene import Scene
from ax_audit.fix.shape import STEPS_ELSEWHERE, accumulators
from ax_audit.fix.source import Edit, apply

Place = tuple[int, int]
_STORE = re.compile(r"checkpoint[-_]store([-_]\d+)?(\.\w+)?$")


class Site(NamedTuple):
    """A finding. `step_line` is set where its step is in the same file."""

    place: Place
    steps_within: bool = True
    step_line: int | None = None


@dataclass
class Plan:
    """`store_class` is the file's name for the store's class, and `top` where an import goes if it has none.

    `globals` are the names that it uses and does not define.
    """

    style: Style
    imports: list[Import]
    globals: set[str]
    top: int
    store_class: str
    has_import: bool
    edits: list[Edit] = field(default_factory=list)
    left: dict[Place, Unfit] = field(default_factory=dict)
    risks: dict[Place, list[str]] = field(default_factory=dict)


def plan_file(name: str, text: str, sites: Sequence[Site], unsafe: bool = False) -> Plan:
    """`name` is the file's path in its project. With `unsafe`, a loop is patched in spite of its risks."""
    suffix = PurePosixPath(name).suffix
    outline = _read(text, suffix)
    style = style_of(outline)
    top = Layout(outline, style).above_comments(min(outline.code_start, len(text) - 1))
    unbound = {use.path[0] for use in outline.uses if use.variable is None}
    plan = Plan(style, outline.imports, unbound, top, *_store_class(outline))
    taken: dict[Function, set[str]] = defaultdict(set)
    patched: list[Loop] = []
    if not sites:
        return plan
    module = module_of(name, outline)
    for place, steps_within, step_line in sorted(sites, key=lambda site: site.place):
        try:
            loop = _loop_at(outline, *place)
            if any(other.statement.span.holds(loop.statement.span) for other in patched):
                raise Unfit("inside a patched loop", "it is a part of one step of that loop")
            run = _run_name(apply(text, plan.edits), loop, name)
            scene = Scene(outline, module, loop)
            lists = accumulators(scene)
            edits = rewrite(scene, lists, style, run, plan.store_class, taken[loop.scope.function])
            if not steps_within:
                raise Unfit(*STEPS_ELSEWHERE)
            check_results(scene, lists)
            _check_syntax(text, apply(text, plan.edits + edits), suffix)
            risks = risks_of(scene, lists, step_line)
            if risks and not unsafe:
                raise Unfit("skipping a pass may be unsafe", f"{risks[0]}; --unsafe patches it anyway")
            plan.risks[place] = risks
            plan.edits += edits
            patched.append(loop)
        except Unfit as unfit:
            plan.left[place] = unfit
    return plan


def _read(text: str, suffix: str) -> Outline:
    if suffix == ".py":
        from ax_audit.fix import read_python

        return read_python.read(text)
    from ax_audit.fix import read_script

    return read_script.read(text, suffix)


def _store_class(outline: Outline) -> tuple[str, bool]:
    for each in outline.imports:
        imported = re.search(r"\bCheckpoint\b(?:(?: as |: )(\w+))?", outline.source(each.span))
        if imported and _STORE.search(each.module) and re.search(r"\.restore\(", outline.text):
            return imported[1] or "Checkpoint", True
    code = re.sub(r"(?m)(#|//).*$", "", outline.text) + " ".join(use.path[0] for use in outline.uses)
    candidates = ("Checkpoint" if n == 0 else f"LoopCheckpoint{n if n > 1 else ''}" for n in count())
    return next(name for name in candidates if not re.search(rf"\b{name}\b", code)), False


def _loop_at(outline: Outline, line: int, column: int) -> Loop:
    start = sum(len(each) + 1 for each in outline.text.split("\n")[: line - 1]) + column - 1
    for loop in outline.loops:
        if start == loop.keyword or outline.text[loop.keyword : start].split() == ["async"]:
            return loop
    raise Unfit("not a `for` statement", "a comprehension, a callback or recursion has no body to add a save to")


def _run_name(text: str, loop: Loop, file: str) -> str:
    """`book.py:translate`, with `#2` if `text` has a checkpoint of that name."""
    function = loop.scope.function.name
    candidates = (file + (f":{function}" if function else "") + (f"#{n}" if n > 1 else "") for n in count(1))
    return next(
        name
        for name in candidates
        if not re.search(rf"Checkpoint\d*\(\s*.{re.escape(json.dumps(name)[1:-1])}['\"]", text)
    )


def _check_syntax(before: str, after: str, suffix: str) -> None:
    unfit = Unfit("unusual layout", "the patch for this layout would not parse")
    if suffix == ".py":
        from ax_audit.fix import python_syntax

        try:
            python_syntax.parse(after)
        except Unfit:
            raise unfit from None
    else:
        from ax_audit.fix import read_script

        if read_script.parse(after, suffix).has_error and not read_script.parse(before, suffix).has_error:
            raise unfit
