"""The edits that mark where a run begins and ends.

@resumable("book.py:translate")                async function translate(chapters) {
def translate(chapters):                         return resumable("book.ts:translate", async () => {
"""

import re
from contextlib import suppress
from typing import NamedTuple

from tree_sitter import Node

from ax_audit.fix.outline import Span, Unfit
from ax_audit.fix.script_syntax import parts, text_of
from ax_audit.fix.source import Edit
from ax_audit.fix.tree import Tree, ancestors, walk

_FUNCTIONS = frozenset(
    {"function_definition", "function_declaration", "function_expression", "arrow_function", "method_definition"}
    | {"generator_function", "generator_function_declaration"}
)
_LOOPS = ("for_statement", "for_in_statement", "for_in_clause", "while_statement", "do_statement")
_STRINGS = frozenset({"string", "template_string"})
_DECLARATIONS = ("lexical_declaration", "variable_declaration", "function_declaration", "class_declaration")
_LAZY = re.compile(r"(map|(asyncio\.)?gather)\(")
_DRAINS = re.compile(r"await \w+\.(completed|text|consumeStream\(\))")
_PROCESSES = re.compile("ProcessPoolExecutor|Pool")
_ELSEWHERE = "its run goes on after its function returns"


class Wrap(NamedTuple):
    """Code that moves one level in, between `opening` and `closing`. It starts its line, unless `is_inline`.

    It marks a part of a function, and is left out where the patch marks the `whole`.
    """

    span: Span
    opening: str
    closing: str = ""
    is_inline: bool = False
    whole: "Edit | Wrap | None" = None


def mark(tree: Tree, file: str, place: tuple[int, int], end_line: int, is_sequence: bool) -> Edit | Wrap | None:
    """The whole function is the run, so that a plan which a model makes before a loop is replayed too.

    Returns None where the run has its mark already.
    """
    node = tree.at(*place)
    if is_sequence:
        whole = (each for each in walk(tree.root) if each.type in _FUNCTIONS and _lines(each) == (place[0], end_line))
        node = next(whole, node)
    function = next((each for each in ancestors(node) if each.type in _FUNCTIONS), None)
    within = list(ancestors(node))
    within = within[: within.index(function)] if function else within
    if any(each.type in ("class_definition", "class_body") for each in within):
        raise Unfit("in a class body", "a run there has no function to mark")
    if _is_marked(tree, node):
        return None
    _check_waits(tree, node, within, function)
    name = tree.style.string(f"{file}:{_name(function)}" if function else file)
    # A chat or a worker never ends, so each of its turns is a run.
    turns = [each for each in within if each.type == "while_statement" and _lines(each)[0] < place[0]]
    body = turns[0].child_by_field_name("body") if turns and not _yields(function) else None
    if body is None and function:
        return _function(tree, function, within, name)
    block = parts(body or tree.root)
    chosen = [each for each in block if _lines(each)[0] <= end_line and place[0] <= _lines(each)[1]]
    if not tree.is_python:
        part = _script_statements(tree, block, chosen, name, is_top=body is None)
    else:
        if body is None and text_of(chosen[0]).startswith("if __name__"):
            body = chosen[0].child_by_field_name("consequence")
        part = _with(tree, parts(body) if body else chosen, name)
    with suppress(Unfit):
        return part._replace(whole=function and _function(tree, function, within, name))
    return part


def _function(tree: Tree, function: Node, within: list[Node], name: str) -> Edit | Wrap:
    return _python_function(tree, function, name) if tree.is_python else _script_function(tree, function, within, name)


def _lines(node: Node) -> tuple[int, int]:
    return node.start_point.row + 1, node.end_point.row + 1


def _name(function: Node) -> str:
    named = (each.child_by_field_name("name") for each in ancestors(function))
    return ".".join(reversed([text_of(each) for each in named if each and "identifier" in each.type])) or "<anonymous>"


def _own(node: Node | None) -> list[Node]:
    """What is in a function's body, and not in a function within it."""
    body = node and node.child_by_field_name("body")
    return list(walk(body, _FUNCTIONS)) if body else []


def _yields(function: Node | None) -> bool:
    return any(each.type in ("yield", "yield_expression") for each in _own(function))


def _is_marked(tree: Tree, node: Node) -> bool:
    if not re.search(r"replay[-_]store", tree.text):
        return False
    marked = re.compile(r"(@.*\n\s*)*(@|with )?resumable(Stream)?_*\(")
    return any(marked.match(text_of(each)) for each in ancestors(node))


def _check_waits(tree: Tree, node: Node, within: list[Node], function: Node | None) -> None:
    """A stream that is handed on takes its steps as it is read, and nothing waits for those of `forEach`."""
    callees = [each.child_by_field_name("function") for each in within if each.type in ("call", "call_expression")]
    names = [text_of(each).rpartition(".")[2] for each in callees if each in within]
    later = [each for each in (_own(function) if function else walk(tree.root)) if each.end_byte > node.start_byte]
    if "forEach" in names:
        raise Unfit(_ELSEWHERE, "nothing waits for the steps of `forEach`")
    is_stream = any("stream" in name.lower() for name in names) or any(
        _asks_stream(each) for each in callees if each in within
    )
    if is_stream and not any(each.type in _LOOPS or _DRAINS.fullmatch(text_of(each)) for each in later):
        raise Unfit(_ELSEWHERE, "its stream is read elsewhere")
    returned = next((parts(each)[0] for each in within if each.type == "return_statement"), None)
    if returned and (returned.type == "generator_expression" or _LAZY.match(text_of(returned))):
        raise Unfit(_ELSEWHERE, "it returns its steps before they are taken")
    if any(each.type == "identifier" and _PROCESSES.fullmatch(text_of(each)) for each in _own(function)):
        raise Unfit("its steps run in other processes", "a run's replies are kept by the process that started it")


def _asks_stream(callee: Node | None) -> bool:
    return bool(callee and re.search(r"\bstream(: true|=True)", text_of(callee.next_named_sibling)))


def _python_function(tree: Tree, function: Node, name: str) -> Edit | Wrap:
    field, parent = function.child_by_field_name, function.parent or function
    decorators = [each for each in parts(parent) if each.type == "decorator"]
    annotations = text_of(field("parameters")) + text_of(field("return_type"))
    is_postponed = "from __future__ import annotations" in tree.text or re.search(r"""^["']|[:\[] ?["']""", annotations)
    # FastAPI and its like look up a postponed annotation in the globals of the function that they are given.
    if is_postponed and any(text_of(each) not in ("@staticmethod", "@classmethod") for each in decorators):
        if _yields(function):
            raise Unfit("unusual layout", "a decorator of this generator may read its postponed annotations")
        body = parts(function.child_by_field_name("body") or function)
        return _with(tree, body[1:] if parts(body[0]) and parts(body[0])[0].type == "string" else body, name)
    start = tree.span(function).start
    return tree.insertion(start, f"@{tree.name('resumable')}({name})\n{tree.indent_at(start)}")


def _with(tree: Tree, statements: list[Node], name: str) -> Wrap:
    return Wrap(_rows(tree, statements), f"with {tree.name('resumable')}({name}):")


def _rows(tree: Tree, statements: list[Node]) -> Span:
    if not statements or not tree.starts_line(statements[0]):
        raise Unfit("unusual layout", "its first statement does not start a line")
    first, end = statements[0], tree.span(statements[-1]).end
    while (above := first.prev_named_sibling) and above.type == "comment" and tree.starts_line(above):
        if _lines(above)[1] + 1 < _lines(first)[0] or _lines(above)[0] == 1:
            break
        first = above
    if not re.match(r"[ \t;]*(#.*|//.*)?\n", tree.text[end:]):
        raise Unfit("unusual layout", "its last statement does not end a line")
    return Span(tree.span(first).start, tree.line_end(end))


def _script_function(tree: Tree, function: Node, within: list[Node], name: str) -> Wrap:
    body, end = function.child_by_field_name("body") or function, tree.style.semicolon
    if not any(each.type == "async" for each in function.children):
        gathers = [
            each for each in within if re.fullmatch(r"Promise\.all\w*", text_of(each.child_by_field_name("function")))
        ]
        if not gathers:
            raise Unfit(_ELSEWHERE, "the function is not `async`")
        body = gathers[-1]
    if body.type != "statement_block":
        return Wrap(tree.span(body), f"{tree.name('resumable')}({name}, async () => ", ")", is_inline=True)
    inner = list(walk(body))
    parameters = {text_of(each) for each in walk(function.child_by_field_name("parameters") or function.children[1])}
    if any(
        text_of(parts(each)[0].children[0]) in parameters
        for each in _own(function)
        if each.type == "variable_declaration"
    ):
        raise Unfit("unusual layout", "a `var` declares a parameter again")
    opening = f"return {tree.name('resumable')}({name}, async () => {{" if not _is_generator(function) else ""
    if _is_generator(function):
        if any(text_of(each) in ("super", "arguments") for each in inner if not each.children):
            raise Unfit("unusual layout", "the generator uses `super` or `arguments`")
        receiver = "this" if any(each.type == "this" for each in inner) else "undefined"
        opening = f"return yield* {tree.name('resumableStream')}({name}, {receiver}, async function* () {{"
    # A directive such as "use server" stays where it is.
    statements = [each for each in parts(body) if not re.match(r"""["']use \w+""", text_of(each))]
    if statements and tree.starts_line(statements[0]):
        return Wrap(_rows(tree, statements), opening, f"}}){end}")
    return Wrap(Span(tree.span(statements[0]).start, tree.span(statements[-1]).end), f"{opening} ", f" }}){end}", True)


def _is_generator(function: Node) -> bool:
    return any(each.type == "*" for each in function.children)


def _script_statements(tree: Tree, block: list[Node], chosen: list[Node], name: str, is_top: bool) -> Wrap:
    """Statements move into a function, so no jump may leave them, and nothing outside may use what they declare."""
    resumable = tree.name("resumable")
    waits = [
        each
        for statement in chosen
        for each in walk(statement, _FUNCTIONS)
        if each.type in ("await_expression", "await")
    ]
    if not waits and not any(text_of(each).startswith("for await") for each in chosen):
        raise Unfit(_ELSEWHERE, "nothing there waits for its steps")
    if len(chosen) == len(waits) == 1 and not any(each.type in _LOOPS for each in walk(chosen[0], _FUNCTIONS)):
        return Wrap(tree.span(parts(waits[0])[0]), f"{resumable}({name}, async () => ", ")", is_inline=True)
    if any(each.type in _DECLARATIONS for each in chosen):
        chosen = block[block.index(chosen[0]) :]
    inner = [each for statement in chosen for each in walk(statement, _FUNCTIONS)]
    declared = {
        text_of(part)
        for each in inner
        if (each in chosen and each.type in _DECLARATIONS) or each.type == "variable_declaration"
        for holder in (parts(each) if each.type.endswith(("lexical_declaration", "variable_declaration")) else [each])
        for part in walk(holder.child_by_field_name("name") or holder)
    }
    others = {text_of(part) for each in block if each not in chosen for part in walk(each) if "identifier" in part.type}
    has_var = any(each.type == "variable_declaration" for each in inner)
    if declared & others or (has_var and not is_top) or any(_leaves(each, chosen) for each in inner):
        raise Unfit("unusual layout", "its statements cannot move into a function")
    return Wrap(_rows(tree, chosen), f"await {resumable}({name}, async () => {{", f"}}){tree.style.semicolon}")


def _leaves(node: Node, chosen: list[Node]) -> bool:
    if node.type not in ("break_statement", "continue_statement"):
        return node.type in ("return_statement", "import_statement", "export_statement")
    around = [each for each in ancestors(node) if each.start_byte >= chosen[0].start_byte]
    kinds = ("labeled_statement",) if parts(node) else (*_LOOPS, "switch_statement" * (node.type == "break_statement"))
    label = text_of(node.child_by_field_name("label"))
    return not any(each.type in kinds and text_of(each.child_by_field_name("label")) == label for each in around)


def wrapped(tree: Tree, changes: list[Edit | Wrap]) -> list[Edit]:
    """The changes as edits, in an order in which a wrap also indents the lines that others add within it."""
    wraps = [each for each in changes if isinstance(each, Wrap) and each.whole not in changes]
    edits = [each for each in changes if isinstance(each, Edit)]
    step, strings = tree.style.indent, [tree.span(each) for each in walk(tree.root, _STRINGS) if each.type in _STRINGS]
    for (start, end), opening, closing, is_inline, _ in sorted(wraps, key=lambda wrap: wrap.span.end - wrap.span.start):
        if is_inline:
            edits = [tree.insertion(start, opening), *edits, tree.insertion(end, closing)]
            continue
        indent, top = tree.indent_at(start), tree.line_start(start)
        edits = [
            e._replace(text=re.sub(r"\n(?!\n)", f"\n{step}", e.text)) if top <= e.start <= end else e for e in edits
        ]
        starts = [found.end() for found in re.compile(r"\n(?=[ \t]*\S)").finditer(tree.text, start, end)]
        deeper = [tree.insertion(at, step) for at in starts if not any(each.start < at < each.end for each in strings)]
        ending = [tree.insertion(end, f"\n{indent}{closing}")] if closing else []
        edits = [tree.insertion(top, f"{indent}{opening}\n{step}"), *deeper, *edits, *ending]
    return edits
